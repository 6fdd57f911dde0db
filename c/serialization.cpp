#include <cccl/c/serialization_diagnostics.h>

#include "algorithms/catalog.hpp"
#include "buffers.hpp"
#include "error/slot.hpp"

using namespace cccl_c;

void cccl_serialization_buffer_free(void* buffer) { take_back(buffer); }

cccl_status_t cccl_serialization_validate_blob(const void* buffer, size_t size) {
  return guard(__func__, [&] { blob::read(read_buffer(buffer, size), catalog); });
}

const char* cccl_serialization_last_error() { return cccl_get_error(); }
