/* What a language binding needs around a run, so that it need not bind the CUDA driver too: the
 * context, temporary storage, ordering among streams, results on the host, and plain buffers.
 * A `device` is a CUDA ordinal, or CCCL_DEVICE_HOST where that is allowed. */
#ifndef CCCL_C_STREAM_H
#define CCCL_C_STREAM_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

#define CCCL_MAX_RESULT_BYTES 4096

enum { CCCL_DEVICE_HOST = -1 };

/* Sets *cc to 10 * major + minor, or for CCCL_DEVICE_HOST to CCCL_CC_HOST. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_get_compute_capability(int device, int* cc);

/* Sets *device to the GPU that owns `pointer`. For memory that CUDA does not know, it gives this
 * thread's GPU, or 0 if the thread has none. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_get_pointer_device(const void* pointer, int* device);

/* Sets *is_capturing to whether `stream` is being captured into a graph. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_stream_is_capturing(cccl_stream_t stream,
                                                                  bool* is_capturing);

/* Waits as a run on the CPU does before it starts: for `stream`, unless that is NULL. Unlike
 * cccl_synchronize, it leaves deferred failures where they are. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_stream_wait(cccl_stream_t stream);

/* Keeps temporary storage from one run to the next. Threads and streams may share one. */
typedef struct cccl_workspace_t cccl_workspace_t;

/* Makes an empty workspace, which will keep storage of up to max_kept_bytes. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_workspace_create(cccl_workspace_t** workspace,
                                                               size_t max_kept_bytes);
/* Its storage is freed once the runs that are queued have ended. Does not wait. Takes NULL. */
CCCL_C_API void cccl_workspace_destroy(cccl_workspace_t* workspace);

/* Calls one of the cccl_device_ functions with these arguments, and returns its status. d_result
 * is NULL, or result_bytes of memory that the target can write, aligned for any element. */
typedef cccl_status_t (*cccl_run_fn_t)(void* user_data, void* d_temp_storage,
                                       size_t* temp_storage_bytes, void* d_result);

/* Gives `bytes` of the target's memory, or NULL. The caller may release it when cccl_stream_run
 * has returned, in the order of `stream` or of one of other_streams. */
typedef void* (*cccl_allocate_fn_t)(void* user_data, size_t bytes);

/* Zero whatever is not needed. */
typedef struct cccl_stream_run_t {
  int device; /* or CCCL_DEVICE_HOST. Chooses the context of a default stream */
  cccl_stream_t stream;
  /* The run waits for the work now on these, and their later work waits for it. On a GPU only */
  const cccl_stream_t* other_streams;
  size_t num_other_streams;

  cccl_run_fn_t run; /* NULL: only order and wait */
  void* user_data;

  bool needs_storage; /* the function takes d_temp_storage; `run` is first asked its size */
  cccl_workspace_t* workspace; /* NULL: storage lasts for this run */
  cccl_allocate_fn_t allocate; /* for storage that is not kept, or when ours has run out */

  void* result; /* host memory that receives what the run wrote to d_result */
  size_t result_bytes;
  bool wait;                 /* end with cccl_synchronize_build */
  cccl_build_handle_t build; /* for that wait; if zeroed, it is cccl_synchronize */
} cccl_stream_run_t;

/* Calls options->run in the device's context, with temporary storage, and in order with the other
 * streams. A failure of `run` is returned as it is, and a wrong needs_storage gives
 * CCCL_ERROR_INVALID_ARGUMENT.
 *
 * A result has at most CCCL_MAX_RESULT_BYTES, and on a GPU implies `wait`. A run with a result
 * reports its failure at once, even in deferred mode. The result is copied after a failure too, so
 * you get the true count when an output was too short.
 *
 * While the stream is capturing, the graph owns the storage, nothing is ordered or waited for, and
 * a result gives CCCL_ERROR_INVALID_ARGUMENT. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_stream_run(const cccl_stream_run_t* options);

/* GPU memory that knows when a reset of its device has freed it. After that, all but
 * cccl_buffer_destroy give CCCL_ERROR_INVALID_ARGUMENT. */
typedef struct cccl_buffer_t cccl_buffer_t;

/* Allocates `bytes` on a GPU, and fills them from the host memory at `contents` unless NULL. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_buffer_create(cccl_buffer_t** buffer, int device,
                                                            size_t bytes, const void* contents);
/* Sets *data to its address on the GPU. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_buffer_data(const cccl_buffer_t* buffer, void** data);
/* Waits for all work on its GPU, then copies all its bytes to the host memory at `contents`. */
CCCL_C_API CCCL_C_MUST_USE cccl_status_t cccl_buffer_read(const cccl_buffer_t* buffer,
                                                          void* contents);
/* May wait for its GPU. Takes NULL. */
CCCL_C_API void cccl_buffer_destroy(cccl_buffer_t* buffer);

CCCL_C_END

#endif
