#include <cccl/c/debug.h>

#include "lifecycle/debug/skipped.hpp"

using namespace cccl_c;

uint32_t cccl_take_skipped_checks() { return debug::take_skipped(); }

const char* cccl_skipped_check_description(cccl_skipped_check_t check) {
  return debug::description_of(check);
}
