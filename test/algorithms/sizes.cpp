#include "algorithms/sizes.hpp"

#include <algorithm>

#include "support/array.hpp"

namespace cccl_test {
namespace {

constexpr size_t kMega = size_t{1} << 20;

size_t largest_ordinary(Target target, size_t element_bytes) {
  return target == Target::gpu ? std::min(kMega + 70'001, 16 * kMega / element_bytes)
                               : std::min<size_t>(300'007, 4 * kMega / element_bytes);
}

void add_around(Sizes& sizes, size_t n) { sizes.insert(sizes.end(), {n - 1, n, n + 1}); }

// A merge tile may be a warp short of threads times items.
void add_tile(Sizes& sizes, size_t tile) {
  add_around(sizes, tile);
  add_around(sizes, tile - 32);
}

// Each order of magnitude is as likely as the others.
void add_random(Sizes& sizes, int count, size_t largest, uint64_t seed) {
  Random random(seed);
  for (int i = 0; i < count; ++i) {
    const size_t limit = std::max<size_t>(largest >> random.below(11), 2);
    sizes.push_back(limit / 2 + random.below(limit / 2));
  }
}

Sizes tidy(Sizes sizes, size_t largest) {
  std::erase_if(sizes, [&](size_t n) { return n > largest; });
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

}  // namespace

Sizes few_sizes(Target target, size_t element_bytes) {
  const size_t largest = largest_ordinary(target, element_bytes);
  Sizes sizes{0, 1, 2, 3, 31, 32, 33, 257, 1024, 4097, largest / 16, largest};
  add_random(sizes, 7, largest / 2, element_bytes);
  return tidy(sizes, largest);
}

Sizes many_sizes(Target target, size_t element_bytes) {
  const size_t largest = largest_ordinary(target, element_bytes);
  Sizes sizes = few_sizes(target, element_bytes);
  for (size_t n = 0; n <= 70; ++n) sizes.push_back(n);
  for (size_t k = 1; k <= 8; ++k) add_tile(sizes, 128 * k);
  for (size_t n = 2048; n <= 65536; n *= 2) add_around(sizes, n);
  add_random(sizes, 20, largest / 2, element_bytes + 1);
  return tidy(sizes, largest);
}

Sizes tile_edges(Target target, size_t element_bytes) {
  Sizes sizes = many_sizes(target, element_bytes);
  const size_t largest_tile = target == Target::gpu ? kMega / 4 / element_bytes : 4096;
  for (const size_t threads : {128, 256, 384, 512}) {
    for (size_t items = 1; items <= 240 && threads * items <= largest_tile; ++items) {
      // Past this, tiles are made of whole 16-byte vectors.
      if (items <= 48 || items * element_bytes % 16 == 0) add_tile(sizes, threads * items);
    }
  }
  return tidy(sizes, largest_ordinary(target, element_bytes));
}

Sizes large_sizes(Target target, size_t largest) {
  if (target == Target::cpu) return {kMega + 1, std::min<size_t>(largest, 2'500'009)};
  Sizes sizes{3 * kMega - 1, 5'000'011, largest};
  for (size_t n = kMega / 8; n <= 8 * kMega; n *= 2) sizes.insert(sizes.end(), {n, n + 1});
  add_random(sizes, 8, largest, largest);
  return tidy(sizes, largest);
}

}  // namespace cccl_test
