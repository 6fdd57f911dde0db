// Calls from a thread that flushes subnormal numbers to zero, or traps on NaN and overflow.
#ifdef __x86_64__
#include <pmmintrin.h>

#include <bit>
#include <cfenv>
#include <cmath>

#include "host/workload.hpp"
#include "support/process.hpp"

using namespace cccl_test;

TEST_CASE("subnormal numbers count although the caller flushes them, as it still does after",
          "[host]") {
  in_child("many", kManyThreads, [] {
    constexpr unsigned kFlush = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
    _mm_setcsr(_mm_getcsr() | kFlush);
    for (const size_t n : {size_t{3}, kLarge}) {
      CAPTURE(n);
      // Subnormal numbers add and compare as their bits do.
      std::vector<float> in(n, std::bit_cast<float>(1));
      in[n / 2] = std::bit_cast<float>(9);
      const std::vector<float> sums = float_sums(in);
      CHECK(std::bit_cast<uint32_t>(sums[n - 1]) == n + 8);
      CHECK(std::bit_cast<uint32_t>(sums[n]) == n + 8);
      float largest = 0;
      must(cccl_reduce(in.data(), &largest, n, CCCL_FLOAT32, CCCL_MAXIMUM, nullptr, nullptr));
      CHECK(std::bit_cast<uint32_t>(largest) == 9);
      CHECK((_mm_getcsr() & kFlush) == kFlush);
    }
    CHECK(cccl_reduce(nullptr, nullptr, 1, CCCL_FLOAT32, CCCL_PLUS, nullptr, nullptr) ==
          CCCL_ERROR_INVALID_ARGUMENT);
    CHECK((_mm_getcsr() & kFlush) == kFlush);
  });
}

TEST_CASE("NaN and overflow do not set off the caller's traps, which are still on after",
          "[host]") {
  in_child("many", kManyThreads, [] {
    constexpr int kTraps = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;
    for (const size_t n : {size_t{3}, kLarge}) {
      CAPTURE(n);
      std::vector<float> in(n, 2e38F);
      in.back() = NAN;
      const std::array bounds{-3e38F, 3e38F};
      std::array<int64_t, 2> counts{};
      std::feclearexcept(FE_ALL_EXCEPT);
      feenableexcept(kTraps);
      const std::vector<float> sums = float_sums(in);
      must(cccl_histogram(in.data(), n, CCCL_FLOAT32, counts.data(), 2, bounds.data(), &bounds[1],
                          CCCL_FLOAT32, nullptr));
      must(cccl_merge_sort(in.data(), CCCL_FLOAT32, nullptr, 0, n, CCCL_LESS, nullptr));
      CHECK(cccl_histogram(in.data(), n, CCCL_FLOAT32, counts.data(), 2, &in.back(), &bounds[1],
                           CCCL_FLOAT32, nullptr) == CCCL_ERROR_INVALID_ARGUMENT);
      CHECK(std::fetestexcept(kTraps) == 0);
      CHECK(fedisableexcept(kTraps) == kTraps);
      CHECK(std::isinf(sums[1]));
      CHECK(std::isnan(sums[n]));
      CHECK(counts == std::array<int64_t, 2>{0, std::ssize(in) - 1});
    }
  });
}
#endif
