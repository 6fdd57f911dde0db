#include "model/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "model/data_failure.hpp"
#include "model/values.hpp"
#include "support/bytes.hpp"

namespace cccl_c {
namespace {

using cccl_rt::Fault;
using cccl_rt::NumberKind;
using cccl_rt::Report;
using cccl_rt::Witness;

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

// The function that reaches this site, if only one does. For a site that the probe did not see,
// those that can fail in unknown places are suspect, or else all.
const Function* culprit(const Report& report, const Spec& spec, std::span<const Thrower> throwers,
                        const Location& at) {
  if (const uint32_t named = report.what >> cccl_rt::kCulpritShift; named != 0) {
    return spec.functions().at(named - 1);
  }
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

const char* verb_for(Fault fault) {
  switch (fault) {
    case Fault::assertion: return "failed an assertion";
    case Fault::trap: return "aborted";
    case Fault::cpu_division: return "failed in a division";
    case Fault::stack: return "ran out of stack";
    default: return "threw";
  }
}

Location location_of(const Report& report, const Spec& spec) {
  const cccl_rt::Place& place = report.place;
  Location at{text_of(report.file), report.line, report.block, report.thread};
  at.segment = static_cast<int64_t>(place.segment) - 1;
  if (place.begin < place.end) {
    at.begin = static_cast<int64_t>(place.begin);
    at.end = static_cast<int64_t>(place.end);
  }
  const uint64_t slot = (place.element >> cccl_rt::kIndexBits) - 1;
  if (slot >= spec.iterators.size()) return at;
  const IteratorParameter& parameter = spec.description->iterators[slot];
  at.index = static_cast<int64_t>(place.element - cccl_rt::element_of(slot, 0));
  at.array = parameter.name;
  if (spec.description->has_segments && parameter.extent == Extent::counted) at.segment = at.index;
  return at;
}

class Explanation {
 public:
  Explanation(const RunFailure& failure, const Spec& spec, std::span<const Thrower> throwers,
              bool on_host, const DebugFacts* debug)
      : report_(failure.report),
        spec_(spec),
        debug_(debug),
        on_host_(on_host),
        state_(failure.state),
        blamed_operand_(failure.blamed_operand),
        passes_in_sequence_(failure.passes_in_sequence),
        at_(location_of(report_, spec)),
        function_(has_values() ? subject() : culprit(report_, spec, throwers, at_)) {}

  Error of_run() { return shown_.attach_to(by_fault()); }

  // The message says `where` it failed.
  [[nodiscard]] Error thrown(std::string_view where) const {
    return blame("{} {}{}{}: {}", name(), verb_for(fault_of(report_)), in_source(), where,
                 message_of(report_));
  }

 private:
  Error by_fault() {
    switch (fault_of(report_)) {
      case Fault::ordering: return ordering();
      case Fault::division: return division();
      case Fault::unwritten: return unwritten();
      case Fault::read_first: return read_first();
      case Fault::not_associative: return not_associative();
      case Fault::overlap:
        if (state_ == FailureState::elements_kept) state_ = FailureState::input_unknown;
        break;
      default: break;
    }
    if (is_in_arguments(fault_of(report_))) return data_failure(report_, spec_, state());
    // Elements cannot be put back through an iterator that has failed.
    if (state_ == FailureState::elements_kept && may_be_writer()) {
      state_ = FailureState::input_unknown;
    }
    return thrown(in_data() + operands())
        .hint("{}{}{}",
              fault_of(report_) == Fault::stack
                  ? "use a loop, or raise cudaLimitStackSize with cudaDeviceSetLimit; "
              : passes_in_sequence_
                  ? "a plain loop gets past this, but a parallel run may combine any neighbouring "
                    "stretches, so a check must hold for the result of each; "
                  : "",
              state(),
              debug_ == nullptr && at_.index < 0 && at_.end > 0
                  ? "; CCCL_C_CHECK=debug looks for the element"
                  : "");
  }

  template <class... Args>
  [[nodiscard]] Error blame(fmt::format_string<Args...> format, Args&&... args) const {
    return Error(CCCL_ERROR_OPERATOR_FAILED, format, std::forward<Args>(args)...)
        .argument(function_ != nullptr ? function_->argument : "")
        .edit([&](ErrorDetails& details) { details.location = at_; });
  }

  [[nodiscard]] std::string state() const { return describe(state_, on_host_); }
  [[nodiscard]] std::string name() const {
    return function_ != nullptr ? function_->label() : "the caller's code";
  }
  [[nodiscard]] std::string in_source() const {
    return at_.file.empty() ? "" : fmt::format(" at {}:{}", at_.file, at_.line);
  }

  [[nodiscard]] std::string in_data() const {
    std::string segment = at_.segment >= 0 ? fmt::format(" in segment {}", at_.segment) : "";
    const char* comma = at_.segment >= 0 ? "," : "";
    if (at_.index >= 0) {
      const bool is_input = at_.array == spec_.description->iterators.front().name;
      return fmt::format("{}{} on element {}{}", segment, comma, at_.index,
                         is_input ? "" : " of " + at_.array);
    }
    if (at_.end == at_.begin + 1)
      return fmt::format("{}{} on element {}", segment, comma, at_.begin);
    if (at_.end > 0) {
      return fmt::format("{}{} on elements {} to {}", segment, comma, at_.begin, at_.end - 1);
    }
    return segment;
  }

  [[nodiscard]] bool has_values() const {
    return report_.values.count != 0 || fault_of(report_) >= Fault::unwritten;
  }
  [[nodiscard]] bool is_of_iterator() const {
    return report_.values.subject >= cccl_rt::kFirstIteratorSubject;
  }

  // The function whose values the report holds; null if it is built in.
  [[nodiscard]] const Function* subject() const {
    const size_t slot = report_.values.subject % cccl_rt::kFirstIteratorSubject;
    if (is_of_iterator()) {
      const auto& custom = spec_.iterators.at(slot).custom;
      return custom ? &custom->dereference : nullptr;
    }
    const auto& function = spec_.operators.at(slot).function;
    return function ? &*function : nullptr;
  }

  std::string value(size_t index) {
    const std::vector<Type> types = spec_.signature(report_.values.subject).operands;
    const size_t operand = std::min(index, types.size() - 1);
    return shown_.add(show_value(types[operand], bytes_of(report_.values, index),
                                 pointee_of(debug_, spec_, function_, operand)));
  }

  // Of an element-wise call, these are the element.
  std::string operands() {
    if (debug_ == nullptr || report_.values.count == 0) return "";
    if (report_.values.count == 1) return fmt::format(" ({})", value(0));
    const std::string element =
        blamed_operand_ ? fmt::format(" ({})", value(*blamed_operand_)) : "";
    const std::string first = value(0);
    const std::string both = fmt::format("{} and {}", first, value(1));
    return spec_.description->operators[report_.values.subject].role == Role::binary
               ? fmt::format(" ({})", both)
               : fmt::format("{}, with operands {}", element, both);
  }

  [[nodiscard]] bool may_be_writer() const {
    return std::ranges::any_of(spec_.iterators, [&](const Iterator& out) {
      return out.custom && out.custom->dereference.role == Role::write &&
             (function_ == nullptr || function_->name == out.custom->advance.name ||
              function_->name == out.custom->dereference.name);
    });
  }

  Error ordering() {
    const Witness& witness = report_.witness;
    const OperatorParameter& comparator = spec_.description->operators.front();
    const std::optional<Function>& function = spec_.operators.front().function;
    const auto key = [&](int i) {
      const std::string shown =
          report_.values.count != 0
              ? value(i)
              : shown_.add(show_value(spec_.working_type(comparator.operand), witness.key[i]));
      return fmt::format("key {} ({})", witness.position[i], shown);
    };
    // In the order of the arguments, since values are listed as they are shown.
    const auto compared = [&](int left, const char* verb, int right) {
      const std::string first = key(left);
      return fmt::format("{} {} {}", first, verb, key(right));
    };
    const auto answer = [&](int left, int right, int bit) {
      return compared(left, (witness.answers >> bit & 1) != 0 ? "goes before" : "ties with", right);
    };
    std::string evidence;
    const char* fix = "look for NaN, a tolerance, overflow in a subtraction, or a changing answer";
    if (witness.rule == Witness::before_itself) {
      evidence = key(0) + " goes before itself";
      fix = "return false for equal keys: use < or >, not <= or >=";
    } else if (witness.rule == Witness::out_of_order) {
      evidence = compared(2, "goes before", 0);
      evidence += witness.position[1] != witness.position[0]
                      ? fmt::format(", though {} fits between them", key(1))
                      : ", against its other answers";
    } else {
      evidence = answer(0, 1, 0);
      evidence += " and " + answer(1, 2, 1);
      evidence += ", yet " + answer(0, 2, 2);
    }
    const auto outputs = spec_.description->iterators;
    return on_element(
        Error(CCCL_ERROR_OPERATOR_FAILED, "{} is not a strict weak ordering: in the output, {}",
              function ? function->label() : "the comparator", evidence)
            .argument(comparator.name)
            .hint("{}; the output holds every element, in no particular order", fix),
        witness.position[0],
        std::ranges::find(outputs, Access::write, &IteratorParameter::access)->name);
  }

  Error division() {
    const auto slots = slots_of(spec_.operators);
    const Slot slot =
        *std::ranges::find_if(slots, [&](Slot op) { return spec_.divides_integers(op); });
    const char* argument = spec_.description->operators[slot].name;
    return on_element(
        Error(CCCL_ERROR_OPERATOR_FAILED, "{} ({}) failed on element {}{}: division by zero",
              argument, name_of(spec_.operators[slot].kind), report_.numbers[0], operands())
            .argument(argument)
            .hint("remove the zeros, or pass a function that handles them; {}", state()),
        report_.numbers[0], spec_.description->iterators.front().name);
  }

  Error unwritten() {
    const auto [begin, end] = report_.numbers;
    const std::string part = end == 0           ? ""
                             : end == begin + 1 ? fmt::format("byte {} of ", begin)
                                                : fmt::format("bytes {} to {} of ", begin, end - 1);
    return blame("{}{} did not write {}its result{}{}", name(), in_source(), part, in_data(),
                 operands())
        .hint("the result starts as garbage, so assign {} with = on every path; {}",
              end == 0 ? "it" : "all of it", state());
  }

  Error read_first() {
    return blame("{}{} read its result before writing it{}{}", name(), in_source(), in_data(),
                 operands())
        .hint("the result starts as garbage, so assign it with = before any += or test; {}",
              state());
  }

  Error not_associative() {
    std::array<std::string, cccl_rt::kMostValues> values;
    for (size_t i = 0; i < values.size(); ++i) values.at(i) = value(i);
    return blame(
               "{0}{1} is not associative{2}: for a = {4}, b = {5} and c = {6}, {3}({3}(a, b), c) "
               "is {7}, but {3}(a, {3}(b, c)) is {8}",
               name(), in_source(), in_data(), function_ != nullptr ? function_->name : "op",
               values[0], values[1], values[2], values[3], values[4])
        .hint(
            "either operand may be a partial result, so treat both alike: transform the elements "
            "first, with an iterator or a transform, then reduce; a mean or a decay needs a struct "
            "that carries its weight; {}",
            state());
  }

  const Report& report_;
  const Spec& spec_;
  const DebugFacts* debug_;
  bool on_host_;
  FailureState state_;
  std::optional<size_t> blamed_operand_;
  bool passes_in_sequence_;
  Location at_;
  const Function* function_;
  ShownValues shown_;
};

}  // namespace

const cccl_rt::Pointee* pointee_of(const DebugFacts* facts, const Spec& spec,
                                   const Function* function, size_t operand) {
  const std::vector<const Function*> all = spec.functions();
  const size_t index = std::ranges::find(all, function) - all.begin();
  if (facts == nullptr || function == nullptr || index >= facts->size()) return nullptr;
  return &(*facts)[index].parameters[operand + (function->stateful ? 1 : 0)];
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
  if (message.empty() && (report.what >> 8 & 0xFFFF) == 0) return "an exception with no message";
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

Error run_failure(const RunFailure& failure, const Spec& spec, std::span<const Thrower> throwers,
                  bool on_host, const DebugFacts* debug) noexcept {
  try {
    return Explanation(failure, spec, throwers, on_host, debug).of_run();
  } catch (const std::exception&) {  // no memory for the text
    return Error(is_in_arguments(fault_of(failure.report)) ? CCCL_ERROR_INVALID_ARGUMENT
                                                           : CCCL_ERROR_OPERATOR_FAILED);
  }
}

Error initialiser_failure(const Report& report, const Spec& spec) {
  const RunFailure failure{report};
  return Explanation(failure, spec, {}, true, nullptr)
      .thrown(" (while its globals were initialised)")
      .hint("remove the cause and build again; nothing was loaded");
}

}  // namespace cccl_c
