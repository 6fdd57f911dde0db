#include "lifecycle/debug/data.hpp"

#include <algorithm>
#include <utility>

#include "model/data_failure.hpp"
#include "model/rules.hpp"
#include "model/values.hpp"
#include "support/bytes.hpp"

namespace cccl_c::debug {
namespace {

using cccl_rt::Findings;
using cccl_rt::kNothingFound;

constexpr const char* kNothingWritten = "nothing was written";

struct Outcome {
  Findings found;
  std::optional<RunFailure> failure;
};

// A second pass, over the first position at fault, brings its values.
Outcome find_first(const Watched& watched, cccl_rt::Inspection kind, uint64_t begin, uint64_t end) {
  const Findings none{};
  const Memory memory(watched.target(), sizeof none, &none);
  cccl_rt::InspectionArgs args{begin, end, 1, end, memory.data<Findings>()};
  for (;;) {
    const std::optional<RunFailure> failure = watched.inspect(kind, args);
    const Findings found = memory.read<Findings>(1).front();
    if (failure || found.first == kNothingFound || args.end - args.begin == 1)
      return {found, failure};
    args.begin = found.first;
    args.end = found.first + 1;
  }
}

struct Offsets {
  int64_t start;
  int64_t end;
};

// Empty if an iterator fails, which the run itself will report.
std::vector<Offsets> read_offsets(const Watched& watched) {
  const uint64_t count = watched.call().shape.count;
  const Findings none{};
  const Memory found(watched.target(), sizeof none, &none);
  const Memory pairs(watched.target(), count * sizeof(Offsets));
  if (watched.inspect(cccl_rt::inspect_offsets,
                      {0, count, 1, count, found.data<Findings>(), pairs.data()}))
    return {};
  return pairs.read<Offsets>(count);
}

void check_overlaps(const Watched& watched, const char* argument) {
  const std::vector<Offsets> all = read_offsets(watched);
  std::vector<uint64_t> order;
  for (uint64_t i = 0; i < all.size(); ++i) {
    if (all[i].start >= 0 && all[i].start < all[i].end) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](uint64_t i) { return std::pair(all[i].start, i); });
  const auto clash = std::ranges::adjacent_find(
      order, [&](uint64_t earlier, uint64_t later) { return all[later].start < all[earlier].end; });
  if (clash == order.end()) return;
  const auto [one, other] = std::minmax(clash[0], clash[1]);
  const int64_t shared = all[clash[1]].start;
  throw on_element(
      in_segment(
          Error(CCCL_ERROR_INVALID_ARGUMENT,
                "segments {} (from {} to {}) and {} (from {} to {}) overlap at element {}", one,
                all[one].start, all[one].end, other, all[other].start, all[other].end, shared)
              .argument(argument)
              .hint("let each element belong to at most one segment; {}", kNothingWritten),
          other),
      shared, watched.spec().description->iterators.front().name);
}

}  // namespace

void check_offsets(const Watched& watched) {
  const Description& description = *watched.spec().description;
  if (!has_offsets(watched.spec())) return;
  const auto [found, failure] =
      find_first(watched, cccl_rt::inspect_offsets, 0, watched.call().shape.count);
  if (failure) return;  // the run itself will meet it
  const char* ends = description.iterators[description.offsets + 1].name;
  if (found.first != kNothingFound) {
    throw in_segment(
        Error(CCCL_ERROR_INVALID_ARGUMENT, "segment {} runs backwards, from {} to {}", found.first,
              read_as<int64_t>(bytes_of(found.values, 0).data()),
              read_as<int64_t>(bytes_of(found.values, 1).data()))
            .argument(ends)
            .hint("offsets are positions, not lengths, and an empty segment ends where it "
                  "starts; {}",
                  kNothingWritten),
        found.first);
  }
  const bool writes_segments =
      std::ranges::any_of(description.iterators, [](const IteratorParameter& each) {
        return each.access == Access::write && each.extent == Extent::items;
      });
  if (writes_segments && found.are_out_of_order != 0) check_overlaps(watched, ends);
}

void check_order(const Watched& watched) {
  const Spec& spec = watched.spec();
  const auto inspection = find_inspection(spec, cccl_rt::inspect_order);
  if (!inspection) return;
  auto [found, failure] = find_first(watched, cccl_rt::inspect_order, 1, watched.call().n);
  if (failure) {
    failure->state = FailureState::output_incomplete;
    throw watched.explain(*failure);
  }
  if (found.first == kNothingFound) return;
  const Operator& op = spec.operators[inspection->op];
  const char* data = spec.description->iterators[inspection->iterator].name;
  ShownValues shown;
  const auto value = [&](size_t which) {
    return shown.add(
        show_value(spec.working_type(inspection->iterator), bytes_of(found.values, which),
                   pointee_of(&watched.facts(), spec, op.function ? &*op.function : nullptr, 0)));
  };
  const std::string later = value(1);
  const std::string earlier = value(0);
  throw shown.attach_to(
      on_element(invalid(data, "is not sorted: by {}, element {} ({}) goes before element {} ({})",
                         op.function ? op.function->label() : name_of(op.kind), found.first, later,
                         found.first - 1, earlier)
                     .hint("sort it first, and search with the comparator that sorted it; {}",
                           kNothingWritten),
                 found.first, data));
}

std::optional<uint64_t> segment_of(const Watched& watched, uint64_t element) {
  const std::vector<Offsets> all = read_offsets(watched);
  const auto holder = std::ranges::find_if(all, [&](const Offsets& each) {
    return std::cmp_less_equal(each.start, element) && std::cmp_less(element, each.end);
  });
  return holder != all.end() ? std::optional<uint64_t>(holder - all.begin()) : std::nullopt;
}

}  // namespace cccl_c::debug
