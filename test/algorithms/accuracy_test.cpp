// Long float sums. Equal terms are the worst case, since every addition rounds the same way.
#include <cmath>

#include "support/build.hpp"
#include "support/text.hpp"

using namespace cccl_test;

namespace {

constexpr double kTolerance = 1e-5;

// The worst relative error in the sums of n elements, each of `lanes` times one of the terms.
// Iterators stand for the arrays, and the output keeps only a sample.
double worst_error(Target target, Algorithm algorithm, uint64_t n, int lanes,
                   const std::vector<float>& terms) {
  const char* source = keep(fill_in(R"(struct Terms { float lane[$0]; };
    struct Cursor { uint64_t index; float* samples; float term; };
    void step(Cursor* at, const uint64_t* n) { at->index += *n; }
    void repeat(Cursor* at, Terms* x) { for (float& lane : x->lane) lane = at->term; }
    void sample(Cursor* at, const Terms* x) {
      if (at->index % 4099 == 0) at->samples[at->index / 4099] = x->lane[$0 - 1];
    }
    void add(const Terms* a, const Terms* b, Terms* r) {
      for (int i = 0; i < $0; ++i) r->lane[i] = a->lane[i] + b->lane[i];
    })",
                                    {lanes}));
  constexpr uint64_t kStride = 4099;
  const bool reduces = algorithm == Algorithm::reduce;
  const Buffer samples(target, sizeof(float) * (reduces ? 1 : (n - 1) / kStride + 1));
  struct {
    uint64_t index;
    void* samples;
    float term;
  } cursor{0, samples.data(), 0};
  const cccl_type_info type =
      lanes == 1 ? cccl_make_type(CCCL_FLOAT32) : cccl_make_struct_type(sizeof(float) * lanes, 4);
  const auto iterator = [&](const char* access) {
    return cccl_make_iterator(cccl_make_source_op("step", source),
                              cccl_make_source_op(access, source), type, &cursor, sizeof cursor, 8);
  };
  const std::vector<float> zero(lanes);
  Call call(target, algorithm);
  call.in = iterator("repeat");
  call.out = iterator("sample");
  call.op = lanes == 1 ? cccl_make_builtin_op(CCCL_PLUS) : cccl_make_source_op("add", source);
  call.init = cccl_make_value(zero.data(), type);
  call.n = n;
  const Buffer offsets(target, bytes_of(std::vector<uint64_t>{0, n}));
  if (has_offsets(algorithm)) {
    call.starts = cccl_make_pointer(offsets.data(), cccl_make_type(CCCL_UINT64));
    call.ends = cccl_make_pointer(offsets.data() + sizeof n, cccl_make_type(CCCL_UINT64));
    call.count = 1;
  }
  const Build build(call);

  double worst = 0;
  for (const float term : terms) {
    cursor.term = term;
    build.run(call);
    uint64_t count = reduces ? n : is_exclusive(algorithm) ? 0 : 1;
    for (const float sum : samples.read_as<float>()) {
      const double exact = double{term} * static_cast<double>(count);
      if (std::isnan(sum)) return sum;
      worst = std::max(worst, std::abs(sum - exact) / std::max<double>(exact, term));
      count += kStride;
    }
  }
  return worst;
}

// Which term rounds worst depends on the tiles' lengths, so the GPU, where a run is quick, gets
// many.
std::vector<float> terms_for(Target target) {
  std::vector<float> terms{0.1F};
  for (int i = 1; target == Target::gpu && i < 128; ++i) {
    terms.push_back(1 + static_cast<float>(i) / 131);
  }
  return terms;
}

}  // namespace

TARGET_TEST("Large sums of floats stay accurate", "[float]") {
  const auto widths =
      target == Target::gpu ? std::vector{1, 2, 3, 8, 14, 17, 34, 72} : std::vector{1, 2, 9};
  for (const Algorithm algorithm :
       {Algorithm::reduce, Algorithm::inclusive_scan, Algorithm::exclusive_scan}) {
    for (const int lanes : widths) {
      CAPTURE(run_function(algorithm), lanes);
      CHECK(worst_error(target, algorithm, (uint64_t{1} << 28) / lanes, lanes, terms_for(target)) <
            kTolerance);
    }
  }
}

// Just short of a multiple of 2^16, a cut into equal pieces leaves the most over.
TARGET_TEST("A long segment of wide structs is scanned accurately at any length",
            "[float][sscan]") {
  for (const uint64_t n : {129 << 16, (129 << 16) - 1}) {
    CAPTURE(n);
    CHECK(worst_error(target, Algorithm::segmented_inclusive_scan, n, 9, terms_for(target)) <
          2 * kTolerance);
  }
}
