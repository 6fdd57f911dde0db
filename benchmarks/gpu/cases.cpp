#include "cases.hpp"

#include <fmt/format.h>

namespace bench {
namespace {

constexpr uint32_t kLarge = 1U << 28;
constexpr std::array kSizes{1U << 10, 1U << 16, 1U << 20, 1U << 24, kLarge};
constexpr std::array kReduceScanSort{Algorithm::reduce, Algorithm::scan, Algorithm::sort};
constexpr std::array kMapsAndCompactions{Algorithm::for_each,         Algorithm::unary_transform,
                                         Algorithm::binary_transform, Algorithm::select_if,
                                         Algorithm::select_flagged,   Algorithm::partition,
                                         Algorithm::unique_by_key,    Algorithm::reduce_by_key};
constexpr std::array kAtOneSize{Algorithm::segmented_reduce,
                                Algorithm::equal_segmented_reduce,
                                Algorithm::segmented_scan,
                                Algorithm::equal_segmented_scan,
                                Algorithm::segmented_sort,
                                Algorithm::segmented_merge_sort,
                                Algorithm::equal_segmented_sort,
                                Algorithm::radix_sort,
                                Algorithm::histogram,
                                Algorithm::binary_search};

void add_reduce_scan_or_sort(Algorithm algorithm, std::vector<Case>& cases) {
  const bool sorts = algorithm == Algorithm::sort;
  const auto add = [&](Element element, Operator op, Pattern pattern = Pattern::random) -> Case& {
    return cases.emplace_back(Case{.algorithm = algorithm,
                                   .element = element,
                                   .op = op,
                                   .pattern = pattern,
                                   .sizes = {kSizes.begin(), kSizes.end()}});
  };
  for (const Operator op : {Operator::builtin, Operator::source}) {
    std::vector<uint32_t>& sizes = add(Element::int32, op).sizes;
    sizes.insert(sizes.end(), {10 * kLarge, 5000, 300'007, 3'000'017, 100'000'007});
    if (op == Operator::source && !sorts) continue;
    add(Element::int8, op);
    add(Element::int64, op);
    add(Element::float32, op, sorts ? Pattern::random : Pattern::small);
    add(Element::float64, op, sorts ? Pattern::random : Pattern::small);
    add(Element::int32, op).unaligned = true;
    if (!sorts) continue;
    add(Element::pairs, op);
    for (const Pattern pattern : {Pattern::sorted, Pattern::reversed, Pattern::equal}) {
      add(Element::int32, op, pattern);
    }
  }
  add(Element::wide, Operator::source);

  Case& throwing = add(Element::int32, Operator::throwing, Pattern::small);
  throwing.rival = Rival::unchecked;
  throwing.deferred = true;
  throwing.sizes = {kLarge};
}

std::vector<Selectivity> selectivities(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::select_if:
    case Algorithm::select_flagged: return {{"half", 0.5}, {"almost none", 0.001}, {"all", 1}};
    case Algorithm::partition: return {{"thirds", 1.0 / 3}, {"almost none", 0.001}, {"all", 1}};
    case Algorithm::unique_by_key:
    case Algorithm::reduce_by_key:
      return {{"runs of 4", 0.25}, {"runs of 1000", 0.001}, {"runs of 2^20", 0x1p-20}, {"all", 1}};
    default: return {{}};
  }
}

// A built-in where there is one that fits.
Operator usual_operator(Algorithm algorithm, Element element) {
  const bool needs_source = algorithm == Algorithm::for_each || algorithm == Algorithm::select_if ||
                            algorithm == Algorithm::partition ||
                            (element == Element::wide && algorithm != Algorithm::select_flagged);
  return needs_source ? Operator::source : Operator::builtin;
}

void add_map_or_compaction(Algorithm algorithm, std::vector<Case>& cases) {
  Case next{.algorithm = algorithm, .sizes = {kSizes.begin(), kSizes.end()}};
  for (const Element element : {Element::int32, Element::int8, Element::int64, Element::wide}) {
    next.element = element;
    next.op = usual_operator(algorithm, element);
    for (const Selectivity& kept : selectivities(algorithm)) {
      next.kept = kept;
      cases.push_back(next);
      if (element != Element::int32) break;
    }
  }
}

std::vector<Length> lengths(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::radix_sort: return {{}};
    case Algorithm::histogram:
      return {
          {"256 bins", 256}, {"2048 bins", 2048}, {"2^16 bins", 1 << 16}, {"2^20 bins", 1 << 20}};
    case Algorithm::binary_search:
      return {{"2^10 items", 1 << 10}, {"2^20 items", 1 << 20}, {"2^26 items", 1 << 26}};
    default: break;
  }
  std::vector<Length> shapes{{"length 4", 4},          {"length 32", 32},
                             {"length 256", 256},      {"length 2^12", 1 << 12},
                             {"length 2^17", 1 << 17}, {"length 2^24", 1 << 24}};
  if (shape_of(algorithm).segments == Segments::offsets)
    shapes.push_back({"power law", Length::kPowerLaw});
  return shapes;
}

void add_at_one_size(Algorithm algorithm, std::vector<Case>& cases) {
  const auto add = [&](Case next) {
    next.algorithm = algorithm;
    next.deferred = true;
    next.sizes = {1U << 26};
    for (const Length& length : lengths(algorithm)) {
      next.length = length;
      cases.push_back(next);
    }
  };
  add({});
  switch (algorithm) {
    case Algorithm::segmented_merge_sort:
    case Algorithm::equal_segmented_sort: add({.op = Operator::source}); break;
    case Algorithm::histogram: add({.pattern = Pattern::equal}); break;
    case Algorithm::radix_sort:
      add({.overwrites = true});
      add({.element = Element::pairs});
      add({.element = Element::pairs, .overwrites = true});
      break;
    default: break;
  }
}

// Those whose time is nearly all one launch.
void add_shortest(std::vector<Case>& cases) {
  using enum Algorithm;
  for (const Algorithm algorithm : {reduce, unary_transform, binary_transform}) {
    for (const Element element : {Element::int32, Element::wide}) {
      cases.push_back({.algorithm = algorithm,
                       .element = element,
                       .op = usual_operator(algorithm, element),
                       .rival = Rival::cub_with_lookups,
                       .sizes = {kSizes.front()}});
    }
  }
}

}  // namespace

std::string Case::name() const {
  return fmt::format(
      "{} {}{}{}{}{}{}{}{}", facts(element).name,
      std::array{"built-in", "source", "source with a throw"}.at(static_cast<size_t>(op)),
      std::array{"", "", " sorted", " reversed", " all equal"}.at(static_cast<size_t>(pattern)),
      unaligned ? " unaligned" : "", kept.name.empty() ? "" : " ", kept.name,
      length.name.empty() ? "" : " ", length.name, overwrites ? " overwriting" : "");
}

std::string_view Case::rival_name() const {
  return std::array{"CUB", "no throw", "CUB with lookups"}.at(static_cast<size_t>(rival));
}

std::vector<Case> run_cases() {
  std::vector<Case> cases;
  for (const Algorithm algorithm : kReduceScanSort) add_reduce_scan_or_sort(algorithm, cases);
  for (const Algorithm algorithm : kMapsAndCompactions) add_map_or_compaction(algorithm, cases);
  for (const Algorithm algorithm : kAtOneSize) add_at_one_size(algorithm, cases);
  add_shortest(cases);
  return cases;
}

std::vector<Case> build_cases() {
  std::vector<Case> cases;
  for (const Algorithm algorithm : kReduceScanSort) {
    for (const Operator op : {Operator::builtin, Operator::source, Operator::throwing}) {
      cases.push_back({algorithm, Element::int32, op});
    }
  }
  for (const Algorithm algorithm : kMapsAndCompactions) {
    cases.push_back({algorithm, Element::int32, usual_operator(algorithm, Element::int32)});
  }
  for (const Algorithm algorithm : kAtOneSize) cases.push_back({algorithm});
  return cases;
}

}  // namespace bench
