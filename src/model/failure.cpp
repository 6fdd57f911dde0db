#include "model/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "device/values.cuh"
#include "model/limits.hpp"
#include "model/rules.hpp"
#include "support/bytes.hpp"

namespace cccl_c {
namespace {

using cccl_rt::Fault;
using cccl_rt::NumberKind;
using cccl_rt::Report;
using cccl_rt::Witness;

Fault fault_of(const Report& report) { return static_cast<Fault>(report.what & 0xFF); }

template <size_t size>
std::string text_of(const char (&field)[size]) {
  std::string text(field, strnlen(field, size));
  return text.size() == size ? text + " [... cut]" : text;
}

std::string show_number(NumberKind kind, uint64_t bits) {
  switch (kind) {
    case NumberKind::signed_integer: return fmt::to_string(static_cast<int64_t>(bits));
    case NumberKind::float32: return fmt::to_string(read_as<float>(&bits));
    case NumberKind::float64: return fmt::to_string(read_as<double>(&bits));
    default: return fmt::to_string(bits);
  }
}

std::string show_key(const Type& type, const uint8_t* bytes) {
  switch (type.kind) {
    case CCCL_INT8: return fmt::to_string(int{read_as<int8_t>(bytes)});
    case CCCL_INT16: return fmt::to_string(read_as<int16_t>(bytes));
    case CCCL_INT32: return fmt::to_string(read_as<int32_t>(bytes));
    case CCCL_INT64: return fmt::to_string(read_as<int64_t>(bytes));
    case CCCL_FLOAT16: return fmt::to_string(widen(read_as<cccl_rt::f16>(bytes)));
    case CCCL_BFLOAT16: return fmt::to_string(widen(read_as<cccl_rt::bf16>(bytes)));
    case CCCL_FLOAT32: return fmt::to_string(read_as<float>(bytes));
    case CCCL_FLOAT64: return fmt::to_string(read_as<double>(bytes));
    case CCCL_STORAGE: {
      const size_t shown = std::min<size_t>(type.size, Witness::kShownBytes);
      return fmt::format("bytes {:02x}{}", fmt::join(bytes, bytes + shown, " "),
                         shown < type.size ? " ..." : "");
    }
    default: {
      uint64_t value = 0;
      std::memcpy(&value, bytes, type.size);
      return fmt::to_string(value);
    }
  }
}

Error ordering_failure(const Witness& witness, const Spec& spec) {
  const OperatorParameter& comparator = spec.description->operators.front();
  const std::optional<Function>& function = spec.operators.front().function;
  const auto key = [&](int i) {
    return fmt::format("key {} ({})", witness.position[i],
                       show_key(spec.working_type(comparator.operand), witness.key[i]));
  };
  const auto verb = [&](int bit) {
    return (witness.answers >> bit & 1) != 0 ? "goes before" : "ties with";
  };
  std::string evidence;
  const char* fix = "look for NaN, a tolerance, overflow in a subtraction, or a changing answer";
  if (witness.rule == Witness::before_itself) {
    evidence = fmt::format("{} goes before itself", key(0));
    fix = "return false for equal keys: use < or >, not <= or >=";
  } else if (witness.rule == Witness::out_of_order) {
    evidence = fmt::format("{} goes before {}, against its other answers", key(2), key(0));
  } else {
    evidence = fmt::format("{0} {3} {1} and {1} {4} {2}, yet {0} {5} {2}", key(0), key(1), key(2),
                           verb(0), verb(1), verb(2));
  }
  return Error(CCCL_ERROR_OPERATOR_FAILED, "{} is not a strict weak ordering: in the output, {}",
               function ? function->label() : "the comparator", evidence)
      .argument(comparator.name)
      .hint("{}. The output holds every element, in no particular order", fix);
}

// The function that reaches this site, if only one does. For a site that the probe did not see,
// those that can fail in unknown places are suspect, or else all.
const Function* culprit(const Spec& spec, std::span<const Thrower> throwers, const Location& at) {
  const auto reaching = [&](std::string_view file, uint32_t line) {
    std::vector<const Function*> functions = spec.functions();
    std::erase_if(functions, [&](const Function* function) {
      return std::ranges::none_of(throwers, [&](const Thrower& site) {
        return site.line == line && site.file == file && site.label == function->label();
      });
    });
    return functions;
  };
  std::vector<const Function*> suspects = reaching(at.file, at.line);
  if (suspects.empty()) suspects = reaching("", 0);
  if (suspects.empty()) suspects = spec.functions();
  const auto is_first = [&](const Function* other) { return other->name == suspects[0]->name; };
  return !suspects.empty() && std::ranges::all_of(suspects, is_first) ? suspects[0] : nullptr;
}

bool may_be_writer(const Report& report, const Spec& spec, std::span<const Thrower> throwers) {
  const Function* function = culprit(spec, throwers, {text_of(report.file), report.line});
  return std::ranges::any_of(spec.iterators, [&](const Iterator& out) {
    return out.custom && out.custom->dereference.role == Role::write &&
           (function == nullptr || function->name == out.custom->advance.name ||
            function->name == out.custom->dereference.name);
  });
}

const char* verb_for(Fault fault) {
  switch (fault) {
    case Fault::assertion: return "failed an assertion";
    case Fault::trap: return "aborted";
    case Fault::stack: return "ran out of stack";
    default: return "threw";
  }
}

// The error's message says `when` it failed.
Error thrown_error(const Report& report, const Spec& spec, std::span<const Thrower> throwers,
                   std::string_view when) {
  const Location at{text_of(report.file), report.line, report.block, report.thread};
  const Function* function = culprit(spec, throwers, at);
  return Error(CCCL_ERROR_OPERATOR_FAILED, "{} {}{} ({}): {}",
               function != nullptr ? function->label() : "the caller's code",
               verb_for(fault_of(report)),
               at.file.empty() ? "" : fmt::format(" at {}:{}", at.file, at.line), when,
               message_of(report))
      .argument(function != nullptr ? function->argument : "")
      .edit([&](ErrorDetails& details) { details.location = at; });
}

std::string describe(FailureState state, bool on_host) {
  const auto with_context = [&](std::string_view data, std::string_view joint) {
    return on_host ? std::string(data)
                   : fmt::format("{}{} the CUDA context is intact", data, joint);
  };
  switch (state) {
    case FailureState::input_overwritten:
      return with_context(
          "the output is incomplete, and in place it has replaced part of the input", ";");
    case FailureState::input_unknown:
      return with_context(
          "the output is incomplete, and may have replaced input that shares its memory", ";");
    case FailureState::elements_kept:
      return with_context("the output is not sorted; the input still holds every element", ", and");
    case FailureState::partly_updated:
      return with_context("only some elements have been visited, in no particular order", ";");
    default:
      return on_host ? "the output is incomplete; the input is intact"
                     : "the output is incomplete; the input and the CUDA context are intact";
  }
}

Error division_failure(const Report& report, const Spec& spec) {
  const auto slots = slots_of(spec.operators);
  const Slot slot =
      *std::ranges::find_if(slots, [&](Slot op) { return spec.divides_integers(op); });
  const char* argument = spec.description->operators[slot].name;
  return Error(CCCL_ERROR_OPERATOR_FAILED, "{} ({}) failed on element {}: division by zero",
               argument, name_of(spec.operators[slot].kind), report.numbers[0])
      .argument(argument);
}

Error limit_failure(const Report& report, const Spec& spec) {
  const IteratorParameter& parameter = spec.description->iterators[report.line];
  const Type& type = spec.iterators.at(report.line).value;
  const auto [selected, limit] = report.numbers;
  if (parameter.element == Element::count) {
    return invalid(parameter.name, "has type {}, which holds at most {}, but the count is {}", type,
                   limit, selected)
        .hint("give it a 64-bit type; the other outputs are written");
  }
  return invalid(parameter.name, "has room for {} {} element{}, but {} {} selected", limit, type,
                 limit == 1 ? "" : "s", selected, selected == 1 ? "was" : "were")
      .hint(
          "allocate {}, or room for every item to be safe; its room ends with its allocation or "
          "where "
          "another argument begins, and nothing was written past that",
          selected);
}

Error offsets_failure(const Report& report, const Spec& spec, std::string_view state) {
  const auto [segment, start, end] = report.witness.position;
  const auto [limit, is_open] = report.numbers;
  const bool blames_start = start > limit;
  const Slot slot = spec.description->offsets + (blames_start ? 0 : 1);
  const auto show = [&](Slot of, uint64_t offset) {
    return spec.iterators[of].value.is_signed_integer()
               ? fmt::to_string(static_cast<int64_t>(offset))
               : fmt::to_string(offset);
  };
  const std::string from = show(spec.description->offsets, start);
  const std::string to = show(spec.description->offsets + 1, end);
  const char* input = spec.description->iterators.front().name;
  const bool is_negative = (blames_start ? from : to).starts_with('-');
  const std::string reason = is_negative    ? "an offset cannot be negative"
                             : is_open == 0 ? fmt::format("the input has {} elements", limit)
                             : limit == limits::kItems
                                 ? fmt::format("the limit is {} elements", limit)
                                 : fmt::format("{}'s allocation holds {} elements", input, limit);
  return Error(CCCL_ERROR_INVALID_ARGUMENT, "segment {} runs from {} to {}, but {}", segment, from,
               to, reason)
      .argument(spec.description->iterators[slot].name)
      .hint("{}, and must be of the declared type, {}; {}",
            is_negative ? "offsets count from the start of the input, may have overflowed"
                        : "offsets count elements, not bytes",
            spec.iterators[slot].value, state);
}

Error segment_failure(const Report& report, const Spec& spec, std::string_view state) {
  if (fault_of(report) == Fault::offsets) return offsets_failure(report, spec, state);
  const char* argument = spec.description->iterators[spec.description->offsets].name;
  if (fault_of(report) == Fault::overlap) {
    return Error(CCCL_ERROR_INVALID_ARGUMENT,
                 "the segments overlap: together they hold more elements than the input")
        .argument(argument)
        .hint("let each element belong to at most one segment; {}", state);
  }
  const auto [segment, start, end] = report.witness.position;
  return Error(CCCL_ERROR_INVALID_ARGUMENT,
               "segment {} is empty (from {} to {}), and there is no initial value", segment, start,
               end)
      .argument(argument)
      .hint("pass an initial value, which is then the result of an empty segment; {}", state);
}

bool is_in_arguments(Fault fault) { return fault >= Fault::over_limit; }

Error explain(const Report& report, const Spec& spec, std::span<const Thrower> throwers,
              FailureState state, bool on_host) {
  const Fault fault = fault_of(report);
  if (fault == Fault::ordering) return ordering_failure(report.witness, spec);
  if (fault == Fault::over_limit) return limit_failure(report, spec);
  if (fault == Fault::overlap && state == FailureState::elements_kept) {
    state = FailureState::input_unknown;
  }
  if (is_in_arguments(fault)) return segment_failure(report, spec, describe(state, on_host));
  if (fault == Fault::division) {
    return division_failure(report, spec)
        .hint("remove the zeros, or pass a function that handles them; {}",
              describe(state, on_host));
  }
  // Elements cannot be put back through an iterator that has failed.
  if (state == FailureState::elements_kept && may_be_writer(report, spec, throwers)) {
    state = FailureState::input_unknown;
  }
  const std::string block = on_host ? "" : fmt::format("block {}, ", report.block);
  return thrown_error(report, spec, throwers, fmt::format("{}thread {}", block, report.thread))
      .hint("{}{}",
            fault == Fault::stack
                ? "use a loop, or raise cudaLimitStackSize with cudaDeviceSetLimit; "
                : "",
            describe(state, on_host));
}

}  // namespace

bool is_same_place(const Spec& spec, const Call& call, Slot first, Slot second) {
  const auto& ours = spec.iterators[first].custom;
  const auto& theirs = spec.iterators[second].custom;
  const void* here = call.iterators.at(first);
  const void* there = call.iterators.at(second);
  if (here == nullptr || there == nullptr) return false;
  if (!ours || !theirs) return here == there;
  return ours->state == theirs->state && std::memcmp(here, there, ours->state.size) == 0;
}

FailureState failure_state(const Spec& spec, const Call& call) {
  const Description& description = *spec.description;
  if (description.after_failure != FailureState::input_overwritten)
    return description.after_failure;
  FailureState state = FailureState::output_incomplete;
  for (const Slot out : slots_of(spec.iterators)) {
    const Slot allowed = description.iterators[out].in_place_with;
    for (Slot in = 0; in < out; ++in) {
      if (in != allowed && allowed != kAnyInput) continue;
      if (is_same_place(spec, call, in, out)) return FailureState::input_overwritten;
      if (spec.iterators[in].custom || spec.iterators[out].custom) {
        state = FailureState::input_unknown;
      }
    }
  }
  return state;
}

bool can_fail_on_data(const Spec& spec, const Call& call) {
  const auto may_overflow = [&](Slot slot) {
    const IteratorParameter& parameter = spec.description->iterators[slot];
    return (parameter.extent == Extent::compacted || parameter.element == Element::count) &&
           call.limits.at(slot) < call.n;
  };
  return (has_offsets(spec) && call.shape.count != 0) ||
         std::ranges::any_of(slots_of(spec.iterators), may_overflow) ||
         std::ranges::any_of(slots_of(spec.operators),
                             [&](Slot op) { return spec.divides_integers(op); });
}

std::string message_of(const Report& report) {
  std::string message = text_of(report.message);
  if (fault_of(report) == Fault::library) {
    // The message is the name of whatever called libcu++'s terminate().
    constexpr std::string_view kThrower = "__throw_";
    const size_t at = message.rfind(kThrower);
    return at != std::string::npos
               ? fmt::format("std::{}, from a standard function",
                             message.substr(at + kThrower.size()))
               : fmt::format(
                     "\"{}\" called terminate, as a standard function does in place of a "
                     "throw",
                     message);
  }
  if (message.empty() && report.what >> 8 == 0) return "an exception with no message";
  const char* separator = ": ";
  for (int i = 0; i < 2; ++i) {
    const auto kind = static_cast<NumberKind>(report.what >> (8 * (i + 1)) & 0xFF);
    if (kind == NumberKind::none) break;
    const std::string number = show_number(kind, report.numbers[i]);
    if (const size_t at = message.find("{}"); at != std::string::npos) {
      message.replace(at, 2, number);
    } else {
      message += std::exchange(separator, ", ") + number;
    }
  }
  return message;
}

Error run_failure(const Report& report, const Spec& spec, std::span<const Thrower> throwers,
                  FailureState state, bool on_host) noexcept {
  try {
    return explain(report, spec, throwers, state, on_host);
  } catch (const std::exception&) {  // no memory for the text
    return Error(is_in_arguments(fault_of(report)) ? CCCL_ERROR_INVALID_ARGUMENT
                                                   : CCCL_ERROR_OPERATOR_FAILED);
  }
}

Error initialiser_failure(const Report& report, const Spec& spec) {
  return thrown_error(report, spec, {}, "while its globals were initialised")
      .hint("remove the cause and build again; nothing was loaded");
}

}  // namespace cccl_c
