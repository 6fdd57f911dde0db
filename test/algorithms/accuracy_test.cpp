// Long float sums. Equal terms are the worst case, since every addition rounds the same way.
#include <cmath>

#include "support/build.hpp"
#include "support/text.hpp"

using namespace cccl_test;

namespace {

constexpr double kTolerance = 1e-5;

// The worst relative error in the sums of n elements, each of `lanes` tenths. Iterators stand for
// the arrays, and the output keeps only a sample.
double worst_error(Target target, Algorithm algorithm, uint64_t n, int lanes) {
  const char* source = keep(fill_in(R"(struct Tenths { float lane[$0]; };
    struct Cursor { uint64_t index; float* samples; };
    void step(Cursor* at, const uint64_t* n) { at->index += *n; }
    void tenths(Cursor*, Tenths* x) { for (float& lane : x->lane) lane = 0.1f; }
    void sample(Cursor* at, const Tenths* x) {
      if (at->index % 4099 == 0) at->samples[at->index / 4099] = x->lane[$0 - 1];
    }
    void add(const Tenths* a, const Tenths* b, Tenths* r) {
      for (int i = 0; i < $0; ++i) r->lane[i] = a->lane[i] + b->lane[i];
    })",
                                    {lanes}));
  constexpr uint64_t kStride = 4099;
  const bool reduces = algorithm == Algorithm::reduce;
  const Buffer samples(target, sizeof(float) * (reduces ? 1 : (n - 1) / kStride + 1));
  const struct {
    uint64_t index;
    void* samples;
  } cursor{0, samples.data()};
  const cccl_type_info type =
      lanes == 1 ? cccl_make_type(CCCL_FLOAT32) : cccl_make_struct_type(sizeof(float) * lanes, 4);
  const auto iterator = [&](const char* access) {
    return cccl_make_iterator(cccl_make_source_op("step", source),
                              cccl_make_source_op(access, source), type, &cursor, sizeof cursor, 8);
  };
  const std::vector<float> zero(lanes);
  Call call(target, algorithm);
  call.in = iterator("tenths");
  call.out = iterator("sample");
  call.op = lanes == 1 ? cccl_make_builtin_op(CCCL_PLUS) : cccl_make_source_op("add", source);
  call.init = cccl_make_value(zero.data(), type);
  call.n = n;
  Build(call).run(call);

  double worst = 0;
  uint64_t terms = reduces ? n : is_exclusive(algorithm) ? 0 : 1;
  for (const float sum : samples.read_as<float>()) {
    const double exact = double{0.1F} * static_cast<double>(terms);
    worst = std::max(worst, std::abs(sum - exact) / std::max(exact, 0.1));
    terms += kStride;
  }
  return worst;
}

}  // namespace

TARGET_TEST("Large sums of floats stay accurate", "[float]") {
  for (const Algorithm algorithm :
       {Algorithm::reduce, Algorithm::inclusive_scan, Algorithm::exclusive_scan}) {
    for (const int lanes : {1, 2, target == Target::gpu ? 17 : 9}) {
      CAPTURE(run_function(algorithm), lanes);
      CHECK(worst_error(target, algorithm, (uint64_t{1} << 28) / lanes, lanes) < kTolerance);
    }
  }
}
