/* Prices, filters and groups a table of orders: on the GPU if there is one, or else the CPU. */
#include <cccl/c/cccl.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 8 };

typedef struct table {
  int32_t customer[N], price[N], quantity[N], amount[N];
  int32_t out[3][N];
  int32_t counts[2];
} table;

static const char* const source =
    "extern \"C\" __device__ void add_postage(int* amount) { if (*amount < 50) *amount += 5; }\n"
    "extern \"C\" __device__ void is_large(const int* x, bool* result) { *result = *x >= 100; }\n"
    "extern \"C\" __device__ void is_small(const int* x, bool* result) { *result = *x < 30; }\n";

static bool on_gpu;

static void check(cccl_status_t status) {
  if (status == CCCL_SUCCESS) return;
  fprintf(stderr, "%s\n", cccl_get_error());
  exit(1);
}

static void* allocate(size_t bytes) {
  void* memory = on_gpu ? NULL : malloc(bytes);
  if (on_gpu && cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal) != cudaSuccess)
    memory = NULL;
  if (!memory) check(cccl_set_error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "out of memory"));
  return memory;
}

static void release(void* memory) { on_gpu ? (void)cudaFree(memory) : free(memory); }

static cccl_iterator_t ints(int32_t* data) {
  return cccl_make_pointer(data, cccl_make_type(CCCL_INT32));
}

static void show(const char* label, const int32_t* values, int32_t n) {
  printf("%-12s", label);
  for (int32_t i = 0; i < n; ++i) printf(" %d", values[i]);
  printf("\n");
}

#define TARGET on_gpu ? CCCL_CC_CURRENT : CCCL_CC_HOST, 0, NULL, NULL, NULL, NULL

/* Asks for the size of the temporary storage, runs, and waits. */
#define RUN(function, build, ...)                               \
  do {                                                          \
    size_t bytes = 0;                                           \
    check(function(build, NULL, &bytes, __VA_ARGS__, NULL));    \
    void* storage = allocate(bytes);                            \
    check(function(build, storage, &bytes, __VA_ARGS__, NULL)); \
    check(cccl_synchronize(NULL));                              \
    release(storage);                                           \
  } while (0)

/* Transform and for take no temporary storage. */
static void price(table* t) {
  const cccl_iterator_t prices = ints(t->price), quantities = ints(t->quantity);
  const cccl_iterator_t amounts = ints(t->amount);
  const cccl_op_t times = cccl_make_builtin_op(CCCL_MULTIPLIES);
  cccl_device_transform_build_result_t multiply;
  check(cccl_device_binary_transform_build(&multiply, prices, quantities, amounts, times, TARGET));
  check(cccl_device_binary_transform(multiply, prices, quantities, amounts, N, times, NULL));

  const cccl_op_t add_postage = cccl_make_source_op("add_postage", source);
  cccl_device_for_build_result_t each;
  check(cccl_device_for_build(&each, amounts, add_postage, TARGET));
  check(cccl_device_for(each, amounts, N, add_postage, NULL));
  check(cccl_synchronize(NULL));
  show("amounts:", t->amount, N);
  check(cccl_device_transform_cleanup(&multiply));
  check(cccl_device_for_cleanup(&each));
}

static void filter(table* t) {
  const cccl_iterator_t amounts = ints(t->amount), counts = ints(t->counts);
  const cccl_iterator_t large = ints(t->out[0]), small = ints(t->out[1]), rest = ints(t->out[2]);
  const cccl_op_t is_large = cccl_make_source_op("is_large", source);
  const cccl_op_t is_small = cccl_make_source_op("is_small", source);
  cccl_device_select_build_result_t keep;
  check(cccl_device_select_if_build(&keep, amounts, large, counts, is_large, TARGET));
  RUN(cccl_device_select_if, keep, amounts, large, counts, is_large, N);
  show("selected:", t->out[0], t->counts[0]);
  check(cccl_device_select_cleanup(&keep));

  cccl_device_three_way_partition_build_result_t split;
  check(cccl_device_three_way_partition_build(&split, amounts, large, small, rest, counts, is_large,
                                              is_small, TARGET));
  RUN(cccl_device_three_way_partition, split, amounts, large, small, rest, counts, is_large,
      is_small, N);
  show("large:", t->out[0], t->counts[0]);
  show("small:", t->out[1], t->counts[1]);
  show("the rest:", t->out[2], N - t->counts[0] - t->counts[1]);
  check(cccl_device_three_way_partition_cleanup(&split));
}

/* Each customer's orders are adjacent. Sort by key first where they are not. */
static void group(table* t) {
  const cccl_iterator_t customers = ints(t->customer), amounts = ints(t->amount);
  const cccl_iterator_t keys = ints(t->out[0]), values = ints(t->out[1]), count = ints(t->counts);
  const cccl_op_t equal = cccl_make_builtin_op(CCCL_EQUAL_TO);
  cccl_device_unique_by_key_build_result_t first;
  check(cccl_device_unique_by_key_build(&first, customers, amounts, keys, values, count, equal,
                                        TARGET));
  RUN(cccl_device_unique_by_key, first, customers, amounts, keys, values, count, equal, N);
  show("customers:", t->out[0], t->counts[0]);
  show("first order:", t->out[1], t->counts[0]);
  check(cccl_device_unique_by_key_cleanup(&first));

  const cccl_op_t plus = cccl_make_builtin_op(CCCL_PLUS);
  cccl_device_reduce_by_key_build_result_t sum;
  check(cccl_device_reduce_by_key_build(&sum, customers, amounts, keys, values, count, equal, plus,
                                        TARGET));
  RUN(cccl_device_reduce_by_key, sum, customers, amounts, keys, values, count, equal, plus, N);
  show("total:", t->out[1], t->counts[0]);
  check(cccl_device_reduce_by_key_cleanup(&sum));
}

int main(void) {
  int gpus = 0;
  on_gpu = cccl_get_device_count(&gpus) == CCCL_SUCCESS && gpus > 0;
  table* t = allocate(sizeof *t);
  *t = (table){.customer = {3, 3, 3, 5, 8, 8, 9, 9},
               .price = {20, 7, 60, 15, 45, 4, 110, 25},
               .quantity = {1, 10, 2, 2, 3, 5, 1, 2}};
  price(t);
  filter(t);
  group(t);
  release(t);
  return 0;
}
