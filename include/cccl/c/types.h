/* Descriptors of types, operators and iterators, and the rules that all algorithms share. */
#ifndef CCCL_C_TYPES_H
#define CCCL_C_TYPES_H

#include <cccl/c/error.h>

CCCL_C_BEGIN

/* Statuses. Every function is thread-safe. A failure leaves its message in cccl_get_error, and
 * error.h says what each status means. A refused call writes no output. */

/* Building. _build compiles an algorithm for the descriptors' kinds, types and code, and loads
 * it; their data pointers may be NULL. _build_ex adds `config`, which may be NULL.
 *   cc_major, cc_minor  a compute capability; CCCL_CC_CURRENT, 0 for this thread's GPU;
 *                       CCCL_CC_HOST, 0 for the CPU
 *   the four paths      include folders, bare or as -Ifolder; NULL finds the toolkit's own
 * The build copies what it needs. Its result may be copied and shared among threads; end it once
 * with _cleanup. A failure leaves a zeroed result, on which _cleanup succeeds. Bad code gives
 * CCCL_ERROR_COMPILATION or _LINK, and a missing GPU or compiler _NO_DEVICE or _TOOLCHAIN. */

/* Running. The descriptors must match the build's, or the run gives CCCL_ERROR_TYPE_MISMATCH.
 * Only data pointers and the contents of states may differ, and each run copies the states. The
 * target, which is the build's GPU or the CPU, must be able to reach the data. An output may
 * overlap no other argument. Where a function lets it be "exactly" an input, the two have the same
 * address and element size. With num_items 0, inputs may be NULL.
 *
 * With d_temp_storage NULL, a run does no work and sets *temp_storage_bytes, to at least 1. Then
 * pass that much of the target's memory or more; less gives CCCL_ERROR_INSUFFICIENT_STORAGE. It
 * may be unaligned and dirty, but no other run in flight may use it. */

/* Waiting. A GPU run is queued on `stream`, allocates nothing, and can be captured in a graph.
 * It waits only if it can fail on its data: its code can throw, assert, trap or recurse, a built-in
 * divides integers, it takes offsets, a compacted output lacks room for every item, or the count's
 * type cannot hold num_items. cccl_set_check_mode changes that. A throw gives
 * CCCL_ERROR_OPERATOR_FAILED and an incomplete output; the build and the context stay usable.
 * A CPU run first waits for `stream`, unless that is NULL, and has finished when it returns. */

/* Compacted outputs, of select, partition, unique and reduce by key. Elements past the count are
 * not written, and primitives convert to a pointer's type. Such an output may be shorter than
 * num_items, even NULL. Its room ends with its allocation (on the CPU, at the first page that
 * cannot be written) or where another argument begins. If more is selected than fits, the run
 * gives CCCL_ERROR_INVALID_ARGUMENT, writes nothing past the room, and still writes the true
 * count. Counts are 32- or 64-bit integers in the target's memory, and 0 for no items. */

/* Segments. Segment i runs from start_offset_in[i] up to but excluding end_offset_in[i], and is
 * empty if it ends before it starts. Offsets are integers of any type, and end_offset_in may be
 * start_offset_in + 1. Segments may come in any order and leave gaps, whose elements are neither
 * read nor written. An offset that is negative or past the input gives
 * CCCL_ERROR_INVALID_ARGUMENT, with the segment and its offsets. Segments of a scan or a sort must
 * not overlap. If they do, the run stays in bounds, and gives that status or an unspecified output.
 *
 * Equal segments need no offsets, and so no wait. They are the lines along the middle axis of a
 * row-major array of outer x length x inner elements. */

/* Ahead of time. Only _load, and _compile with CCCL_CC_CURRENT, need the GPU.
 *   _compile      _build_ex without the load. For a GPU, an operator may have a name,
 *                 CCCL_OP_LTOIR and no code, which gives a CCCL_PAYLOAD_LTOIR result
 *   _link_ltoir   completes that result with `count` pieces of LTO-IR, of sizes[i] bytes each
 *   _serialize    sets *buffer and *size; release it with cccl_serialization_buffer_free
 *   _deserialize  makes a result, to be cleaned up, from a copy of such bytes. Damaged ones or
 *                 another algorithm's give CCCL_ERROR_INVALID_DATA
 *   _load         readies a result to run; CCCL_ERROR_UNSUPPORTED if it is for another GPU
 * A failed link or deserialize leaves the result as it was. */

