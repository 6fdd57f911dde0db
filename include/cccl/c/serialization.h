/* Buffers that hold a serialized build. */
#ifndef CCCL_C_SERIALIZATION_H
#define CCCL_C_SERIALIZATION_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

/* Releases a buffer from a _serialize function or cccl_cache_load. Accepts NULL. */
CCCL_C_API void cccl_serialization_buffer_free(void* buffer);

CCCL_C_END

#endif
