// Calls from a thread that does not round to the nearest number.
#include <cfenv>

#include "host/workload.hpp"

using namespace cccl_test;

TEST_CASE("the widest and narrowest bins are right in every rounding mode", "[host]") {
  struct Case {
    std::array<float, 4> samples;
    float lower;
    float upper;
  };
  const auto [samples, lower, upper] =
      GENERATE(Case{{-3e38F, -1e38F, 1e38F, 3e38F}, -3.2e38F, 3.2e38F},
               Case{{0x1p-131F, 0x3p-131F, 0x5p-131F, 0x7p-131F}, 0, 0x1p-128F});
  const int mode = GENERATE(FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO);
  const int bins = GENERATE(4, 12);
  CAPTURE(upper, mode, bins);
  std::vector<int64_t> counts(bins);
  std::fesetround(mode);
  const cccl_status_t status =
      cccl_histogram(samples.data(), samples.size(), CCCL_FLOAT32, counts.data(), bins, &lower,
                     &upper, CCCL_FLOAT32, nullptr);
  std::fesetround(FE_TONEAREST);
  must(status);
  std::vector<int64_t> expected(bins);
  for (const double sample : samples) {
    ++expected.at(static_cast<size_t>((sample - lower) / (double{upper} - lower) * bins));
  }
  CHECK(counts == expected);
}
