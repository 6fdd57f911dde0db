#include "support/layout.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "support/text.hpp"

namespace cccl_test {
namespace {

using Lengths = std::vector<size_t>;

Lengths drawn_until(size_t total, const std::function<size_t()>& draw) {
  Lengths lengths;
  for (size_t sum = 0; sum < total; sum += lengths.back()) lengths.push_back(draw());
  return lengths;
}

// Gives each list the same new order.
template <class... Lists>
void shuffle(Random& random, size_t n, Lists&... lists) {
  for (size_t i = n; i > 1; --i) {
    const size_t other = random.below(i);
    (std::swap(lists[i - 1], lists[other]), ...);
  }
}

Layout unordered(Layout layout, Random& random) {
  shuffle(random, layout.starts.size(), layout.starts, layout.ends);
  layout.name += ", unordered";
  return layout;
}

Layouts equal_layouts(const Scale& scale) {
  static constexpr std::array<size_t, 13> kInners{2,  33,  3,  128, 4,  1000, 7,
                                                  32, 129, 16, 31,  64, 260};
  Layouts all;
  const auto add = [&](size_t outer, size_t length, size_t inner) {
    all.push_back(Layout::equal(outer, length, inner));
  };
  add(0, 5, 5);
  add(5, 0, 5);
  add(5, 5, 0);
  add(1, 1, 1);
  const Lengths lengths = class_lengths(scale.longest);
  for (size_t i = 1; i < lengths.size(); i += scale.step) {
    const size_t length = lengths[i];
    const size_t lines = scale.total / 32 / length;
    size_t inner = kInners[i % kInners.size()];
    while (inner > 3 && inner * length > scale.total / 2) inner = inner / 4 + 1;
    if (lines > 0 || i % 2 == 0) add(lines + 1 + i % 4 / 2, length, 1);
    if (lines > 0 || i % 2 == 1) add(i % 3 == 0 ? 1 : lines / inner + 1 + i % 2, length, inner);
  }
  for (const size_t side : {1, 4, 32, 512, 4096}) {
    const size_t other = scale.total / side + 1;
    add(other, side, 1);
    add(1, side, other);
    add(1, other, side);
    add(side, other, 1);
  }
  add(scale.total / 6, 2, 3);
  add(1, scale.huge, 1);
  add(2, scale.huge / 6, 3);
  return all;
}

Layouts offset_layouts(const Scale& scale, bool may_overlap) {
  Random random(scale.total);
  Layouts all;
  const auto add = [&](std::string name, const Lengths& lengths, size_t first = 0, size_t gap = 0) {
    all.push_back(Layout::of_lengths(std::move(name), lengths, first, gap));
  };
  add("no segments and no items", {});
  add("no segments", {}, 100);
  add("every segment empty, and no items", Lengths(700));
  add("every segment empty", Lengths(5003), 3, 2);
  add("one element", {1});

  Lengths lengths = class_lengths(scale.longest);
  for (size_t i = 1; i < lengths.size() && lengths[i] <= scale.longest / 8; i += scale.step) {
    add(fill_in("all of length $0", {lengths[i]}),
        Lengths(scale.total / 32 / lengths[i] + 2, lengths[i]), i % 3 == 0 ? i % 7 : 0);
  }
  for (const size_t length : {4, 32, 256, 4096, 131'072}) {
    if (length > scale.total) break;
    add(fill_in("many of length $0", {length}), Lengths(scale.total / length + 1, length));
  }
  add("every length, rising", Lengths(lengths.begin() + 1, lengths.end()));
  lengths = class_lengths(scale.longest / 2);
  shuffle(random, lengths.size(), lengths);
  all.push_back(unordered(Layout::of_lengths("every length, with gaps", lengths, 1, 9), random));

  for (const size_t limit : {3, 41, 600, 20'000}) {
    if (limit > scale.total) break;
    add(fill_in("random lengths below $0", {limit}),
        drawn_until(scale.total / 2, [&] { return random.below(limit); }));
  }
  const auto power_law = [&] { return scale.huge / (1 + random.below(scale.huge)); };
  add("power-law lengths", drawn_until(scale.total, power_law));
  const auto any_size = [&] { return 1 + random.below(1 + (scale.longest >> random.below(20))); };
  add("lengths of all sizes, with wide gaps", drawn_until(scale.total, any_size), 5, 300);

  Layout reversed = Layout::of_lengths("some end before they start",
                                       drawn_until(scale.total / 2, any_size), 0, 2);
  for (size_t i = 0; i < reversed.starts.size(); i += 1 + random.below(5)) {
    std::swap(reversed.starts[i], reversed.ends[i]);
  }
  all.push_back(unordered(reversed, random));

  add("one huge segment", {scale.huge}, 1);
  lengths = drawn_until(scale.total / 16, [&] { return 1 + random.below(4); });
  lengths[lengths.size() / 3] = scale.huge;
  add("one huge segment among tiny ones", lengths);
  lengths.assign(scale.total / 8, 0);
  lengths[1] = lengths[lengths.size() / 2] = lengths.back() = scale.longest / 3;
  add("three segments among many empty ones", lengths);

  if (!may_overlap) return all;
  for (const size_t n : {size_t{50}, scale.longest / 16, scale.huge / 8}) {
    Layout layout{fill_in("overlapping, in $0 items", {n}), n};
    for (size_t i = 0; i < std::min(scale.total / 8, 4 * scale.total / n + 3); ++i) {
      layout.starts.push_back(static_cast<int64_t>(random.below(n / 2)));
      layout.ends.push_back(static_cast<int64_t>(n - random.below(n / 2)));
    }
    all.push_back(layout);
  }
  return all;
}

}  // namespace

Layout Layout::of_lengths(std::string name, const Lengths& lengths, size_t first, size_t gap) {
  Random random(lengths.size());
  Layout layout{std::move(name), first};
  for (const size_t length : lengths) {
    layout.starts.push_back(static_cast<int64_t>(layout.n));
    layout.ends.push_back(static_cast<int64_t>(layout.n + length));
    layout.n += length + random.below(gap + 1);
  }
  layout.name += fill_in(" ($0 segments from offset $1)", {lengths.size(), first});
  return layout;
}

Layout Layout::equal(size_t outer, size_t length, size_t inner) {
  return {.name = fill_in("outer $0 x length $1 x inner $2", {outer, length, inner}),
          .n = outer * length * inner,
          .is_equal = true,
          .outer = outer,
          .length = length,
          .inner = inner};
}

Segments Layout::segments() const {
  Segments all(is_equal ? outer * inner : starts.size());
  for (size_t s = 0; s < all.size(); ++s) {
    all[s] = is_equal ? Segment{s / inner * length * inner + s % inner, length, inner}
                      : Segment{static_cast<size_t>(starts[s]),
                                static_cast<size_t>(std::max(ends[s], starts[s]) - starts[s])};
  }
  return all;
}

bool Layout::has_empty_segment() const {
  return is_equal ? length == 0 : !std::ranges::equal(starts, ends, std::less{});
}

std::vector<int64_t> Layout::boundaries() const {
  if (starts.empty() || !std::equal(starts.begin() + 1, starts.end(), ends.begin())) return {};
  std::vector<int64_t> all = starts;
  all.push_back(ends.back());
  return all;
}

void Layout::describe(Call& call) const {
  call.n = is_equal ? length : n;
  call.count = starts.size();
  call.outer = outer;
  call.inner = inner;
}

Scale Scale::full(Target target, size_t element_bytes) {
  const size_t share = (element_bytes + 7) / 8;
  if (target == Target::cpu) return {600, 16'000 / share + 512, 270'001 / share, 7};
  return {std::max<size_t>(300'000 / share, 5000), 600'000 / share, 3'000'017 / share, 1};
}

Scale Scale::small(Target target, size_t element_bytes) {
  const size_t share = (element_bytes + 7) / 8;
  if (target == Target::cpu) return {160, 2000, 70'001 / share, 23};
  return {std::max<size_t>(36'000 / share, 2400), 100'000 / share, 500'009 / share, 5};
}

Lengths class_lengths(size_t longest) {
  std::set<size_t> lengths;
  for (size_t length = 0; length <= 40; ++length) lengths.insert(length);
  for (const size_t factor : {1, 3, 5, 9, 17, 135}) {
    for (size_t length = factor; length < longest; length *= 2) {
      lengths.insert({length - 1, length, length + 1});
    }
  }
  return {lengths.begin(), lengths.end()};
}

Layouts layouts_for(Algorithm algorithm, const Scale& scale) {
  return has_offsets(algorithm) ? offset_layouts(scale, is_reduce(algorithm))
                                : equal_layouts(scale);
}

Array integers(cccl_type_enum primitive, const std::vector<int64_t>& values) {
  Array array(type(primitive), values.size());
  for (size_t i = 0; i < values.size(); ++i) std::memcpy(array[i], &values[i], array.type.size);
  return array;
}

Array overlaid(Array before, const Array& results, const Segments& segments) {
  for (const Segment& segment : segments) {
    const size_t together = segment.stride == 1 ? segment.length : 1;
    for (size_t i = 0; i < segment.length; i += together) {
      std::memcpy(before[segment.at(i)], results[segment.at(i)], together * before.type.size);
    }
  }
  return before;
}

std::string difference_in_segments(const Array& actual, const Array& expected,
                                   const Segments& segments, bool is_one_for_each) {
  std::string text = difference(expected.type, actual.bytes, expected.bytes);
  if (text.empty() || actual.size() != expected.size()) return text;
  const auto is_wrong = [&](size_t at) {
    return std::memcmp(actual[at], expected[at], expected.type.size) != 0;
  };
  std::set<size_t> lengths;
  size_t wrong_segments = 0;
  for (size_t s = 0; s < segments.size(); ++s) {
    const Segment& segment = segments[s];
    const Segment results = is_one_for_each ? Segment{s, 1} : segment;
    Lengths wrong;
    for (size_t i = 0; i < results.length; ++i) {
      if (is_wrong(results.at(i))) wrong.push_back(i);
    }
    if (wrong.empty()) continue;
    lengths.insert(segment.length);
    if (wrong_segments++ >= 3) continue;
    text += fill_in("\n  segment $0 (from $1, length $2)", {s, segment.first, segment.length});
    if (is_one_for_each) continue;
    text +=
        fill_in(": $0 wrong, from its element $1 to $2", {wrong.size(), wrong[0], wrong.back()});
  }
  if (wrong_segments == 0) return text + "\n  all in gaps between segments";
  text += fill_in("\n  $0 of $1 segments wrong, of $2 lengths up to $3:",
                  {wrong_segments, segments.size(), lengths.size(), *lengths.rbegin()});
  for (size_t shown = 0; const size_t length : lengths) {
    if (shown++ < 24) text += fill_in(" $0", {length});
  }
  return text;
}

}  // namespace cccl_test
