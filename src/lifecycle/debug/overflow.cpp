#include "lifecycle/debug/overflow.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/embedded.hpp"
#include "model/data_failure.hpp"
#include "model/rules.hpp"

namespace cccl_c::debug {
namespace {

using cccl_rt::kNothingFound;
__extension__ using Int128 = __int128;

// These two are as in device/debug/sums.cuh.
struct Found {
  uint64_t first = kNothingFound;
  Int128 result = 0;
};
struct Position {
  uint64_t index = 0;
  uint64_t wanted = kNothingFound;
  int64_t greatest;
  Found* found;
};

template <class Test>
Slot find_slot(const auto& list, Test test) {
  const auto slots = slots_of(list);
  const auto found = std::ranges::find_if(slots, test);
  return found != slots.end() ? *found : kNoSlot;
}

bool is_output(const Spec& spec, Slot slot) {
  return spec.description->iterators[slot].access == Access::write;
}

// With storage of its own. False if the run failed, which the real one will then do too.
bool run_wide(const Target& target, const std::shared_ptr<Program>& program, Call call) {
  const Memory storage(target, program->storage_bytes({.n = call.n, .shape = call.shape}));
  call.storage = storage.data();
  return !target.run(program, call);
}

class Sum {
 public:
  Sum(const Spec& spec, const Call& call, Slot op)
      : spec_(spec),
        op_(op),
        operand_(spec.description->operators[op].operand),
        type_(spec.working_type(operand_)),
        output_(find_slot(spec.iterators, [&](Slot slot) {
          return is_output(spec, slot) &&
                 (!is_fold() || spec.description->iterators[slot].works_as == operand_);
        })) {
    const Type& input = spec.iterators[spec.input_of(op)].value;
    const bool fits_int64 = is_sum() && type_.size <= 4 && input.size <= 4 &&
                            !input.facts().is_float && !call.shape.is_open && call.n < INT32_MAX;
    wide_ = fits_int64 ? Type::primitive(CCCL_INT64) : Type{CCCL_STORAGE, 16, 16};
  }

  [[nodiscard]] DebugBuild::Kind kind() const {
    return wide_.is_struct() ? DebugBuild::widest : DebugBuild::wide;
  }

  // The results go to an iterator that looks at them, and other outputs nowhere.
  void widen(Recipe& recipe) const {
    const std::string source =
        fmt::format("using cccl_rt_wide = {};\nusing cccl_rt_operand = {};\n{}",
                    wide_.is_struct() ? "__int128" : "long long",
                    is_fold() ? "cccl_rt_wide" : fmt::format("int{}_t", 8 * type_.size),
                    jit::embedded_source({"device/debug/sums.cuh"}));
    recipe.pieces.insert(recipe.pieces.begin(), {.name = "cccl_rt_sums", .bytes = source});
    const auto function = [&](const char* name, Role role) {
      return Function{
          .name = name, .role = role, .code_type = CCCL_OP_CPP_SOURCE, .code_size = source.size()};
    };
    Spec& spec = recipe.spec;
    if (wide_.is_struct() || !is_fold()) {
      spec.operators[op_] = {.function = function(is_sum() ? "cccl_rt_add" : "cccl_rt_multiply",
                                                  spec.description->operators[op_].role)};
    }
    if (operand_ == kInit) spec.init = wide_;
    if (spec.init_kind == CCCL_FUTURE_VALUE_INIT) spec.init_kind = CCCL_VALUE_INIT;
    spec.iterators[output_].value = wide_;
    for (const Slot slot : slots_of(spec.iterators)) {
      if (!is_output(spec, slot)) continue;
      spec.iterators[slot].custom = {
          function("cccl_rt_advance", Role::advance),
          function(slot == output_ ? "cccl_rt_look" : "cccl_rt_discard", Role::write),
          {sizeof(Position), alignof(Position)}};
    }
  }

  // The first result that does not fit. A second run brings its value.
  [[nodiscard]] std::optional<Found> find(const Target& target,
                                          const std::shared_ptr<Program>& program,
                                          Call call) const {
    const Found none;
    const Memory memory(target, sizeof none, &none);
    Position position{.greatest = static_cast<int64_t>(type_.greatest()),
                      .found = memory.data<Found>()};
    for (const Slot slot : slots_of(spec_.iterators)) {
      if (!is_output(spec_, slot)) continue;
      call.iterators.at(slot) = &position;
      call.limits.at(slot) = call.n;
    }
    const Int128 init = read_init(target, call);
    if (call.init != nullptr) call.init = &init;
    for (;;) {
      if (!run_wide(target, program, call)) return std::nullopt;
      const Found found = memory.read<Found>(1).front();
      if (found.first == kNothingFound) return std::nullopt;
      if (position.wanted != kNothingFound) return found;
      position.wanted = found.first;
    }
  }

