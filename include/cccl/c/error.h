/* Statuses, the per-thread error slot, and error objects. */
#ifndef CCCL_C_ERROR_H
#define CCCL_C_ERROR_H

#include <cccl/c/api.h>

CCCL_C_BEGIN

/* Append-only. Failures start at 1001 so that none can be taken for a CUresult. */
typedef enum cccl_status_t CCCL_C_ENUM {
  CCCL_SUCCESS = 0,
  CCCL_ERROR_INVALID_ARGUMENT = 1001, /* NULL, out of range, too short or overlapping */
  CCCL_ERROR_TYPE_MISMATCH = 1002,    /* types or operators do not fit each other or the build */
  CCCL_ERROR_INVALID_BUILD = 1003,    /* zeroed, cleaned up, not loaded or another function's */
  CCCL_ERROR_INSUFFICIENT_STORAGE = 1004, /* less than the size query gave */
  CCCL_ERROR_UNSUPPORTED = 1005,          /* past a limit, or not offered on this target */
  CCCL_ERROR_COMPILATION = 1006,          /* the caller's source does not compile */
  CCCL_ERROR_LINK = 1007,                 /* a function is missing or doubled, or LTO-IR is bad */
  CCCL_ERROR_OPERATOR_FAILED = 1008,      /* it threw, asserted or divided by zero */
  CCCL_ERROR_OUT_OF_HOST_MEMORY = 1009,
  CCCL_ERROR_OUT_OF_DEVICE_MEMORY = 1010,
  CCCL_ERROR_NO_DEVICE = 1011,    /* no driver or no GPU */
  CCCL_ERROR_TOOLCHAIN = 1012,    /* a compiler is missing or cannot run */
  CCCL_ERROR_CUDA = 1013,         /* another CUDA failure: see cccl_error_native */
  CCCL_ERROR_CONTEXT_LOST = 1014, /* a kernel faulted: restart the process */
  CCCL_ERROR_INVALID_DATA = 1015, /* a serialized build is damaged or another algorithm's */
  CCCL_ERROR_INTERNAL = 1016,
  CCCL_ERROR_CANCELLED = 1017, /* the callback of cancel.h ended the call */
  CCCL_STATUS_USER = 5000      /* this and all above it are left to other libraries */
} cccl_status_t;

/* Text that lives as long as the process, also for values that are no status. */
CCCL_C_API const char* cccl_status_name(cccl_status_t status);
CCCL_C_API const char* cccl_status_description(cccl_status_t status);

/* Names a status of your own, from CCCL_STATUS_USER up, and copies both texts. `name` is a C
 * identifier of at most 64 characters that does not start with CCCL_. `description` may be NULL.
 * Repeating a value and its name changes nothing. Any other name for that value, or a bad value or
 * name, gives CCCL_ERROR_INVALID_ARGUMENT. */
CCCL_C_API cccl_status_t cccl_register_status(int value, const char* name, const char* description);

/* ---- This thread's slot. Every failure replaces it; success never touches it. ---- */

/* The last failure as UTF-8 text, or "". Valid until this thread's slot next changes. */
CCCL_C_API const char* cccl_get_error(void);
/* The last failure's status, or CCCL_SUCCESS. */
CCCL_C_API cccl_status_t cccl_get_status(void);

/* Records a failure and returns `status`. `message` is copied, is not a format, and may be NULL or
 * the slot's own text. CCCL_SUCCESS clears the slot. */
CCCL_C_API cccl_status_t cccl_set_error(cccl_status_t status, const char* message);
/* The same, with printf's format. */
CCCL_C_API cccl_status_t cccl_set_errorf(cccl_status_t status, const char* format, ...)
    CCCL_C_PRINTF(2, 3);
/* Adds a line of context to the slot's error, keeps its other fields, and returns its status.
 * Changes nothing if the slot is empty, `text` is NULL or "", or no memory is left. The line goes
 * to CCCL_C_LOG, but the observer is not called again. */
CCCL_C_API cccl_status_t cccl_add_context(const char* text);
/* Empties the slot. */
CCCL_C_API void cccl_clear_error(void);

