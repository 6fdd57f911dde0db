/* What python_calls.py times a plan against: the same run on int32, repeated from C. Each function
 * builds on its first call for a target, and keeps that build. */
#include <cccl/c/cccl.h>

#define TARGET(on_gpu) (on_gpu) ? CCCL_CC_CURRENT : CCCL_CC_HOST, 0, NULL, NULL, NULL, NULL

static cccl_iterator_t ints(void* data) {
  return cccl_make_pointer(data, cccl_make_type(CCCL_INT32));
}

cccl_status_t repeat_reduce(int on_gpu, void* x, void* result, void* storage, size_t bytes, int n,
                            int calls) {
  static cccl_device_reduce_build_result_t builds[2];
  static const int32_t zero = 0;
  const cccl_iterator_t in = ints(x), out = ints(result);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_PLUS);
  const cccl_value_t init = cccl_make_value(&zero, in.value_type);
  cccl_status_t status = CCCL_SUCCESS;
  if (builds[on_gpu].cc == 0) {
    status = cccl_device_reduce_build(&builds[on_gpu], in, out, op, init, CCCL_RUN_TO_RUN,
                                      TARGET(on_gpu));
  }
  while (status == CCCL_SUCCESS && calls-- > 0) {
    status = cccl_device_reduce(builds[on_gpu], storage, &bytes, in, out, n, op, init, NULL);
  }
  return status;
}

cccl_status_t repeat_inclusive_scan(int on_gpu, void* x, void* result, void* storage, size_t bytes,
                                    int n, int calls) {
  static cccl_device_scan_build_result_t builds[2];
  const cccl_iterator_t in = ints(x), out = ints(result);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_PLUS);
  cccl_status_t status = CCCL_SUCCESS;
  if (builds[on_gpu].cc == 0) {
    status = cccl_device_scan_build(&builds[on_gpu], in, out, op, in.value_type, true, CCCL_NO_INIT,
                                    TARGET(on_gpu));
  }
  while (status == CCCL_SUCCESS && calls-- > 0) {
    status =
        cccl_device_inclusive_scan_no_init(builds[on_gpu], storage, &bytes, in, out, n, op, NULL);
  }
  return status;
}

cccl_status_t repeat_merge_sort(int on_gpu, void* x, void* result, void* storage, size_t bytes,
                                int n, int calls) {
  static cccl_device_merge_sort_build_result_t builds[2];
  const cccl_iterator_t in = ints(x), out = ints(result), none = ints(NULL);
  const cccl_op_t op = cccl_make_builtin_op(CCCL_LESS);
  cccl_status_t status = CCCL_SUCCESS;
  if (builds[on_gpu].cc == 0) {
    status = cccl_device_merge_sort_build(&builds[on_gpu], in, none, out, none, op, TARGET(on_gpu));
  }
  while (status == CCCL_SUCCESS && calls-- > 0) {
    status =
        cccl_device_merge_sort(builds[on_gpu], storage, &bytes, in, none, out, none, n, op, NULL);
  }
  return status;
}
