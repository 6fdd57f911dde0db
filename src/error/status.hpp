// The one table of our statuses, and those that callers register. A switch in status.cpp makes the
// compiler check the table against the enum.
#pragma once

#include <cccl/c/error.h>

// clang-format off
#define CCCL_C_FAILURES(X) \
  X(CCCL_ERROR_INVALID_ARGUMENT, "an argument is null, out of range, misplaced or contradictory") \
  X(CCCL_ERROR_TYPE_MISMATCH, "types or operator do not fit each other or the build") \
  X(CCCL_ERROR_INVALID_BUILD, "the build is zeroed, cleaned up, or not yet linked or loaded") \
  X(CCCL_ERROR_INSUFFICIENT_STORAGE, "the temporary storage is too small") \
  X(CCCL_ERROR_UNSUPPORTED, "the request is past a limit or not offered on this target") \
  X(CCCL_ERROR_COMPILATION, "the caller's source does not compile, or always throws") \
  X(CCCL_ERROR_LINK, "a function is missing, duplicated or has the wrong signature") \
  X(CCCL_ERROR_OPERATOR_FAILED, "the caller's code threw, asserted or is not a valid ordering") \
  X(CCCL_ERROR_OUT_OF_HOST_MEMORY, "host memory ran out") \
  X(CCCL_ERROR_OUT_OF_DEVICE_MEMORY, "device memory ran out") \
  X(CCCL_ERROR_NO_DEVICE, "there is no usable driver or GPU in this process") \
  X(CCCL_ERROR_TOOLCHAIN, "a compiler is missing or its version does not fit") \
  X(CCCL_ERROR_CUDA, "a CUDA call failed, and the context is still usable") \
  X(CCCL_ERROR_CONTEXT_LOST, "a GPU fault ended the CUDA context, so the process must restart") \
  X(CCCL_ERROR_INVALID_DATA, "the serialized build is damaged or foreign") \
  X(CCCL_ERROR_INTERNAL, "a bug in cccl_c, or an unknown exception") \
  X(CCCL_ERROR_CANCELLED, "the caller's callback ended the build or the run early")
// clang-format on

namespace cccl_c {

inline constexpr size_t kMaxStatusNameBytes = 64;

const char* status_name(cccl_status_t status) noexcept;
const char* status_description(cccl_status_t status) noexcept;

void register_status(int value, const char* name, const char* description);

}  // namespace cccl_c
