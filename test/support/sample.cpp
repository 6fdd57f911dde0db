#include "support/sample.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

#include "support/array.hpp"
#include "support/code.hpp"
#include "support/reference.hpp"

namespace cccl_test {
namespace {

using Values = Sample::Values;

// Of a histogram.
constexpr int32_t kLevels = 21;
constexpr int32_t kLower = 0;
constexpr int32_t kUpper = 100;

struct Function {
  const char* name;
  cccl_op_kind_t kind;
  bool gives_truth;
  const char* result;
  int32_t (*on_host)(int32_t a, int32_t b);
};

Function function_for(Role role) {
  switch (role) {
    case Role::visit:
      return {"mark", CCCL_STATELESS, false, "*a | 256", [](int a, int) { return a | 256; }};
    case Role::unary: return {"minus", CCCL_NEGATE, false, "-*a", [](int a, int) { return -a; }};
    case Role::order:
    case Role::search:
      return {"less", CCCL_LESS, true, "*a < *b", [](int a, int b) { return int{a < b}; }};
    case Role::predicate:
      return {"is_high", CCCL_STATELESS, true, "*a >= 70", [](int a, int) { return int{a >= 70}; }};
    case Role::second_predicate:
      return {"is_odd", CCCL_STATELESS, true, "*a & 1", [](int a, int) { return a & 1; }};
    case Role::equality:
      return {"is_equal", CCCL_EQUAL_TO, true, "*a == *b",
              [](int a, int b) { return int{a == b}; }};
    default: return {"add", CCCL_PLUS, false, "*a + *b", [](int a, int b) { return a + b; }};
  }
}

HostFunction host_function(Role role) {
  return [role, f = function_for(role)](const uint8_t* a, const uint8_t* b, uint8_t* result) {
    int32_t left = 0;
    int32_t right = 0;
    std::memcpy(&left, a, sizeof left);
    if (!takes_one_operand(role)) std::memcpy(&right, b, sizeof right);
    const int32_t value = f.on_host(left, right);
    std::memcpy(result, &value, f.gives_truth ? 1 : sizeof value);
  };
}

Role first_role(Algorithm algorithm) { return operator_arguments(algorithm).at(0).role; }

// 0 for an argument that the algorithm lacks.
size_t length_of(Algorithm algorithm, cccl_iterator_t Call::*member, size_t n) {
  for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
    if (argument.member == member) return argument.length != 0 ? argument.length : n;
  }
  return 0;
}

Values random_values(size_t n, unsigned seed, unsigned limit) {
  std::mt19937 random(seed);
  Values values(n);
  for (int32_t& value : values) value = static_cast<int32_t>(random() % limit);
  return values;
}

Values positions(size_t n) {
  Values values(n);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

Values items_for(Algorithm algorithm, size_t n, unsigned seed) {
  if (is_sort(algorithm)) return positions(n);
  if (algorithm == Algorithm::binary_search) {
    Values data = random_values(n, seed + 1000, 100);
    std::ranges::sort(data);
    return data;
  }
  return random_values(length_of(algorithm, &Call::in_items, n), seed + 1000, 4);
}

Layout layout_for(Algorithm algorithm, size_t n) {
  if (!has_offsets(algorithm)) return Layout::equal(1, n, 1);
  std::vector<size_t> lengths;
  for (size_t left = n, length = 2; left != 0; left -= lengths.back(), length += length / 2 + 1) {
    lengths.push_back(left < 2 * length ? left : length);
  }
  lengths.resize(n);
  Layout layout = Layout::of_lengths("growing", lengths);
  if (algorithm == Algorithm::segmented_reduce_no_init) {
    std::ranges::replace(layout.starts, layout.n, layout.n - 1);
  }
  return layout;
}

Array as_array(const Values& values) {
  return integers(CCCL_INT32, {values.begin(), values.end()});
}

Values as_values(const Array& array) {
  Values values(array.size());
  std::ranges::copy(array.bytes, reinterpret_cast<uint8_t*>(values.data()));
  return values;
}

// The elements in no segment are as a new Buffer has them.
Values in_segments(const Array& results, const Layout& layout) {
  Array unwritten(results.type, results.size());
  std::ranges::fill(unwritten.bytes, Buffer::kFill);
  return as_values(overlaid(unwritten, results, layout.segments()));
}

// The rest of the buffer must be unwritten.
void compare(const std::string& what, const Buffer& buffer, Values expected) {
  const Values actual = buffer.read_as<int32_t>();
  expected.resize(actual.size(), static_cast<int32_t>(Buffer::kFill * 0x01010101U));
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return;
  throw std::runtime_error(fill_in("$0 $1 of $2 is $3, not $4",
                                   {what, got - actual.begin(), actual.size(), *got, *wanted}));
}

}  // namespace

const char* sample_name(Role role) { return function_for(role).name; }
cccl_op_kind_t sample_kind(Role role) { return function_for(role).kind; }

std::string sample_source(Role role, const std::string& first, const std::string& state,
                          const std::string& name) {
  const Function f = function_for(role);
  const char* head = role == Role::visit       ? "int* result) { const int *a = result, *b = a;"
                     : takes_one_operand(role) ? "const int* a, $0* result) { const int* b = a;"
                                               : "const int* a, const int* b, $0* result) {";
  return fill_in(
      "extern \"C\" __device__ void $0($1$2\n"
      "  $3\n"
      "  *result = $4;\n"
      "}\n",
      {name.empty() ? f.name : name, state.empty() ? "" : state + ", ",
       fill_in(head, {f.gives_truth ? "bool" : "int"}), first, f.result});
}

cccl_op_t sample_op(Role role, const std::string& first) {
  return make_op(Code::source, sample_name(role), sample_source(role, first));
}

const char* sample_name(Algorithm algorithm) { return sample_name(first_role(algorithm)); }

std::string sample_source(Algorithm algorithm, const std::string& first) {
  return sample_source(first_role(algorithm), first);
}

cccl_op_t sample_op(Algorithm algorithm, const std::string& first) {
  return sample_op(first_role(algorithm), first);
}

void use_source(Call& call, const std::string& first) {
  for (const OperatorArgument& argument : operator_arguments(call.algorithm)) {
    call.*argument.member = sample_op(argument.role, first);
  }
}

void use_names_alone(Call& call) {
  for (const OperatorArgument& argument : operator_arguments(call.algorithm)) {
    call.*argument.member = cccl_make_ltoir_op(sample_name(argument.role), nullptr, 0);
  }
}

std::vector<std::string> sample_ltoirs(Algorithm algorithm) {
  std::vector<std::string> ltoirs;
  for (const OperatorArgument& argument : operator_arguments(algorithm)) {
    ltoirs.push_back(compile_to_ltoir(sample_source(argument.role)));
  }
  return ltoirs;
}

Sample::Sample(Target target, Algorithm algorithm, size_t n, unsigned seed)
    : values(random_values(n, seed, description_of(algorithm).has(Role::equality) ? 3 : 100)),
      items(items_for(algorithm, n, seed)),
      layout(layout_for(algorithm, n)),
      in(target, bytes_of(values)),
      out(target, sizeof(int32_t) * length_of(algorithm, &Call::out, n)),
      in_items(target, bytes_of(items)),
      out_items(target, sizeof(int32_t) * length_of(algorithm, &Call::out_items, n)),
      out_rest(target, sizeof(int32_t) * length_of(algorithm, &Call::out_rest, n)),
      counts(target, sizeof(int32_t) * length_of(algorithm, &Call::counts, n)),
      starts(target, integers(CCCL_INT32, layout.starts).bytes),
      ends(target, integers(CCCL_INT32, layout.ends).bytes),
      future_init(target, bytes_of(Values{kInit})),
      call(target, algorithm),
      updates_(description_of(algorithm).has(Use::updated)) {
  const cccl_type_info type = cccl_make_type(CCCL_INT32);
  call.in = cccl_make_pointer(in.data(), type);
  call.out = cccl_make_pointer(out.data(), type);
  call.in_items = cccl_make_pointer(in_items.data(), type);
  call.out_items = cccl_make_pointer(out_items.data(), type);
  call.out_rest = cccl_make_pointer(out_rest.data(), type);
  call.counts = cccl_make_pointer(counts.data(), type);
  call.starts = cccl_make_pointer(starts.data(), type);
  call.ends = cccl_make_pointer(ends.data(), type);
  for (const OperatorArgument& argument : operator_arguments(algorithm)) {
    const cccl_op_kind_t kind = sample_kind(argument.role);
    call.*argument.member =
        kind == CCCL_STATELESS ? sample_op(argument.role) : cccl_make_builtin_op(kind);
  }
  call.init = cccl_make_value(&kInit, type);
  call.future_init = cccl_make_pointer(future_init.data(), type);
  call.levels = cccl_make_value(&kLevels, type);
  call.lower = cccl_make_value(&kLower, type);
  call.upper = cccl_make_value(&kUpper, type);
  call.n = call.count = n;
  if (updates_) clear_output();
}

void Sample::set(size_t index, int32_t value) {
  values.at(index) = value;
  in.write(bytes_of(Values{value}), index * sizeof value);
  if (updates_) out.write(bytes_of(Values{value}), index * sizeof value);
}

void Sample::set_item(size_t index, int32_t item) {
  items.at(index) = item;
  in_items.write(bytes_of(Values{item}), index * sizeof item);
}

const Buffer& Sample::buffer_of(const IteratorArgument& argument) const {
  const auto member = argument.member;
  return member == &Call::in          ? in
         : member == &Call::out       ? out
         : member == &Call::in_items  ? in_items
         : member == &Call::out_items ? out_items
         : member == &Call::out_rest  ? out_rest
         : member == &Call::starts    ? starts
         : member == &Call::ends      ? ends
                                      : counts;
}

std::vector<Values> Sample::expected() const {
  const Description& description = description_of(call.algorithm);
  std::vector<Array> arrays;
  for (const IteratorArgument& argument : description.iterators) {
    Array& array = arrays.emplace_back(type(CCCL_INT32), 0);
    if (argument.is_output()) continue;
    const ByteView contents = bytes_of(argument.member == &Call::in_items ? items : values);
    array.bytes.assign(contents.begin(), contents.end());
  }
  std::vector<HostFunction> functions;
  for (const OperatorArgument& argument : description.operators) {
    functions.push_back(host_function(argument.role));
  }
  if (!updates_ || call.out.type == CCCL_POINTER) description.reference(arrays, functions);

  std::vector<Values> all;
  for (const Array& array : arrays) all.push_back(as_values(array));
  return all;
}

bool Sample::input_intact() const {
  return in.read_as<int32_t>() == values && in_items.read_as<int32_t>() == items;
}

bool Sample::output_untouched() const {
  if (updates_) return out.read_as<int32_t>() == values;
  return out.untouched() && out_items.untouched() && out_rest.untouched() && counts.untouched();
}

void Sample::clear_output() const {
  if (updates_) return out.write(bytes_of(values));
  for (const Buffer* buffer : {&out, &out_items, &out_rest, &counts}) {
    if (buffer->size() != 0) buffer->write(Bytes(buffer->size(), Buffer::kFill));
  }
}

Values Sample::expected_alone() const {
  const Algorithm algorithm = call.algorithm;
  if (algorithm == Algorithm::histogram) {
    std::vector<uint64_t> bins(kLevels - 1);
    reference::histogram(as_array(values), CCCL_INT32, kLower, kUpper, bins);
    return {bins.begin(), bins.end()};
  }
  if (algorithm == Algorithm::binary_search) {
    Values bounds = values;
    for (int32_t& value : bounds) {
      value = static_cast<int32_t>(std::ranges::lower_bound(items, value) - items.begin());
    }
    return bounds;
  }
  const auto* init =
      init_kind_of(algorithm) == CCCL_NO_INIT ? nullptr : reinterpret_cast<const uint8_t*>(&kInit);
  const Array results = reference::fold_segments(algorithm, as_array(values), layout.segments(),
                                                 init, host_function(Role::fold));
  return is_reduce(algorithm) ? as_values(results) : in_segments(results, layout);
}

void Sample::verify() const {
  if (const Description& description = description_of(call.algorithm); description.reference) {
    const std::vector<Values> all = expected();
    for (size_t i = 0; i < all.size(); ++i) {
      const IteratorArgument& argument = description.iterators[i];
      compare(argument.name + ": element", buffer_of(argument), all[i]);
    }
  } else if (is_sort(call.algorithm)) {
    const auto order = reference::sort_segments({values.begin(), values.end()}, layout.segments());
    Values keys(values.size());
    std::ranges::transform(order, keys.begin(), [&](uint32_t i) { return values[i]; });
    compare("item", out_items, in_segments(as_array({order.begin(), order.end()}), layout));
    compare("output", out, in_segments(as_array(keys), layout));
  } else {
    compare("output", call.algorithm == Algorithm::histogram ? counts : out, expected_alone());
  }
}

void Sample::run_and_verify(const Build& build) const {
  clear_output();
  build.run(call);
  verify();
}

}  // namespace cccl_test
