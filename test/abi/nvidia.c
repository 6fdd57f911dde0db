/* The interface that programs written for NVIDIA's library expect, spelled out apart from our
 * headers. It is compiled at each CCCL_C_API_LEVEL. */
#include <cccl/c/binary_search.h>
#include <cccl/c/for.h>
#include <cccl/c/histogram.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/reduce.h>
#include <cccl/c/segmented_reduce.h>
#include <cccl/c/segmented_sort.h>
#include <cccl/c/three_way_partition.h>
#include <cccl/c/transform.h>
#include <cccl/c/unique_by_key.h>
#include <dlfcn.h>
#include <stdio.h>

typedef struct cccl_iterator_t It;
typedef struct cccl_op_t Op;
typedef struct cccl_value_t Value;
typedef struct cccl_type_info Type;
typedef struct CUstream_st* Stream;
typedef enum cccl_sort_order_t Order;
typedef enum cccl_binary_search_mode_t Mode;

#define RESULT(family) struct cccl_device_##family##_build_result_t
#define TARGET int, int, const char*, const char*, const char*, const char*
#define TEMP void*, size_t*

static int functions;
static int failures;

static void check(bool holds, const char* what) {
  if (!holds) printf("wrong: %s\n", what);
  failures += !holds;
}

#define CHECK(condition) check(condition, #condition)
#define HAS_TYPE(expression, ...) __builtin_types_compatible_p(__typeof__(expression), __VA_ARGS__)

