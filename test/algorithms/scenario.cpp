#include "algorithms/scenario.hpp"

#include <algorithm>
#include <deque>

namespace cccl_test {
namespace {

// Not idempotent, so a second call on one element shows.
constexpr const char* kVisit = R"(
extern "C" __device__ void scramble(unsigned char* a) {
  for (int i = 0; i < $0; ++i) a[i] = a[i] * 5 + 1 + 2 * i;
})";

// Every byte of the operands counts in the result.
constexpr const char* kMap = R"(
extern "C" __device__ void blend(const unsigned char* a, $3unsigned char* result) {
  const unsigned char* other = $4;
  unsigned sum = 0;
  for (int i = 0; i < $0; ++i) sum = sum * 3 + a[i];
  for (int i = 0; i < $1; ++i) sum = sum * 5 + other[i];
  for (int i = 0; i < $2; ++i) result[i] = sum + 2 * a[i % $0] + i;
})";

constexpr const char* kPredicate = R"(
extern "C" __device__ void has_bit_$1(const unsigned char* a, bool* result) {
  *result = a[$0] & $1;
})";

// Neither symmetric nor transitive, so that swapped operands show, as does a comparison with any
// key but the predecessor.
constexpr const char* kEquality = R"(
extern "C" __device__ void follows(const unsigned char* a, const unsigned char* b, bool* result) {
  *result = (a[0] >> 2 & 3) == (b[$0] & 3);
})";

std::pair<cccl_op_t, HostFunction> byte_function(Role role,
                                                 const std::vector<cccl_type_info>& types,
                                                 Code code) {
  const size_t size = types.front().size;
  if (role == Role::visit) {
    return {make_op(code, "scramble", fill_in(kVisit, {size})),
            [=](const uint8_t* a, const uint8_t*, uint8_t* result) {
              for (size_t i = 0; i < size; ++i) result[i] = a[i] * 5 + 1 + 2 * i;
            }};
  }
  if (role == Role::equality) {
    return {make_op(code, "follows", fill_in(kEquality, {size - 1})),
            [=](const uint8_t* a, const uint8_t* b, uint8_t* result) {
              *result = (a[0] >> 2 & 3) == (b[size - 1] & 3);
            }};
  }
  if (role == Role::predicate || role == Role::second_predicate) {
    const size_t byte = role == Role::predicate ? size - 1 : 0;
    const int bit = role == Role::predicate ? 1 : 2;
    return {
        make_op(code, fill_in("has_bit_$0", {bit}), fill_in(kPredicate, {byte, bit})),
        [=](const uint8_t* a, const uint8_t*, uint8_t* result) { *result = (a[byte] & bit) != 0; }};
  }
  const bool is_binary = role == Role::binary;
  const size_t other = is_binary ? types[1].size : 1;
  const size_t out = types.back().size;
  return {make_op(code, "blend",
                  fill_in(kMap, {size, other, out, is_binary ? "const unsigned char* b, " : "",
                                 is_binary ? "b" : "a"})),
          [=](const uint8_t* a, const uint8_t* b, uint8_t* result) {
            unsigned sum = 0;
            for (size_t i = 0; i < size; ++i) sum = sum * 3 + a[i];
            for (size_t i = 0; i < other; ++i) sum = sum * 5 + b[i];
            for (size_t i = 0; i < out; ++i) result[i] = sum + size_t{2} * a[i % size] + i;
          }};
}

std::vector<uint8_t> choices(size_t n, Kept kept, Random& random) {
  std::vector<uint8_t> chosen(n);
  Kept now = kept;
  for (size_t i = 0, end = 0; i < n; ++i) {
    if (kept == Kept::stretches && i >= end) {
      now = static_cast<Kept>(random.below(static_cast<uint64_t>(Kept::stretches)));
      end = i + (random.below(i / 2 + 64) >> random.below(6));
    }
    const uint64_t bits = random();
    chosen[i] = now == Kept::half   ? bits % 2 == 0
                : now == Kept::few  ? bits % 8192 == 0
                : now == Kept::most ? bits % 8192 != 0
                                    : now == Kept::all;
  }
  return chosen;
}

// Random elements and, of a primitive type, its special values.
Array pool_of(cccl_type_info type, Random& random) {
  Array pool = random_array(type, 100, random);
  if (type.type == CCCL_STORAGE) return pool;
  const Array special = special_values(type.type);
  std::ranges::copy(special.bytes, pool.bytes.begin());
  return pool;
}

// Each element is one of the pool for which `outcome(predecessor, element)` is as wanted, if the
// pool has such a one.
Array with_outcomes(const Array& pool, const std::vector<uint8_t>& wanted, Random& random,
                    const std::function<int(const uint8_t*, const uint8_t*)>& outcome) {
  std::vector<std::array<std::vector<size_t>, 4>> successors(pool.size());
  for (size_t i = 0; i < pool.size(); ++i) {
    for (size_t j = 0; j < pool.size(); ++j)
      successors[i].at(outcome(pool[i], pool[j])).push_back(j);
  }
  Array array(pool.type, wanted.size());
  for (size_t i = 0, at = 0; i < wanted.size(); ++i) {
    const std::vector<size_t>& fitting = successors[at][wanted[i]];
    at = fitting.empty() ? random.below(pool.size()) : fitting[random.below(fitting.size())];
    std::memcpy(array[i], pool[at], pool.type.size);
  }
  return array;
}

