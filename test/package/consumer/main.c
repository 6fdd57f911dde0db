/* Compiles an operator for the CPU, which needs the sources embedded in the library, and runs it.
 */
#include <cccl/c/cccl.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cccl_status_t status) {
  if (status == CCCL_SUCCESS) return;
  fprintf(stderr, "%s\n", cccl_get_error());
  exit(1);
}

/* Fast math would lose the NaN, or flush subnormal numbers in the whole process. */
static int has_exact_math(void) {
  const double numbers[] = {3, NAN, 1, 2, NAN, 0.5};
  volatile double smallest = DBL_MIN;
  double largest = 0;
  check(cccl_reduce(numbers, &largest, 6, CCCL_FLOAT64, CCCL_MAXIMUM, NULL, NULL));
  return isnan(largest) && smallest / 2 != 0;
}

/* The vectorised sort, which GCC 12 miscompiles if char is unsigned. */
static int sorts_doubles(void) {
  enum { kCount = 70 };
  double numbers[kCount];
  for (int i = 0; i < kCount; ++i) numbers[i] = i * 3 % kCount - 20;
  check(cccl_merge_sort(numbers, CCCL_FLOAT64, NULL, 0, kCount, CCCL_LESS, NULL));
  for (int i = 0; i < kCount; ++i) {
    if (numbers[i] != i - 20) return 0;
  }
  return 1;
}

int main(void) {
  const int numbers[] = {12, 18, 30};
  const int zero = 0;
  int result = 0;
  const cccl_type_info type = cccl_make_type(CCCL_INT32);
  const cccl_iterator_t in = cccl_make_pointer(numbers, type);
  const cccl_iterator_t out = cccl_make_pointer(&result, type);
  const cccl_value_t init = cccl_make_value(&zero, type);
  const cccl_op_t op = cccl_make_source_op(
      "gcd",
      "int euclid(int a, int b) { return b ? euclid(b, a % b) : a; }\n"
      "extern \"C\" __device__ void gcd(int* a, int* b, int* r) { *r = euclid(*a, *b); }\n");

  cccl_device_reduce_build_result_t build;
  check(cccl_device_reduce_build(&build, in, out, op, init, CCCL_RUN_TO_RUN, CCCL_CC_HOST, 0, NULL,
                                 NULL, NULL, NULL));
  size_t bytes = 0;
  check(cccl_device_reduce(build, NULL, &bytes, in, out, 3, op, init, NULL));
  void* storage = malloc(bytes);
  check(cccl_device_reduce(build, storage, &bytes, in, out, 3, op, init, NULL));
  free(storage);
  check(cccl_device_reduce_cleanup(&build));
  printf("cccl_c %s: gcd %d\n", cccl_version_string(), result);
  return has_exact_math() && sorts_doubles() ? 0 : 1;
}
