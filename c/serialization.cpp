#include <cccl/c/cache.h>
#include <cccl/c/serialization_diagnostics.h>

#include "algorithms/catalog.hpp"
#include "buffers.hpp"
#include "error/slot.hpp"
#include "lifecycle/cache.hpp"

using namespace cccl_c;

void cccl_serialization_buffer_free(void* buffer) { take_back(buffer); }

cccl_status_t cccl_serialization_validate_blob(const void* buffer, size_t size) {
  return guard(__func__, [&] { blob::read(read_buffer(buffer, size), catalog); });
}

const char* cccl_serialization_last_error() { return cccl_get_error(); }

cccl_status_t cccl_cache_get_counter(cccl_cache_counter_t counter, uint64_t* value) {
  return guard(__func__, [&] {
    check_enum(counter, CCCL_CACHE_EVICTIONS, "counter", "cccl_cache_counter_t");
    require_address(value, "value", "the address of a uint64_t to fill");
    *value = cache::total(counter);
  });
}

void cccl_cache_clear_memory() {
  cache::clear_memory();
  cuda::Module::unload_retired();
}
