// CUB's algorithms, compiled ahead of time by nvcc, with the operators that plan.hpp lists.
#pragma once

#include <cuda_runtime_api.h>

#include "../job.hpp"

namespace bench {

// 100000 * major + 100 * minor + patch.
int cub_version();

cudaError_t cub_reduce(Element element, const Job& job);
cudaError_t cub_scan(Element element, const Job& job);
cudaError_t cub_merge_sort(Element element, const Job& job);
cudaError_t cub_radix_sort(Element element, const Job& job);
cudaError_t cub_for(Element element, const Job& job);
cudaError_t cub_unary_transform(Element element, const Job& job);
cudaError_t cub_binary_transform(Element element, const Job& job);
cudaError_t cub_select_if(Element element, const Job& job);
cudaError_t cub_select_flagged(Element element, const Job& job);
cudaError_t cub_partition(Element element, const Job& job);
cudaError_t cub_unique_by_key(Element element, const Job& job);
cudaError_t cub_reduce_by_key(Element element, const Job& job);

}  // namespace bench