/* One call. cccl_reduce and the like take primitive arrays and a built-in operator, and manage
 * their own builds and storage. With device or managed memory they run on its GPU, on `stream`
 * and with the waits above. With other host memory they run on the CPU, once `stream` is idle. A
 * mixture gives CCCL_ERROR_INVALID_ARGUMENT, except where a function allows it. */

/* Values of cc_major that name no architecture; cc_minor is then 0. */
enum { CCCL_CC_HOST = -1, CCCL_CC_CURRENT = 0 };

typedef enum cccl_type_enum CCCL_C_ENUM {
  CCCL_INT8 = 0,
  CCCL_INT16 = 1,
  CCCL_INT32 = 2,
  CCCL_INT64 = 3,
  CCCL_UINT8 = 4,
  CCCL_UINT16 = 5,
  CCCL_UINT32 = 6,
  CCCL_UINT64 = 7,
  CCCL_FLOAT16 = 8,
  CCCL_FLOAT32 = 9,
  CCCL_FLOAT64 = 10,
  CCCL_STORAGE = 11, /* any trivially copyable struct */
  CCCL_BOOLEAN = 12,
  CCCL_BFLOAT16 = 13
} cccl_type_enum;

typedef enum cccl_op_kind_t CCCL_C_ENUM {
  CCCL_STATELESS = 0,
  CCCL_STATEFUL = 1,
  CCCL_PLUS = 2,
  CCCL_MINUS = 3,
  CCCL_MULTIPLIES = 4,
  CCCL_DIVIDES = 5,
  CCCL_MODULUS = 6,
  CCCL_EQUAL_TO = 7,
  CCCL_NOT_EQUAL_TO = 8,
  CCCL_GREATER = 9,
  CCCL_LESS = 10,
  CCCL_GREATER_EQUAL = 11,
  CCCL_LESS_EQUAL = 12,
  CCCL_LOGICAL_AND = 13,
  CCCL_LOGICAL_OR = 14,
  CCCL_LOGICAL_NOT = 15,
  CCCL_BIT_AND = 16,
  CCCL_BIT_OR = 17,
  CCCL_BIT_XOR = 18,
  CCCL_BIT_NOT = 19,
  CCCL_IDENTITY = 20,
  CCCL_NEGATE = 21,
  CCCL_MINIMUM = 22,
  CCCL_MAXIMUM = 23
} cccl_op_kind_t;

typedef enum cccl_op_code_type CCCL_C_ENUM {
  CCCL_OP_LTOIR = 0,
  CCCL_OP_CPP_SOURCE = 1,
  CCCL_OP_HOST_FUNCTION = 2, /* for these two, `code` is an address: see host_function.h */
  CCCL_OP_HOST_LOOP = 3
} cccl_op_code_type;

typedef enum cccl_iterator_kind_t CCCL_C_ENUM {
  CCCL_POINTER = 0,
  CCCL_ITERATOR = 1
} cccl_iterator_kind_t;

typedef enum cccl_init_kind_t CCCL_C_ENUM {
  CCCL_VALUE_INIT = 0,
  CCCL_FUTURE_VALUE_INIT = 1,
  CCCL_NO_INIT = 2
} cccl_init_kind_t;

typedef enum cccl_determinism_t CCCL_C_ENUM {
  CCCL_NOT_GUARANTEED = 0,
  CCCL_RUN_TO_RUN = 1,
  CCCL_GPU_TO_GPU = 2
} cccl_determinism_t;

typedef enum cccl_sort_order_t CCCL_C_ENUM {
  CCCL_ASCENDING = 0,
  CCCL_DESCENDING = 1
} cccl_sort_order_t;

typedef enum cccl_binary_search_mode_t CCCL_C_ENUM {
  CCCL_BINARY_SEARCH_LOWER_BOUND = 0,
  CCCL_BINARY_SEARCH_UPPER_BOUND = 1
} cccl_binary_search_mode_t;

typedef enum cccl_payload_kind_t CCCL_C_ENUM {
  CCCL_PAYLOAD_LTOIR = 0, /* waits for _link_ltoir */
  CCCL_PAYLOAD_CUBIN = 1,
  CCCL_PAYLOAD_HOST_LIBRARY = 2, /* a shared object for the CPU */
  CCCL_PAYLOAD_HOST_BUILTIN = 3  /* empty: the CPU code is part of this library */
} cccl_payload_kind_t;

