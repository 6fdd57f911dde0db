#include "error/cancel.hpp"

#include <utility>

cccl_cancel_callback_t cccl_set_cancel_callback(cccl_cancel_callback_t callback) {
  return std::exchange(cccl_c::cancel_callback(), callback);
}