int truth(const HostFunction& function, const uint8_t* a, const uint8_t* b = nullptr) {
  uint8_t result = 0;
  function(a, b, &result);
  return result != 0 ? 1 : 0;
}

bool divides(cccl_op_kind_t kind) { return kind == CCCL_DIVIDES || kind == CCCL_MODULUS; }

std::string describe(const Scenario& scenario) {
  std::string text = run_function(scenario.algorithm);
  for (size_t i = 0; i < scenario.types.size(); ++i) {
    text +=
        fill_in(", $0: $1$2", {scenario.description().iterators[i].name, name_of(scenario.types[i]),
                               scenario.iterators >> i & 1 ? " iterator" : ""});
  }
  for (const cccl_op_t& op : scenario.ops) text += ", " + name_of(op.type);
  return text + (scenario.portable ? ", portable" : "");
}

// The memory of each iterator argument, laid out anew for each run.
class Layout {
 public:
  Layout(Target target, const Scenario& scenario) : arguments_(scenario.description().iterators) {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      ranges_.emplace_back(target, scenario.types[i],
                           scenario.iterators >> i & 1 ? Access::iterator : Access::pointer,
                           arguments_[i].is_output(), scenario.iterator_code);
    }
  }

  void describe_in(Call& call) const {
    for (size_t i = 0; i < arguments_.size(); ++i)
      call.*arguments_[i].member = ranges_[i].descriptor;
  }

  // Says how it has laid them out.
  std::string prepare(const std::vector<Array>& before, const std::vector<Array>& after, bool plain,
                      Random& random) {
    std::string how = "shifts in alignment units:";
    expected_.assign(arguments_.size(), {});
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const IteratorArgument& argument = arguments_[i];
      const size_t shift = plain || random.below(3) == 0 ? 0 : 1 + random.below(15);
      Bytes& expected = expected_[i];
      if (!argument.is_output()) {
        ranges_[i].allocate(before[i].size(), shift);
        ranges_[i].write(before[i].bytes);
        expected = (ranges_[i].descriptor.type == CCCL_POINTER ? after : before)[i].bytes;
      } else if (const size_t input = random.below(std::min<size_t>(i, 2));
                 !plain && may_share(i, input) && random.below(2) == 0) {
        ranges_[i].share_memory_of(ranges_[input]);
        std::ranges::copy(after[i].bytes, expected_[input].begin());
        expected = expected_[input];
        how += fill_in(" ($0 is $1)", {argument.name, arguments_[input].name});
        continue;
      } else {
        const bool has_spare = argument.use == Use::compacted && (plain || random.below(2) == 0);
        const size_t length = has_spare ? before.front().size() : after[i].size();
        ranges_[i].allocate(length, shift);
        expected = after[i].bytes;
        expected.resize(length * after[i].type.size, Buffer::kFill);
        if (argument.use == Use::compacted && !has_spare) how += " (exact room)";
      }
      how += fill_in(" $0", {shift});
    }
    return how;
  }

  [[nodiscard]] std::string faults(bool nans_are_alike) const {
    std::string all;
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const std::string wrong = difference(ranges_[i].descriptor.value_type, ranges_[i].read(),
                                           expected_[i], nans_are_alike);
      if (!wrong.empty()) all += fill_in("\n$0: $1", {arguments_[i].name, wrong});
    }
    return all;
  }

 private:
  [[nodiscard]] bool may_share(size_t output, size_t input) const {
    const cccl_iterator_t& a = ranges_[output].descriptor;
    const cccl_iterator_t& b = ranges_[input].descriptor;
    return Description::may_replace(arguments_[output], arguments_[input]) && a.type == b.type &&
           a.value_type.size == b.value_type.size &&
           a.value_type.alignment == b.value_type.alignment;
  }

  const std::vector<IteratorArgument>& arguments_;
  std::deque<Range> ranges_;
  std::vector<Bytes> expected_;
};

}  // namespace

Scenario::Scenario(Algorithm what, cccl_type_info element, cccl_type_info item, Code code)
    : algorithm(what), types(description().iterators.size(), element) {
  const Description& row = description();
  const bool has_flags = row.operators.empty();
  set_type(&Call::in_items, has_flags && item.type == CCCL_STORAGE ? type(CCCL_UINT8) : item);
  if (row.has(Role::equality)) set_type(&Call::out_items, item);
  if (row.has(Role::unary)) set_type(&Call::out, item);
  set_type(&Call::counts, type(element.size % 8 == 4 ? CCCL_INT32 : CCCL_UINT64));
  for (const OperatorArgument& argument : row.operators) {
    if (argument.role == Role::fold) fold = affine_fold(item, code);
    const auto [op, twin] = argument.role == Role::fold ? std::pair{fold.op, fold.combine}
                                                        : byte_function(argument.role, types, code);
    ops.push_back(op);
    twins.push_back(twin);
  }
}

