#include "error/cancel.hpp"

namespace cccl_c {

cccl_cancel_callback_t& cancel_callback() noexcept {
  thread_local constinit cccl_cancel_callback_t callback{};
  return callback;
}

}  // namespace cccl_c
