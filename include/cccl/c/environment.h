/* The library's version, and what it finds on this machine. */
#ifndef CCCL_C_ENVIRONMENT_H
#define CCCL_C_ENVIRONMENT_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

#define CCCL_C_VERSION_MAJOR 1
#define CCCL_C_VERSION_MINOR 1
#define CCCL_C_VERSION_PATCH 0

/* Of the loaded library: 10000 * major + 100 * minor + patch, and "major.minor.patch". */
CCCL_C_API int cccl_version(void);
CCCL_C_API const char* cccl_version_string(void);

/* Initialises CUDA. Where no GPU can be used, sets *count to 0 and says why. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_get_device_count(int* count);

/* Describes the driver, devices, compilers, headers and cache, with a fix for each problem.
 * Initialises CUDA. Release the text with cccl_environment_report_free. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_environment_report(char** text);
CCCL_C_API void cccl_environment_report_free(char* text);

/* Sets how long each build, compile or link that the calling thread starts may take, and returns
 * the old limit. 0 is no limit. A thread that has set none uses CCCL_C_BUILD_TIMEOUT, in seconds,
 * or else 10 minutes. Past the limit the compiler is stopped, and the call gives
 * CCCL_ERROR_UNSUPPORTED. */
CCCL_C_API uint32_t cccl_set_build_timeout(uint32_t milliseconds);

CCCL_C_END

#endif