/* The header's `name` has these parameters, and is the library's `symbol`. */
#define FUNCTION_AS(symbol, name, ...)                                        \
  {                                                                           \
    cccl_status_t (*const pointer)(__VA_ARGS__) = name;                       \
    CHECK(HAS_TYPE(name, cccl_status_t(__VA_ARGS__)));                        \
    check(dlsym(library, #symbol) == (void*)pointer, #symbol " is exported"); \
    ++functions;                                                              \
  }
#define FUNCTION(name, ...) FUNCTION_AS(cccl_device_##name, cccl_device_##name, __VA_ARGS__)

#define BUILDS_AS(symbol, name, family, ...)                                                   \
  FUNCTION_AS(cccl_device_##symbol##_build, cccl_device_##name##_build, RESULT(family)*,       \
              __VA_ARGS__, TARGET)                                                             \
  FUNCTION_AS(cccl_device_##symbol##_build_ex, cccl_device_##name##_build_ex, RESULT(family)*, \
              __VA_ARGS__, TARGET, struct cccl_build_config*)                                  \
  FUNCTION_AS(cccl_device_##symbol##_compile, cccl_device_##name##_compile, RESULT(family)*,   \
              __VA_ARGS__, TARGET, struct cccl_build_config*)
#define BUILDS(name, family, ...) BUILDS_AS(name, name, family, __VA_ARGS__)

#define LIFE_CYCLE(family)                                                \
  CHECK(HAS_TYPE(cccl_device_##family##_build_result_t, RESULT(family))); \
  FUNCTION(family##_load, RESULT(family)*)                                \
  FUNCTION(family##_cleanup, RESULT(family)*)                             \
  FUNCTION(family##_serialize, const RESULT(family)*, void**, size_t*)    \
  FUNCTION(family##_deserialize, RESULT(family)*, const void*, size_t)

#define FIELD(family, name, type) CHECK(HAS_TYPE(((RESULT(family)*)0)->name, type));

#define FAMILY(family)                                                                \
  LIFE_CYCLE(family)                                                                  \
  FUNCTION(family##_link_ltoir, RESULT(family)*, const void**, const size_t*, size_t) \
  FIELD(family, cc, int)                                                              \
  FIELD(family, payload, void*)                                                       \
  FIELD(family, payload_size, size_t)                                                 \
  FIELD(family, payload_kind, enum cccl_payload_kind_t)

int main(void) {
  void* library = dlopen(NULL, RTLD_NOW);
  CHECK(HAS_TYPE(cccl_sort_order_t, Order));
  CHECK(HAS_TYPE(cccl_binary_search_mode_t, Mode));
  CHECK(CCCL_ASCENDING == 0);
  CHECK(CCCL_DESCENDING == 1);
  CHECK(CCCL_BINARY_SEARCH_LOWER_BOUND == 0);
  CHECK(CCCL_BINARY_SEARCH_UPPER_BOUND == 1);

  /* clang-format off */
  FAMILY(for)
  BUILDS(for, for, It, Op)
  FUNCTION(for, RESULT(for), It, uint64_t, Op, Stream)

  FAMILY(transform)
  BUILDS(unary_transform, transform, It, It, Op)
  FUNCTION(unary_transform, RESULT(transform), It, It, uint64_t, Op, Stream)
  BUILDS(binary_transform, transform, It, It, It, Op)
  FUNCTION(binary_transform, RESULT(transform), It, It, It, uint64_t, Op, Stream)

  FAMILY(radix_sort)
  BUILDS(radix_sort, radix_sort, Order, It, It, Op, const char*)
  FUNCTION(radix_sort, RESULT(radix_sort), TEMP, It, It, It, It, Op, uint64_t, int, int, bool, int*,
           Stream)

  FAMILY(segmented_reduce)
  BUILDS(segmented_reduce, segmented_reduce, It, It, It, It, Op, Value)
  FUNCTION(segmented_reduce, RESULT(segmented_reduce), TEMP, It, It, uint64_t, It, It, Op, Value,
           size_t, Stream)

  FAMILY(segmented_sort)
  BUILDS(segmented_sort, segmented_sort, Order, It, It, It, It)
  FUNCTION(segmented_sort, RESULT(segmented_sort), TEMP, It, It, It, It, uint64_t, uint64_t, It, It,
           bool, int*, Stream)

  FAMILY(unique_by_key)
  BUILDS(unique_by_key, unique_by_key, It, It, It, It, It, Op)
  FUNCTION(unique_by_key, RESULT(unique_by_key), TEMP, It, It, It, It, It, Op, uint64_t, Stream)

  FAMILY(three_way_partition)
  BUILDS(three_way_partition, three_way_partition, It, It, It, It, It, Op, Op)
  FUNCTION(three_way_partition, RESULT(three_way_partition), TEMP, It, It, It, It, It, Op, Op,
           uint64_t, Stream)

  FAMILY(histogram)
  BUILDS(histogram, histogram, int, int, It, int, It, Type, int64_t, int64_t, bool)
  FUNCTION(histogram_even, RESULT(histogram), TEMP, It, It, Value, Value, Value, int64_t, int64_t,
           int64_t, Stream)

  LIFE_CYCLE(binary_search)
  FIELD(binary_search, transform, RESULT(transform))
  FIELD(binary_search, op_state_size, size_t)
  FIELD(binary_search, op_state_alignment, size_t)
  BUILDS(binary_search, binary_search, Mode, It, It, It, Op)
  FUNCTION(binary_search, RESULT(binary_search), It, uint64_t, It, uint64_t, It, Op, Stream)
  FUNCTION(binary_search_link_ltoir, RESULT(binary_search)*, const void**, const size_t*, size_t,
           const char*, size_t, size_t, size_t, size_t, int, int)
  CHECK(functions == 85);

  FAMILY(reduce)
#if CCCL_C_API_LEVEL == 306
  BUILDS_AS(reduce_v306, reduce, reduce, It, It, Op, Type, enum cccl_init_kind_t,
            enum cccl_determinism_t)
#else
  BUILDS(reduce, reduce, It, It, Op, Value, enum cccl_determinism_t)
#endif
  FUNCTION(reduce, RESULT(reduce), TEMP, It, It, uint64_t, Op, Value, Stream)
  /* clang-format on */
  return failures != 0;
}
