/* What python_calls.py times a plan against: the same runs on int32, repeated from C. */
#include <cccl/c/cccl.h>

#define TARGET on_gpu ? CCCL_CC_CURRENT : CCCL_CC_HOST, 0, NULL, NULL, NULL, NULL
#define STORAGE storage, &bytes
#define INTS(i) cccl_make_pointer(arrays[i], cccl_make_type(CCCL_INT32))
#define COUNT(i) cccl_make_pointer(arrays[i], cccl_make_type(CCCL_INT64))

/* `arrays` are the inputs, the outputs, then any count. It runs once for each of `lengths`. */
#define REPEAT(name)                                                                        \
  cccl_status_t repeat_##name(int on_gpu, void* const* arrays, void* storage, size_t bytes, \
                              const int* lengths, int calls)

/* Builds on the first call for a target, and keeps that build. */
#define BUILD_AND_RUN(family, make, run)                          \
  static cccl_device_##family##_build_result_t builds[2];         \
  cccl_device_##family##_build_result_t* build = &builds[on_gpu]; \
  cccl_status_t status = build->cc == 0 ? (make) : CCCL_SUCCESS;  \
  (void)storage, (void)bytes;                                     \
  for (int i = 0; status == CCCL_SUCCESS && i < calls; ++i) {     \
    const int n = lengths[i];                                     \
    status = (run);                                               \
  }                                                               \
  return status

REPEAT(reduce) {
  const int32_t zero = 0;
  const cccl_iterator_t in = INTS(0), out = INTS(1);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_PLUS);
  const cccl_value_t init = cccl_make_value(&zero, in.value_type);
  BUILD_AND_RUN(reduce, cccl_device_reduce_build(build, in, out, op, init, CCCL_RUN_TO_RUN, TARGET),
                cccl_device_reduce(*build, STORAGE, in, out, n, op, init, NULL));
}

REPEAT(inclusive_scan) {
  const cccl_iterator_t in = INTS(0), out = INTS(1);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_PLUS);
  BUILD_AND_RUN(
      scan, cccl_device_scan_build(build, in, out, op, in.value_type, true, CCCL_NO_INIT, TARGET),
      cccl_device_inclusive_scan_no_init(*build, STORAGE, in, out, n, op, NULL));
}

REPEAT(merge_sort) {
  const cccl_iterator_t in = INTS(0), out = INTS(1), none = cccl_make_pointer(NULL, in.value_type);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_LESS);
  BUILD_AND_RUN(merge_sort, cccl_device_merge_sort_build(build, in, none, out, none, op, TARGET),
                cccl_device_merge_sort(*build, STORAGE, in, none, out, none, n, op, NULL));
}

REPEAT(unary_transform) {
  const cccl_iterator_t in = INTS(0), out = INTS(1);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_NEGATE);
  BUILD_AND_RUN(transform, cccl_device_unary_transform_build(build, in, out, op, TARGET),
                cccl_device_unary_transform(*build, in, out, n, op, NULL));
}

REPEAT(binary_transform) {
  const cccl_iterator_t x = INTS(0), y = INTS(1), out = INTS(2);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_PLUS);
  BUILD_AND_RUN(transform, cccl_device_binary_transform_build(build, x, y, out, op, TARGET),
                cccl_device_binary_transform(*build, x, y, out, n, op, NULL));
}

REPEAT(select) {
  const cccl_iterator_t in = INTS(0), flags = INTS(1), out = INTS(2), count = COUNT(3);
  BUILD_AND_RUN(select, cccl_device_select_flagged_build(build, in, flags, out, count, TARGET),
                cccl_device_select_flagged(*build, STORAGE, in, flags, out, count, n, NULL));
}

REPEAT(reduce_by_key) {
  const cccl_iterator_t keys = INTS(0), values = INTS(1), firsts = INTS(2), sums = INTS(3);
  const cccl_iterator_t count = COUNT(4);
  const cccl_op_t equal = cccl_make_builtin_op(CCCL_EQUAL_TO), op = cccl_make_builtin_op(CCCL_PLUS);
  BUILD_AND_RUN(
      reduce_by_key,
      cccl_device_reduce_by_key_build(build, keys, values, firsts, sums, count, equal, op, TARGET),
      cccl_device_reduce_by_key(*build, STORAGE, keys, values, firsts, sums, count, equal, op, n,
                                NULL));
}
