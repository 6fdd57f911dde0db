/* Debug mode, which cccl_set_check_mode(CCCL_CHECK_DEBUG) or CCCL_C_CHECK=debug selects.
 *
 * A run does all that strict mode does, with a second build of the same code that watches each
 * call. It finds a fold that is not associative, a result that is left unwritten or read first, a
 * parameter of the wrong type, a built-in signed sum or product that overflows, and mistakes in
 * the data. Its first run compiles that build, and it may allocate memory. */
#ifndef CCCL_C_DEBUG_H
#define CCCL_C_DEBUG_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

/* Why a run in debug mode left out some of its checks. Each is one bit. */
typedef enum cccl_skipped_check_t CCCL_C_ENUM {
  CCCL_SKIPPED_LTOIR_TYPES = 1,    /* LTO-IR and host functions have no parameter types */
  CCCL_SKIPPED_SECOND_CALL = 2,    /* a function that may have effects is called only once */
  CCCL_SKIPPED_STRUCT_MEMBERS = 4, /* a struct's members could not be told from its padding */
  CCCL_SKIPPED_NO_CODE = 8,        /* a deserialized build has no source or LTO-IR */
  CCCL_SKIPPED_NO_COMPILER = 16,   /* the second build could not be compiled */
  CCCL_SKIPPED_CAPTURE = 32,       /* the stream was being captured into a graph */
  CCCL_SKIPPED_FLOAT_FOLD = 64 /* a fold's own check rejected the floats that it was tried with */
} cccl_skipped_check_t;

/* The bits of all that this thread's runs have skipped since it last asked. */
CCCL_C_API uint32_t cccl_take_skipped_checks(void);

/* Static text for one bit: what was not checked, why, and how to have it checked. */
CCCL_C_API const char* cccl_skipped_check_description(cccl_skipped_check_t check);

CCCL_C_END

#endif
