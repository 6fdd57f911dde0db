// Inputs convert to the accumulator, and results to a pointer output's type.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

TARGET_TEST("Folds convert to the accumulator and to the output", "[conversion]") {
  struct Row {
    cccl_op_kind_t kind;
    cccl_type_enum in, accumulator, out;
  };
  const Row rows[] = {
      {CCCL_PLUS, CCCL_INT32, CCCL_INT32, CCCL_FLOAT64},
      {CCCL_PLUS, CCCL_INT8, CCCL_INT64, CCCL_INT64},
      {CCCL_PLUS, CCCL_UINT8, CCCL_UINT32, CCCL_UINT16},
      {CCCL_PLUS, CCCL_INT64, CCCL_INT8, CCCL_INT32},
      {CCCL_PLUS, CCCL_FLOAT16, CCCL_FLOAT32, CCCL_BFLOAT16},
      {CCCL_PLUS, CCCL_FLOAT32, CCCL_FLOAT64, CCCL_INT8},
      {CCCL_MAXIMUM, CCCL_UINT64, CCCL_FLOAT32, CCCL_FLOAT64},
      {CCCL_MINIMUM, CCCL_FLOAT64, CCCL_INT16, CCCL_FLOAT16},
      {CCCL_LOGICAL_OR, CCCL_FLOAT32, CCCL_BOOLEAN, CCCL_INT32},
  };
  size_t turn = 0;
  for (const Row& row : rows) {
    Fold fold = builtin_fold(row.kind, row.accumulator);
    fold.in = type(row.in);
    fold.out = type(row.out);
    check_reduce_and_scan(target, turn++, fold, few_sizes(target, 8));
  }
}

TARGET_TEST("A custom operator sees converted inputs", "[conversion]") {
  Fold fold = builtin_fold(CCCL_PLUS, CCCL_INT64);
  fold.in = type(CCCL_INT16);
  fold.out = type(CCCL_FLOAT64);
  fold.op = cccl_make_source_op("add", R"(
    extern "C" __device__ void add(const uint64_t* a, const uint64_t* b, uint64_t* sum) {
      *sum = *a + *b;
    })");
  check_reduce_and_scan(target, 2, fold, few_sizes(target, 8), {.in = Access::iterator});
}

// A sort converts each element on its own, so this is where every value is seen.
TARGET_TEST("Sorts convert keys and items to the output", "[conversion][sort]") {
  const size_t count = kPrimitives.size();
  for (size_t i = 0; i < count; ++i) {
    Sort sort = builtin_sort(CCCL_LESS, kPrimitives[i]);
    sort.out_key = type(kPrimitives[(i + 5) % count]);
    sort.item = type(kPrimitives[(i + 3) % count]);
    sort.out_item = type(kPrimitives[(i + 4) % count]);
    const bool large = target == Target::gpu && i % 4 == 0;
    check_sort(target, sort, {1, 50, 5003, large ? size_t{1'100'003} : 70'001}, {},
               {Keys::random, Keys::special});
  }
}
