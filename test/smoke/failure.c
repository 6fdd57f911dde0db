/* Strict C99 with no CUDA header, run with the driver hidden. */
#include <cccl/c/cccl.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void check(bool holds, const char* condition) {
  if (holds) return;
  printf("failed: %s\nlast error: %s\n", condition, cccl_get_error());
  ++failures;
}

#define CHECK(condition) check(condition, #condition)

int main(void) {
  const int32_t numbers[] = {3, 1, 4};
  int32_t sum = -1;
  CHECK(strcmp(cccl_get_error(), "") == 0);

  CHECK(cccl_reduce(NULL, &sum, 3, CCCL_INT32, CCCL_PLUS, NULL, NULL) ==
        CCCL_ERROR_INVALID_ARGUMENT);
  CHECK(sum == -1);
  CHECK(cccl_reduce(numbers, &sum, 3, CCCL_INT32, CCCL_PLUS, NULL, NULL) == CCCL_SUCCESS);
  CHECK(sum == 8);
  CHECK(strstr(cccl_get_error(), "cccl_reduce: ") && strstr(cccl_get_error(), "NULL"));

  cccl_error_t* error = cccl_error_take();
  CHECK(strcmp(cccl_error_argument(error), "in") == 0);
  CHECK(cccl_get_status() == CCCL_SUCCESS);
  cccl_error_free(error);

  const cccl_type_info type = cccl_make_type(CCCL_INT32);
  const cccl_iterator_t data = cccl_make_pointer(NULL, type);
  cccl_device_scan_build_result_t build;
  CHECK(cccl_device_scan_build(&build, data, data, cccl_make_builtin_op(CCCL_PLUS), type, true,
                               CCCL_NO_INIT, CCCL_CC_CURRENT, 0, NULL, NULL, NULL,
                               NULL) == CCCL_ERROR_NO_DEVICE);
  CHECK(strstr(cccl_get_error(), "/absent/libcuda.so.1") && strstr(cccl_get_error(), "hint: "));
  CHECK(cccl_device_scan_cleanup(&build) == CCCL_SUCCESS);
  return failures != 0;
}
