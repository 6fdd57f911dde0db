/* Ending a build or a CPU run early. The library installs no signal handler. */
#ifndef CCCL_C_CANCEL_H
#define CCCL_C_CANCEL_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

typedef int (*cccl_cancel_fn_t)(void* user_data);

typedef struct cccl_cancel_callback_t {
  cccl_cancel_fn_t should_cancel; /* NULL: nothing is cancelled */
  void* user_data;
} cccl_cancel_callback_t;

/* Sets the calling thread's callback, and returns the old one. That thread's builds and CPU runs
 * call it, on that thread, at most 50 ms apart and often far more frequently: let it read a flag or
 * a clock. Once it gives nonzero, the call stops its compiler or its threads and gives
 * CCCL_ERROR_CANCELLED. Data is then as after a failed operator: a sort keeps every element.
 * Work on a GPU cannot be cancelled. */
CCCL_C_API cccl_cancel_callback_t cccl_set_cancel_callback(cccl_cancel_callback_t callback);

CCCL_C_END

#endif
