#include "model/data_failure.hpp"

#include <fmt/format.h>

#include "model/limits.hpp"
#include "model/rules.hpp"

namespace cccl_c {
namespace {

using cccl_rt::Fault;
using cccl_rt::Report;

Location& location_of(ErrorDetails& details) {
  return details.location ? *details.location : details.location.emplace();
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
          "where another argument begins, and nothing was written past that",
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

}  // namespace

Error data_failure(const Report& report, const Spec& spec, std::string_view state) {
  if (fault_of(report) == Fault::over_limit) return limit_failure(report, spec);
  const auto [segment, start, end] = report.witness.position;
  if (fault_of(report) == Fault::offsets)
    return in_segment(offsets_failure(report, spec, state), segment);
  const char* argument = spec.description->iterators[spec.description->offsets].name;
  if (fault_of(report) == Fault::overlap) {
    return Error(CCCL_ERROR_INVALID_ARGUMENT,
                 "the segments overlap: together they hold more elements than the input")
        .argument(argument)
        .hint(
            "let each element belong to at most one segment (CCCL_C_CHECK=debug names two that "
            "share one); {}",
            state);
  }
  return in_segment(Error(CCCL_ERROR_INVALID_ARGUMENT,
                          "segment {} is empty (from {} to {}), and there is no initial value",
                          segment, start, end)
                        .argument(argument)
                        .hint("use the form that takes an initial value, which is then the "
                              "result of an empty segment; {}",
                              state),
                    segment);
}

Error on_element(Error error, uint64_t index, std::string_view array) {
  return error.edit([&](ErrorDetails& details) {
    location_of(details).index = static_cast<int64_t>(index);
    location_of(details).array = array;
  });
}

Error in_segment(Error error, uint64_t segment) {
  return error.edit(
      [&](ErrorDetails& details) { location_of(details).segment = static_cast<int64_t>(segment); });
}

}  // namespace cccl_c
