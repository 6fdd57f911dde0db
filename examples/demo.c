/* Sums, scans and sorts a file of numbers or a sample, then makes a mistake to show the message. */
#include <cccl/c/cccl.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "number_file.h"

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(cccl_status_t status) {
  if (status != CCCL_SUCCESS) fail(cccl_get_error());
}

static const char* why_not_on_gpu(void) {
  int gpus = 0;
  if (cccl_get_device_count(&gpus) != CCCL_SUCCESS) return cccl_get_error();
  if (cudaGetDeviceCount(&gpus) == cudaSuccess) return NULL;
  return "the library can use this GPU, but the demo's CUDA 13 runtime needs a newer driver";
}

/* The library runs where the data is, so this alone chooses between the GPU and the CPU. */
static double* allocate(size_t n, bool on_gpu) {
  void* memory = NULL;
  if (on_gpu) {
    const cudaError_t code = cudaMallocManaged(&memory, n * sizeof(double), cudaMemAttachGlobal);
    if (code != cudaSuccess)
      fail(cccl_error_text(cccl_error_from_native(CCCL_DOMAIN_RUNTIME, (int)code)));
  } else {
    memory = malloc(n * sizeof(double));
  }
  if (!memory) fail("out of memory");
  return memory;
}

static void release(double* memory, bool on_gpu) {
  if (on_gpu) {
    cudaFree(memory);
  } else {
    free(memory);
  }
}

/* A million throws of a die. */
static number_list sample(void) {
  number_list list = {allocate(1000000, false), 1000000};
  uint32_t state = 1;
  for (size_t i = 0; i < list.count; ++i) {
    state = state * 1664525U + 1013904223U;
    list.values[i] = 1 + (state >> 16) % 6;
  }
  return list;
}

static void show(const char* label, const double* values, size_t n) {
  check(cccl_synchronize(NULL));
  printf("%-8s", label);
  for (size_t i = 0; i < n; ++i) {
    if (i == 8 && n > 16) {
      printf(" ...");
      i = n - 8;
    }
    printf(" %.15g", values[i]);
  }
  printf("\n");
}

static void make_a_mistake(bool on_gpu) {
  const char* source =
      "extern \"C\" __device__ void add(const double* a, const double* b, double* sum) {\n"
      "  Double left = *a;\n"
      "  *sum = left + *bb;\n"
      "}\n";
  const double zero = 0;
  const cccl_type_info type = cccl_make_type(CCCL_FLOAT64);
  const cccl_iterator_t data = cccl_make_pointer(NULL, type);
  cccl_device_reduce_build_result_t build;
  const cccl_status_t status = cccl_device_reduce_build(
      &build, data, data, cccl_make_source_op("add", source), cccl_make_value(&zero, type),
      CCCL_RUN_TO_RUN, on_gpu ? CCCL_CC_CURRENT : CCCL_CC_HOST, 0, NULL, NULL, NULL, NULL);
  printf("\nNow an operator with two deliberate typos:\n\n%s\n", source);
  printf("%s\n%s\n", cccl_status_name(status), cccl_get_error());
  check(cccl_device_reduce_cleanup(&build));
}

int main(int argc, char** argv) {
  if (argc > 2) fail("usage: demo [FILE]");
  const number_list input = argc == 2 ? read_number_file(argv[1], stderr) : sample();
  const size_t n = input.count;
  if (n == 0) return 1;

  const char* const why_not = why_not_on_gpu();
  const bool on_gpu = why_not == NULL;
  if (on_gpu) {
    printf("target:  GPU\n");
  } else {
    printf("target:  CPU (%.*s)\n", (int)strcspn(why_not, "\n"), why_not);
  }

  double* values = allocate(n, on_gpu);
  double* totals = allocate(n, on_gpu);
  memcpy(values, input.values, n * sizeof(double));
  free(input.values);
  printf("count:   %zu\n", n);
  show("input:", values, n);

  double sum = 0;
  check(cccl_reduce(values, &sum, n, CCCL_FLOAT64, CCCL_PLUS, NULL, NULL));
  show("sum:", &sum, 1);
  check(cccl_inclusive_scan(values, totals, n, CCCL_FLOAT64, CCCL_PLUS, NULL, NULL));
  show("scan:", totals, n);
  check(cccl_merge_sort(values, CCCL_FLOAT64, NULL, 0, n, CCCL_LESS, NULL));
  show("sorted:", values, n);
  release(values, on_gpu);
  release(totals, on_gpu);

  make_a_mistake(on_gpu);
  return 0;
}
