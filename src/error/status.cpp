#include "error/status.hpp"

namespace cccl_c {

const char* status_name(cccl_status_t status) noexcept {
  switch (status) {
    case CCCL_SUCCESS: return "CCCL_SUCCESS";
#define CCCL_C_CASE(name, description) \
  case name: return #name;
      CCCL_C_FAILURES(CCCL_C_CASE)
#undef CCCL_C_CASE
  }
  return "CCCL_UNKNOWN_STATUS";
}

const char* status_description(cccl_status_t status) noexcept {
  switch (status) {
    case CCCL_SUCCESS: return "no error";
#define CCCL_C_CASE(name, description) \
  case name: return description;
      CCCL_C_FAILURES(CCCL_C_CASE)
#undef CCCL_C_CASE
  }
  return "not a status that this release of cccl_c knows";
}

}  // namespace cccl_c
