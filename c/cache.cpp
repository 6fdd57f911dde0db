#include "lifecycle/cache.hpp"

#include "buffers.hpp"
#include "error/slot.hpp"

using namespace cccl_c;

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

cccl_status_t cccl_cache_store(const char* key, const void* buffer, size_t size) {
  return guard(__func__,
               [&] { cache::store_bytes(read_string(key, "key"), read_buffer(buffer, size)); });
}

cccl_status_t cccl_cache_load(const char* key, void** buffer, size_t* size) {
  return guard(__func__, [&] {
    require_address(buffer, "buffer", "the address of a pointer to fill");
    require_address(size, "size", "the address of a size_t to fill");
    const std::optional<std::string> bytes = cache::load_bytes(read_string(key, "key"));
    *buffer = bytes ? hand_out(*bytes) : nullptr;
    *size = bytes ? bytes->size() : 0;
  });
}
