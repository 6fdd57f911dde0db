// Error objects that need no memory, and hold only a status.
#pragma once

#include "error/object.hpp"

namespace cccl_c {

// How many statuses other than ours can be held in spares at one time.
inline constexpr size_t kMaxSpareStatuses = 1024;

// Never null. Past the limit, its status is CCCL_ERROR_OUT_OF_HOST_MEMORY.
ErrorObject spare_error(cccl_status_t status) noexcept;

}  // namespace cccl_c
