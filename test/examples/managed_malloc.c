/* A malloc and a free over managed memory, which move a host program's work to the GPU. */
#include <cccl/c/cccl.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

void* managed_malloc(size_t size) {
  void* memory = NULL;
  const cudaError_t code = cudaMallocManaged(&memory, size, cudaMemAttachGlobal);
  require(code == cudaSuccess, cudaGetErrorString(code));
  return memory;
}

void managed_free(void* memory) {
  /* The CPU's built-in operators are precompiled, so only the GPU can have needed a kernel. */
  uint64_t compiled = 0;
  uint64_t loaded = 0;
  require(cccl_cache_get_counter(CCCL_CACHE_MISSES, &compiled) == CCCL_SUCCESS &&
              cccl_cache_get_counter(CCCL_CACHE_DISK_HITS, &loaded) == CCCL_SUCCESS &&
              compiled + loaded > 0,
          "no GPU kernel was used");
  require(cudaFree(memory) == cudaSuccess, "cudaFree failed");
}