/* ---- Error objects: immutable, and usable from any thread. ---- */

typedef struct cccl_error_t cccl_error_t;

/* Moves the error out of the slot; NULL if there is none. Free or restore the result. */
CCCL_C_API CCCL_C_MUST_USE cccl_error_t* cccl_error_take(void);
/* Moves `error` into this thread's slot. NULL clears the slot. */
CCCL_C_API void cccl_error_restore(cccl_error_t* error);
/* Accepts NULL. */
CCCL_C_API void cccl_error_free(cccl_error_t* error);
/* The same error for one more owner, who frees it. Cannot fail; NULL gives NULL. */
CCCL_C_API CCCL_C_MUST_USE cccl_error_t* cccl_error_copy(const cccl_error_t* error);

/* Records a whole error in the slot and returns `status`. Texts are copied, are not formats, and
 * may be NULL or belong to the slot's error or to `cause`. Always takes ownership of `cause`, which
 * may be NULL. CCCL_SUCCESS clears the slot. */
CCCL_C_API cccl_status_t cccl_set_error_ex(cccl_status_t status, const char* function,
                                           const char* argument, const char* message,
                                           const char* hint, cccl_error_t* cause);
/* Its first half: makes the error without recording it. Gives NULL only for CCCL_SUCCESS. */
CCCL_C_API CCCL_C_MUST_USE cccl_error_t* cccl_error_create(cccl_status_t status,
                                                           const char* function,
                                                           const char* argument,
                                                           const char* message, const char* hint,
                                                           cccl_error_t* cause);
/* Its second half: as cccl_error_restore, but as a new failure, which the observer and CCCL_C_LOG
 * are told of. Returns the error's status. */
CCCL_C_API cccl_status_t cccl_error_raise(cccl_error_t* error);

typedef enum cccl_native_domain_t CCCL_C_ENUM {
  CCCL_DOMAIN_DRIVER = 0,  /* CUresult */
  CCCL_DOMAIN_RUNTIME = 1, /* cudaError_t */
  CCCL_DOMAIN_NVRTC = 2,
  CCCL_DOMAIN_NVJITLINK = 3
} cccl_native_domain_t;

typedef enum cccl_severity_t CCCL_C_ENUM {
  CCCL_SEVERITY_ERROR = 0,
  CCCL_SEVERITY_WARNING = 1,
  CCCL_SEVERITY_NOTE = 2 /* belongs to the error before it, such as a caller of a template */
} cccl_severity_t;

/* The next four structs are only ever handed out by pointer, and may grow at the end. */

typedef struct cccl_native_error_t {
  cccl_native_domain_t domain;
  int code;
  const char* name;
  const char* explanation;
  bool context_lost;
} cccl_native_error_t;

typedef struct cccl_diagnostic_t {
  cccl_severity_t severity;
  const char* file; /* "" where the problem has no place in a source */
  uint32_t line;    /* from 1; 0 if unknown */
  uint32_t column;  /* from 1, in characters; 0 if unknown */
  const char* message;
  const char* source_line;
} cccl_diagnostic_t;

/* Where a run failed, in the code and in the data. A position that is not known is -1. */
typedef struct cccl_location_t {
  const char* file; /* "" and 0 where the failure has no place in a source */
  uint32_t line;
  uint32_t block;    /* 0 on the CPU */
  uint32_t thread;   /* on the CPU, the worker */
  int64_t index;     /* of the element */
  const char* array; /* the parameter that `index` counts in, such as "d_in"; or "" */
  int64_t segment;
  int64_t begin; /* the operands came from the input's elements begin to end - 1 */
  int64_t end;
} cccl_location_t;

/* An element or operand that the message shows, for a binding that knows a struct's fields. */
typedef struct cccl_shown_value_t {
  const char* text; /* as it stands in the message */
  const char* hex;  /* its first bytes, 256 at most, as two digits each */
  size_t size;      /* of its type */
} cccl_shown_value_t;

/* Results are owned by the error. Absent text is "", an absent struct is NULL, and a NULL
 * error reads as success with every field absent. */
