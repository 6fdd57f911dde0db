/* The cache of compiled builds. CCCL_C_CACHE, CCCL_C_CACHE_DIR and CCCL_C_CACHE_MAX_BYTES set it
 * up. */
#ifndef CCCL_C_CACHE_H
#define CCCL_C_CACHE_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

typedef enum cccl_cache_counter_t CCCL_C_ENUM {
  CCCL_CACHE_MEMORY_HITS = 0,
  CCCL_CACHE_DISK_HITS = 1,
  CCCL_CACHE_MISSES = 2, /* builds that went to a compiler */
  CCCL_CACHE_DISK_WRITES = 3,
  CCCL_CACHE_DISK_ERRORS = 4, /* damaged entries, failed writes and unusable folders */
  CCCL_CACHE_EVICTIONS = 5
} cccl_cache_counter_t;

/* Sets *value to this process's total so far. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_cache_get_counter(cccl_cache_counter_t counter,
                                                                uint64_t* value);

/* Empties the cache in memory. Live builds and the disk are not affected. Unloads the GPU code
 * that nothing uses any more, for which the driver waits until the device is idle. */
CCCL_C_API void cccl_cache_clear_memory(void);

/* For bindings that compile code of their own, and keep it in the same folder under the same rules.
 * `key` is any text, and must name all that the bytes depend on. Nothing is kept if CCCL_C_CACHE is
 * `memory` or `off`, and trouble with the disk is only counted, so an entry may be missing. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_cache_store(const char* key, const void* buffer,
                                                          size_t size);
/* Sets *buffer and *size, to NULL and 0 if there is no such entry. Release the buffer with
 * cccl_serialization_buffer_free. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_cache_load(const char* key, void** buffer,
                                                         size_t* size);

CCCL_C_END

#endif
