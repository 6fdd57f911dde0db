/* Checks of a serialized build. */
#ifndef CCCL_C_SERIALIZATION_DIAGNOSTICS_H
#define CCCL_C_SERIALIZATION_DIAGNOSTICS_H

#include <cccl/c/serialization.h>

CCCL_C_BEGIN

/* Succeeds if the blob is whole and this release can read it, whichever GPU it is for. Otherwise
 * gives CCCL_ERROR_INVALID_DATA, or CCCL_ERROR_UNSUPPORTED for a later format. Needs no GPU. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_serialization_validate_blob(const void* buffer,
                                                                          size_t size);

/* The same as cccl_get_error. */
CCCL_C_API const char* cccl_serialization_last_error(void);

CCCL_C_END

#endif
