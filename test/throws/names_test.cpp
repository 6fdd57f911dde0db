// The standard names that need no include.
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr const char* kStandard = R"(
  const int nine = *b >= 0 ? 9 : 0;
  int low = 1, high = 2, exponent = 0;
  std::swap(low, high);
  if (*b < 0) std::printf("%d\n", *b), printf("negative\n");
  static_assert(sizeof sqrt(nine) == 8 && sizeof fmax(1.0f, 2.0) == 8 && sizeof sqrt(1.0f) == 4);
  assert(sqrt(nine) == 3 && std::floor(nine) == 9 && !std::isnan(nine) && isfinite(nine));
  assert(std::max<double>(1, sqrt(nine)) == 3 && std::clamp(nine, 0, 4) == 4 && low == 2);
  const auto above = [](int x, int y) { return x > y; };
  assert(std::max({1, nine, 3}) == 9 && std::min({4, 2, nine}) == 2 && std::max({nine}) == 9);
  assert(std::max(1, nine, above) == 1 && std::min({1, nine, 3}, above) == 9);
  assert(std::clamp(nine, 4, 0, above) == 4 && *std::bad_cast().what() == 's');
  assert(std::round(pow(nine, 2)) == 81 && fmod(nine, 4) == 1 && std::fma(nine, 2, 1.0f) == 19);
  assert(ldexp(nine, 1) == 18 && frexp(nine, &exponent) == 0.5625 && exponent == 4);
  assert(std::sqrtf(nine) == 3 && std::isnormal(nine) && !isnormal(1e-40f) && M_PI_4 * 4 == M_PI);
  assert(strlen("nine") == 4 && std::strcmp("a", "b") < 0 && memcmp(b, b, 4) == 0);)";

constexpr const char* kComplex = R"(
  const std::complex<double> z(*b >= 0 ? 3 : 0, 4);
  const auto is_z = [&](auto x) { return std::abs(x - z) < 1e-9; };
  assert(std::abs(std::abs(z) - 5) < 1e-9 && std::abs(-2) == 2 && std::sqrt(9.0f) == 3);
  assert(is_z(std::exp(std::log(z))) && is_z(std::pow(std::sqrt(z), 2)));
  assert(is_z(std::pow(10.0, std::log10(z))) && is_z(std::sin(std::asin(z))));
  using namespace std;
  assert(is_z(pow(sqrt(z), 2.0)) && is_z(tanh(atanh(z))) && abs(z) > 4);)";

// A caller's own definitions of such names, as source for NVRTC may have them.
constexpr const char* kOwn = R"(
  template <class T> T cbrt(T x) { return x + 1; }
  int pow(int x, int) { return x + 2; }
  size_t strlen(int x) { return x + 3; }
)";

}  // namespace

TARGET_TEST("Standard names mean the same on both targets", "[names]") {
  Sample sample(target, Algorithm::reduce);
  sample.call.op = sample_op(Algorithm::reduce, kStandard);
  CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
}

TARGET_TEST("The functions of complex numbers are in namespace std", "[names]") {
  Sample sample(target, Algorithm::reduce);
  sample.call.op = make_op(Code::source, "add",
                           "#include <complex>\n" + sample_source(Algorithm::reduce, kComplex));
  CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
}

TARGET_TEST("A caller's own namespace std keeps its names", "[names]") {
  Sample sample(target, Algorithm::reduce);
  sample.call.op =
      make_op(Code::source, "add",
              "namespace std { template <class T> T max(T a, T b) { return a < b ? b : a; } }\n" +
                  sample_source(Algorithm::reduce, "assert(std::max(*b, 0) == *b);"));
  CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
}

TARGET_TEST("An exception from a standard function is named", "[names]") {
  Sample sample(target, Algorithm::reduce);
  sample.call.op = make_op(
      Code::source, "add",
      "#include <array>\n" + sample_source(Algorithm::reduce, "std::array<int, 1>{}.at(*b < 0);"));
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  sample.set(1, -1);
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             Fails(CCCL_ERROR_OPERATOR_FAILED)
                 .saying({target == Target::gpu ? ": std::out_of_range" : "array::at"}));
}

TEST_CASE("Standard names compile for a GPU, beside libcu++ and the caller's own", "[names]") {
  const std::string own = sample_source(
      Algorithm::reduce,
      "static_assert(sizeof cbrt(8) == 4 && sizeof pow(1, 2) == 4 && sizeof fmax(1.0f, 2) == 4);"
      "constexpr float M_LOG2E = 1.5f; if (strlen(1) * M_LOG2E != 6) return;");
  const std::string standard = sample_source(Algorithm::reduce, kStandard);
  const std::string includes =
      "#include <algorithm>\n#include <complex>\n#include <utility>\n#include <cuda/std/cmath>\n";
  const std::string complex = includes + sample_source(Algorithm::reduce, kComplex);
  for (const std::string& source : {standard, kOwn + own, includes + standard, complex}) {
    Sample sample(Target::cpu, Algorithm::reduce);
    sample.call.cc_major = 9;
    sample.call.op = make_op(Code::source, "add", source);
    Build build(Algorithm::reduce);
    CHECK(attempt([&] { return try_compile(&build.result, sample.call); }).text() == kNothing);
  }
}