void Scenario::set_type(cccl_iterator_t Call::*member, cccl_type_info type) {
  for (size_t i = 0; i < types.size(); ++i) {
    if (description().iterators[i].member == member) types[i] = type;
  }
}

void Scenario::use_builtin(size_t index, cccl_op_kind_t kind) {
  const Role role = description().operators.at(index).role;
  const cccl_type_enum operand = types.front().type;
  const bool maps = role == Role::unary || role == Role::binary;
  const cccl_type_enum result = maps ? result_of(kind, operand) : CCCL_BOOLEAN;
  if (maps) set_type(&Call::out, type(result));
  ops[index] = cccl_make_builtin_op(kind);
  twins[index] = builtin_twin(kind, operand, result);
}

void Scenario::use_fold(const Fold& with) {
  fold = with;
  set_type(&Call::in_items, fold.in);
  set_type(&Call::out_items, fold.accumulator);
  ops.back() = fold.op;
  twins.back() = fold.combine;
}

std::vector<Array> Scenario::generate(size_t n, Kept kept, Random& random) const {
  const Description& row = description();
  const bool has_flags = row.operators.empty();
  const auto pool = [&](size_t i) {
    Array elements = pool_of(types[i], random);
    const bool is_divisor =
        !has_flags && divides(ops[0].type) && (i == 1 || row.has(Role::equality));
    for (size_t j = 0; is_divisor && !is_float(types[i].type) && j < elements.size(); ++j) {
      if (load(types[i].type, elements[j]) == 0) store(types[i].type, elements[j], 1);
    }
    return elements;
  };
  std::vector<Array> arrays;
  for (size_t i = 0; i < types.size(); ++i) {
    arrays.push_back(row.iterators[i].is_output() ? Array(types[i], 0)
                                                  : drawn_from(pool(i), n, random));
  }
  if (!row.has(Use::compacted)) return arrays;

  std::vector<uint8_t> wanted = choices(n, kept, random);
  if (row.has(Role::second_predicate)) {
    const std::vector<uint8_t> second = choices(n, Kept::stretches, random);
    for (size_t i = 0; i < n; ++i) wanted[i] += 2 * second[i];
  }
  const size_t deciding = has_flags ? 1 : 0;
  arrays[deciding] =
      with_outcomes(pool(deciding), wanted, random, [&](const uint8_t* a, const uint8_t* b) {
        if (has_flags) return load(types[1].type, b) != 0 ? 1 : 0;
        if (row.has(Role::equality)) return 1 - truth(twins[0], a, b);
        return truth(twins[0], b) + (row.has(Role::second_predicate) ? 2 * truth(twins[1], b) : 0);
      });
  if (row.has(Role::fold)) arrays[1] = fold.generate(types[1], n, random);
  return arrays;
}

Call Scenario::call(Target target) const {
  Call made = call_for(target, algorithm, {.portable = portable});
  for (size_t i = 0; i < types.size(); ++i) {
    made.*description().iterators[i].member = cccl_make_pointer(nullptr, types[i]);
  }
  for (size_t i = 0; i < ops.size(); ++i) made.*description().operators[i].member = ops[i];
  return made;
}

void check_scenario(Target target, const Scenario& scenario, const Sizes& sizes,
                    const std::vector<Kept>& patterns) {
  INFO(describe(scenario));
  const Description& row = scenario.description();
  // Arithmetic and conversions need not keep a NaN's payload, but copies must.
  bool nans_are_alike = !row.has(Use::compacted) && scenario.ops[0].type > CCCL_STATEFUL;
  for (size_t i = 0; i < scenario.types.size(); ++i) {
    nans_are_alike |=
        row.iterators[i].member == &Call::out && scenario.types[i].type != scenario.types[0].type;
  }
  Random random(scenario.types[0].size * 100 + static_cast<size_t>(scenario.algorithm));
  Layout layout(target, scenario);
  Call call = scenario.call(target);
  layout.describe_in(call);
  const Build build(call);

  for (const Kept kept : patterns) {
    INFO("kept: " << (std::array{"none", "few", "half", "most", "all", "stretches"}.at(
             static_cast<size_t>(kept))));
    const std::vector<Array> whole = scenario.generate(sizes.back(), kept, random);
    sweep(sizes, random, [&](size_t n, bool plain) {
      std::vector<Array> before;
      for (const Array& array : whole) {
        Array& part = before.emplace_back(array.type, std::min(n, array.size()));
        std::copy_n(array.bytes.begin(), part.bytes.size(), part.bytes.begin());
      }
      std::vector<Array> after = before;
      row.reference(after, scenario.twins);
      const std::string how = layout.prepare(before, after, plain, random);
      INFO(how);
      layout.describe_in(call);
      call.n = n;
      build.run(call);
      const std::string wrong = layout.faults(nans_are_alike);
      return wrong.empty() ? "" : how + wrong;
    });
  }
}

}  // namespace cccl_test