  [[nodiscard]] Error failure(const Found& found, const Call& call,
                              const FindSegment& find_segment) const {
    const IteratorParameter& output = spec_.description->iterators[output_];
    const bool is_total = output.extent == Extent::fixed;
    std::optional<uint64_t> segment;
    std::string where;
    if (output.extent == Extent::counted) {
      segment = found.first;
    } else if (spec_.description->has_segments) {
      const Shape& shape = call.shape;
      segment = has_offsets(spec_) ? find_segment(found.first)
                                   : found.first / (shape.length * shape.inner) * shape.inner +
                                         found.first % shape.inner;
    }
    if (segment) where = fmt::format(" in segment {}", *segment);
    if (!is_total && output.extent != Extent::counted) {
      where += fmt::format("{} on element {} of {}", segment ? "," : "", found.first, output.name);
    }
    const bool is_known = is_sum() || std::max(found.result, -found.result) >> 64 == 0;
    const bool fits_int64 = found.result == static_cast<int64_t>(found.result);
    // The one-call functions have one type for everything.
    const bool has_accumulator =
        is_fold() && std::string_view(call.function).starts_with("cccl_device_");
    const char* argument = spec_.description->operators[op_].name;
    Error error =
        Error(CCCL_ERROR_OPERATOR_FAILED, "{} ({}) overflows {}{}: the {} {}", argument,
              name_of(spec_.operators[op_].kind), type_, where, is_sum() ? "sum" : "product",
              is_known ? fmt::format("is {}", found.result) : "needs more than 64 bits")
            .argument(argument)
            .hint("{} a wider type, such as {}{}; nothing was written",
                  has_accumulator ? "accumulate in" : "convert the data to",
                  fits_int64 ? "CCCL_INT64" : "CCCL_FLOAT64",
                  !has_accumulator    ? ""
                  : operand_ == kInit ? fmt::format(": give that type to {} and {}",
                                                    spec_.description->init_name, output.name)
                                      : fmt::format(": give that type to {}", output.name));
    if (segment) error = in_segment(error, *segment);
    return is_total ? error : on_element(error, found.first, output.name);
  }

 private:
  [[nodiscard]] bool is_fold() const {
    return spec_.description->operators[op_].role == Role::fold;
  }
  [[nodiscard]] bool is_sum() const { return spec_.operators[op_].kind == CCCL_PLUS; }

  [[nodiscard]] int64_t read_init(const Target& target, const Call& call) const {
    uint64_t bits = 0;
    if (call.init == nullptr || (spec_.init_kind == CCCL_FUTURE_VALUE_INIT && call.n == 0))
      return 0;
    if (spec_.init_kind == CCCL_FUTURE_VALUE_INIT) {
      target.read(&bits, call.init, type_.size);
    } else {
      std::memcpy(&bits, call.init, type_.size);
    }
    const uint64_t unused = 64 - 8 * type_.size;
    return static_cast<int64_t>(bits << unused) >> unused;
  }

  const Spec& spec_;
  Slot op_;
  Slot operand_;
  Type type_;
  Slot output_;
  Type wide_;
};

}  // namespace

void check_sums(const Target& target, const Program& program, const Call& call,
                const FindSegment& find_segment) {
  const Spec& spec = program.spec();
  const Slot op = find_slot(spec.operators, [&](Slot slot) {
    const OperatorParameter& parameter = spec.description->operators[slot];
    const Operator& built = spec.operators[slot];
    return (parameter.role == Role::fold || parameter.role == Role::binary) && !built.function &&
           (built.kind == CCCL_PLUS || built.kind == CCCL_MULTIPLIES) &&
           spec.working_type(parameter.operand).is_signed_integer();
  });
  if (op == kNoSlot) return;
  const Sum sum(spec, call, op);
  const DebugBuild& build = program.debug_build(sum.kind(), [&] {
    return DebugBuild{program.variant([&](Recipe& recipe) { sum.widen(recipe); })};
  });
  if (const auto found = sum.find(target, build.program, call))
    throw sum.failure(*found, call, find_segment);
}

void check_counters(const Target& target, const Program& program, Call call) {
  const Spec& spec = program.spec();
  const Slot slot = find_slot(spec.iterators, [&](Slot each) {
    return spec.description->iterators[each].element == Element::counter &&
           spec.iterators[each].value.size == 4;
  });
  if (slot == kNoSlot) return;
  const DebugBuild& build = program.debug_build(DebugBuild::wide, [&] {
    return DebugBuild{program.variant(
        [&](Recipe& recipe) { recipe.spec.iterators[slot].value = Type::primitive(CCCL_INT64); })};
  });
  const Memory counters(target, call.shape.count * sizeof(int64_t));
  call.iterators.at(slot) = counters.data();
  if (!run_wide(target, build.program, call)) return;
  const std::vector<int64_t> counts = counters.read<int64_t>(call.shape.count);
  const Type& type = spec.iterators[slot].value;
  const auto over = std::ranges::find_if(
      counts, [&](int64_t count) { return count > static_cast<int64_t>(type.greatest()); });
  if (over == counts.end()) return;
  const char* name = spec.description->iterators[slot].name;
  throw on_element(
      invalid(name, "has type {}, which holds at most {}, but bin {} has {} samples", type,
              static_cast<int64_t>(type.greatest()), over - counts.begin(), *over)
          .hint("give it a 64-bit type; nothing was written"),
      over - counts.begin(), name);
}

}  // namespace cccl_c::debug
