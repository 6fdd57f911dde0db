// NaN, signed zeros, and sums that give the same bits every time.
#include <cmath>

#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

// Of many magnitudes, so that nearly every addition rounds.
Array inexact_values(cccl_type_enum primitive, size_t n) {
  Random random(n);
  Array array(type(primitive), n);
  for (size_t i = 0; i < n; ++i) {
    const auto numerator = static_cast<double>(random.below(2001)) - 900;
    store(primitive, array[i], numerator / static_cast<double>(1 + random.below(999)));
  }
  return array;
}

// The output of each of several runs, which must all be the same.
Bytes repeated_sum(Target target, Algorithm algorithm, const Array& input, const Setup& setup) {
  const Buffer in(target, input.bytes);
  const Buffer out(target, algorithm == Algorithm::reduce ? input.type.size : input.bytes.size());
  const double zero = 0;
  Call call = call_for(target, algorithm, setup);
  call.in = cccl_make_pointer(in.data(), input.type);
  call.out = cccl_make_pointer(out.data(), input.type);
  call.op = cccl_make_builtin_op(CCCL_PLUS);
  call.init = cccl_make_value(&zero, input.type);
  call.n = input.size();
  const Build build(call);
  build.run(call);
  Bytes first = out.read();
  for (int run = 1; run < 6; ++run) {
    build.run(call);
    CHECK(difference(input.type, out.read(), first) == kNothing);
  }

  Number exact = 0;
  for (size_t i = 0; i < input.size(); ++i) exact += load(input.type.type, input[i]);
  const Number sum = load(input.type.type, &first[first.size() - input.type.size]);
  CHECK(std::abs(sum / exact - 1) < 1e-3);
  return first;
}

void check_special_keys(Target target, cccl_op_kind_t order) {
  for (const cccl_type_enum key : kFloats) {
    check_sort(target, builtin_sort(order, key).with_items(type(CCCL_UINT32)),
               few_sizes(target, type(key).size), {}, {Keys::special});
  }
}

}  // namespace

TARGET_TEST("LESS puts NaN last and ties the zeros", "[float][sort]") {
  check_special_keys(target, CCCL_LESS);
}

TARGET_TEST("GREATER puts NaN last and ties the zeros", "[float][sort]") {
  check_special_keys(target, CCCL_GREATER);
}

TARGET_TEST("Without items zeros and NaNs still keep their bits and their order", "[float][sort]") {
  for (const cccl_type_enum key : kFloats) {
    check_sort(target, builtin_sort(CCCL_LESS, key), few_sizes(target, type(key).size), {},
               {Keys::special});
  }
}

TARGET_TEST("The first zero and then the first NaN win MINIMUM and MAXIMUM", "[float]") {
  size_t turn = 0;
  for (const cccl_type_enum primitive : kFloats) {
    for (const cccl_op_kind_t kind : {CCCL_MINIMUM, CCCL_MAXIMUM}) {
      Fold fold = builtin_fold(kind, primitive);
      fold.generate = [=](cccl_type_info element, size_t n, Random& random) {
        const Array special = special_values(primitive);
        Array array(element, n);
        for (size_t i = 0; i < n; ++i) {
          const Number loser = kind == CCCL_MINIMUM ? 1 : -1;
          store(primitive, array[i], i < 20 ? loser : random.below(2) == 0 ? 0.0 : -0.0);
          if (i > 20'000 && random.below(50) == 0) {
            std::memcpy(array[i], special[random.below(special.size())], element.size);
          }
        }
        return array;
      };
      check_reduce_and_scan(target, turn++, fold, few_sizes(target, type(primitive).size));
    }
  }
}

TARGET_TEST("Float sums give the same bits on every run", "[float]") {
  for (const cccl_type_enum primitive : {CCCL_FLOAT32, CCCL_FLOAT64}) {
    for (const size_t n : {100'003, target == Target::gpu ? 9'000'011 : 1'000'003}) {
      const Array input = inexact_values(primitive, n);
      for (const Algorithm algorithm : {Algorithm::reduce, Algorithm::inclusive_scan}) {
        INFO(run_function(algorithm) << " of " << name_of(input.type) << ", n = " << n);
        repeated_sum(target, algorithm, input, {});
      }
    }
  }
}

GPU_TEST("GPU_TO_GPU sums do not depend on the instructions used", "[float]") {
  for (const size_t n : {1000, 100'003, 9'000'011}) {
    INFO("n = " << n);
    const Array input = inexact_values(CCCL_FLOAT32, n);
    CHECK(repeated_sum(target, Algorithm::reduce, input, {.determinism = CCCL_GPU_TO_GPU}) ==
          repeated_sum(target, Algorithm::reduce, input,
                       {.portable = true, .determinism = CCCL_GPU_TO_GPU}));
  }
}

TARGET_TEST("Every determinism gives the right sum", "[float]") {
  for (const cccl_determinism_t determinism : {CCCL_NOT_GUARANTEED, CCCL_GPU_TO_GPU}) {
    check_fold(target, Algorithm::reduce, builtin_fold(CCCL_PLUS, CCCL_FLOAT32),
               few_sizes(target, 4), {.determinism = determinism});
  }
}