CCCL_C_API cccl_status_t cccl_error_status(const cccl_error_t* error);
CCCL_C_API const char* cccl_error_text(const cccl_error_t* error);     /* as cccl_get_error */
CCCL_C_API const char* cccl_error_json(const cccl_error_t* error);     /* every field */
CCCL_C_API const char* cccl_error_function(const cccl_error_t* error); /* the entry point */
CCCL_C_API const char* cccl_error_argument(const cccl_error_t* error); /* the parameter at fault */
CCCL_C_API const char* cccl_error_message(const cccl_error_t* error);  /* the fault */
CCCL_C_API const char* cccl_error_hint(const cccl_error_t* error);     /* the fix */
CCCL_C_API const char* cccl_error_log(const cccl_error_t* error); /* a compiler's or driver's own */
CCCL_C_API const cccl_native_error_t* cccl_error_native(const cccl_error_t* error);
CCCL_C_API const cccl_location_t* cccl_error_location(const cccl_error_t* error);
CCCL_C_API size_t cccl_error_diagnostic_count(const cccl_error_t* error);
CCCL_C_API const cccl_diagnostic_t* cccl_error_diagnostic(const cccl_error_t* error, size_t index);
CCCL_C_API size_t cccl_error_value_count(const cccl_error_t* error); /* in the message's order */
CCCL_C_API const cccl_shown_value_t* cccl_error_value(const cccl_error_t* error, size_t index);
CCCL_C_API size_t cccl_error_context_count(const cccl_error_t* error); /* innermost first */
CCCL_C_API const char* cccl_error_context(const cccl_error_t* error, size_t index);
CCCL_C_API size_t cccl_error_suppressed(const cccl_error_t* error); /* follow-on errors left out */
CCCL_C_API const cccl_error_t* cccl_error_cause(const cccl_error_t* error); /* what led to it */

/* Explains a code from another CUDA call without touching the slot or initialising CUDA.
 * NULL for code 0. Free the result. */
CCCL_C_API CCCL_C_MUST_USE cccl_error_t* cccl_error_from_native(cccl_native_domain_t domain,
                                                                int code);

/* One observer for the process, called on the failing thread; NULL removes it. `error` lives
 * for the call. Failures inside the observer neither reach it nor replace that error. */
typedef void (*cccl_error_callback_t)(const cccl_error_t* error, void* user_data);
CCCL_C_API void cccl_set_error_callback(cccl_error_callback_t callback, void* user_data);

/* ---- When a failure in a kernel is reported. ---- */

typedef enum cccl_check_mode_t CCCL_C_ENUM {
  CCCL_CHECK_DEFAULT = 0,  /* a run waits only if it can fail on its data */
  CCCL_CHECK_DEFERRED = 1, /* no run waits; cccl_synchronize reports */
  CCCL_CHECK_STRICT = 2,   /* every run waits, and a sort's comparator is checked */
  CCCL_CHECK_DEBUG = 3     /* and so are operators, sums and data: see debug.h */
} cccl_check_mode_t;

/* Sets this thread's mode and returns the old one. A value that is no mode changes nothing and
 * leaves CCCL_ERROR_INVALID_ARGUMENT in the slot. */
CCCL_C_API cccl_check_mode_t cccl_set_check_mode(cccl_check_mode_t mode);

/* Waits for the stream. Reports a CUDA fault, or else the first failure (such as a throw, a bad
 * offset or a short output) among the stream's deferred runs and the graphs that it captured. A
 * second call does not repeat that failure. CUDA does not say where a graph was replayed, so a
 * failure in another graph that may have run here is reported too. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_synchronize(cccl_stream_t stream);

/* Waits for the stream, then reports a CUDA fault, or this build's first unreported failure
 * among deferred runs and graph replays on any stream. Other streams are not waited for, and
 * other builds' failures are left alone. `build` is the `handle` of a build result for either
 * target; one that was cleaned up gives CCCL_ERROR_INVALID_BUILD. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_synchronize_build(cccl_build_handle_t build,
                                                                cccl_stream_t stream);

CCCL_C_END

#endif