typedef struct cccl_type_info {
  size_t size;
  size_t alignment;
  cccl_type_enum type;
} cccl_type_info;

typedef struct cccl_value_t {
  cccl_type_info type;
  void* state; /* host memory */
} cccl_value_t;

/* A built-in kind on a primitive type reads only `type`. Otherwise `code` defines the function
 * `name`, whose parameters each algorithm's header gives:
 *   extern "C" __device__ void name(pointers...)
 * A CCCL_STATEFUL one takes `State* state` before them. On structs, a built-in kind means
 * CCCL_STATELESS. A run may take a zeroed operator, which means the build's, with its state. */
typedef struct cccl_op_t {
  cccl_op_kind_t type;
  const char* name;
  const char* code;
  size_t code_size;
  cccl_op_code_type code_type;
  size_t size; /* this and the next two describe the state of a CCCL_STATEFUL operator */
  size_t alignment;
  void* state;
  const char** extra_ltoirs; /* further code that `code` needs */
  size_t* extra_ltoir_sizes;
  size_t num_extra_ltoirs;
  cccl_op_code_type* extra_code_types; /* NULL: all LTO-IR */
} cccl_op_t;

typedef union cccl_increment_t {
  int64_t signed_offset;
  uint64_t unsigned_offset;
} cccl_increment_t;

typedef void (*cccl_host_op_fn_ptr_t)(void* state, cccl_increment_t offset);

/* A CCCL_POINTER reads only `type`, `value_type` and `state`, which is the pointer itself. For a
 * CCCL_ITERATOR, `state` is host memory, and two functions work on copies of it:
 *   void advance(State* state, const uint64_t* count)
 *   void dereference(State* state, T* result)       for an input
 *   void dereference(State* state, const T* value)  for an output */
typedef struct cccl_iterator_t {
  size_t size; /* of the state */
  size_t alignment;
  cccl_iterator_kind_t type;
  cccl_op_t advance;
  cccl_op_t dereference;
  cccl_type_info value_type;
  void* state;
  cccl_host_op_fn_ptr_t host_advance; /* never read: kernels index with 64 bits */
} cccl_iterator_t;

typedef struct cccl_build_config {
  const char** extra_compile_flags;
  size_t num_extra_compile_flags;
  const char** extra_include_dirs;
  size_t num_extra_include_dirs;
} cccl_build_config;

/* Constructors. They neither check nor copy their arguments. The call that takes the descriptor
 * does both, so keep names, code, values and states alive until it returns. */

/* Any type but CCCL_STORAGE, with its size and alignment. */
CCCL_C_API cccl_type_info cccl_make_type(cccl_type_enum primitive);
/* A CCCL_STORAGE type. `size` is a multiple of `alignment`, a power of two. */
CCCL_C_API cccl_type_info cccl_make_struct_type(size_t size, size_t alignment);
/* `value` is one element in host memory. */
CCCL_C_API cccl_value_t cccl_make_value(const void* value, cccl_type_info type);
/* `kind` is CCCL_PLUS or a later one. */
CCCL_C_API cccl_op_t cccl_make_builtin_op(cccl_op_kind_t kind);
/* A stateless operator: the function `name` in NUL-terminated C++ source, for either target. */
CCCL_C_API cccl_op_t cccl_make_source_op(const char* name, const char* source);
/* A stateless operator: the extern "C" function `name` in `size` bytes of LTO-IR, for a GPU. */
CCCL_C_API cccl_op_t cccl_make_ltoir_op(const char* name, const void* ltoir, size_t size);
/* `op` with `size` bytes of host memory as its state. */
CCCL_C_API cccl_op_t cccl_make_stateful_op(cccl_op_t op, const void* state, size_t size,
                                           size_t alignment);
/* An array of value_type in the target's memory, as an input or an output. */
CCCL_C_API cccl_iterator_t cccl_make_pointer(const void* data, cccl_type_info value_type);
/* An iterator over value_type, with `size` bytes of host memory as its state. */
CCCL_C_API cccl_iterator_t cccl_make_iterator(cccl_op_t advance, cccl_op_t dereference,
                                              cccl_type_info value_type, const void* state,
                                              size_t size, size_t alignment);

CCCL_C_END

#endif
