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

// The rest take int32 only.
cudaError_t cub_segmented_reduce(Element element, const Job& job);
cudaError_t cub_equal_segmented_reduce(Element element, const Job& job);
cudaError_t cub_segmented_scan(Element element, const Job& job);
cudaError_t cub_segmented_sort(Element element, const Job& job);
cudaError_t cub_segmented_radix_sort(Element element, const Job& job);
cudaError_t cub_histogram(Element element, const Job& job);
cudaError_t cub_lower_bound(Element element, const Job& job);

// These make their keys from the offsets, as part of the run. No segment may be empty.
cudaError_t cub_segmented_reduce_by_key(Element element, const Job& job);
cudaError_t cub_segmented_scan_by_key(Element element, const Job& job);
// Its keys are computed, and take no memory.
cudaError_t cub_equal_segmented_scan_by_key(Element element, const Job& job);

}  // namespace bench
