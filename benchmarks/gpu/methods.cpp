#include "methods.hpp"

#include <cudaTypedefs.h>

#include "rivals.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using CubCall = cudaError_t (*)(Element, const Job&);

// With more, the launches alone take longer than a segmented algorithm.
constexpr uint32_t kMostSegmentsOneByOne = 64;
// The segmented radix sort gives each segment a block in each pass, and takes seconds on shorter.
constexpr uint32_t kShortestForRadixSort = 256;

std::vector<int32_t> offsets_on_host(const Job& job) {
  std::vector<int32_t> offsets(job.segments + 1);
  if (job.length != 0) {
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<int32_t>(i * job.length);
  } else {
    check(cudaMemcpyAsync(offsets.data(), job.offsets, offsets.size() * sizeof offsets[0],
                          cudaMemcpyDeviceToHost, job.stream));
    check(cudaStreamSynchronize(job.stream));
  }
  return offsets;
}

// A whole-array algorithm on each segment in turn, with the storage that all n items would need.
Method one_by_one(CubCall call) {
  const auto run = [call](const Job& job) {
    if (!job.storage) return check(call(Element::int32, job));
    const std::vector<int32_t> offsets = offsets_on_host(job);
    for (size_t i = 0; i < job.segments; ++i) {
      Job segment = job;
      segment.n = offsets[i + 1] - offsets[i];
      segment.in[0] = static_cast<const int32_t*>(job.in[0]) + offsets[i];
      segment.out[0] = static_cast<int32_t*>(job.out[0]) + (call == cub_reduce ? i : offsets[i]);
      check(call(Element::int32, segment));
    }
  };
  return {"one by one", run};
}

void look_up_pointers(const Job& job, bool with_storage) {
  static const auto get_attributes = [] {
    void* function = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &function, CUDA_VERSION, 0));
    return reinterpret_cast<PFN_cuPointerGetAttributes_v7000>(function);
  }();
  const void* const storage = with_storage ? job.storage : nullptr;
  for (const void* pointer :
       {job.in[0], job.in[1], static_cast<const void*>(job.out[0]), storage}) {
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_RANGE_SIZE;
    size_t size = 0;
    void* value = &size;
    if (pointer != nullptr)
      get_attributes(1, &attribute, &value, reinterpret_cast<CUdeviceptr>(pointer));
  }
}

}  // namespace

Method our_method(Algorithm algorithm, Element element, Operator op) {
  const auto plan = std::make_shared<Plan>(algorithm, element, op);
  return {"ours", [plan](const Job& job) { plan->run(job); }};
}

std::vector<Method> rival_methods(const Case& which, const Job& job) {
  if (which.rival == Rival::unchecked) {
    return {our_method(which.algorithm, which.element, Operator::source)};
  }
  std::vector<Method> methods;
  const auto add = [&](std::string_view name, CubCall call) {
    methods.push_back({name, [call, which](const Job& next) {
                         if (which.rival == Rival::cub_with_lookups)
                           look_up_pointers(next, which.algorithm == Algorithm::reduce);
                         check(call(which.element, next));
                       }});
  };
  const auto add_one_by_one = [&](CubCall call) {
    if (job.segments <= kMostSegmentsOneByOne) methods.push_back(one_by_one(call));
  };
  switch (which.algorithm) {
    case Algorithm::reduce: add("Reduce", cub_reduce); break;
    case Algorithm::scan: add("ExclusiveScan", cub_scan); break;
    case Algorithm::sort:
      add("merge", cub_merge_sort);
      if (which.op == Operator::builtin) add("radix", cub_radix_sort);
      break;
    case Algorithm::for_each: add("For", cub_for); break;
    case Algorithm::unary_transform: add("Transform", cub_unary_transform); break;
    case Algorithm::binary_transform: add("Transform", cub_binary_transform); break;
    case Algorithm::select_if: add("If", cub_select_if); break;
    case Algorithm::select_flagged: add("Flagged", cub_select_flagged); break;
    case Algorithm::partition: add("Partition", cub_partition); break;
    case Algorithm::unique_by_key: add("UniqueByKey", cub_unique_by_key); break;
    case Algorithm::reduce_by_key: add("ReduceByKey", cub_reduce_by_key); break;
    case Algorithm::radix_sort: add("radix", cub_radix_sort); break;
    case Algorithm::histogram: add("HistogramEven", cub_histogram); break;
    case Algorithm::binary_search: add("LowerBound", cub_lower_bound); break;
    case Algorithm::equal_segmented_reduce:
      add("fixed size", cub_equal_segmented_reduce);
      [[fallthrough]];
    case Algorithm::segmented_reduce:
      add("segmented", cub_segmented_reduce);
      add("by key", cub_segmented_reduce_by_key);
      add_one_by_one(cub_reduce);
      break;
    case Algorithm::equal_segmented_scan:
      add("by index", cub_equal_segmented_scan_by_key);
      [[fallthrough]];
    case Algorithm::segmented_scan:
      add("segmented", cub_segmented_scan);
      add("by key", cub_segmented_scan_by_key);
      add_one_by_one(cub_scan);
      break;
    // CUB has no segmented sort with a comparator, so those with none stand in for it.
    case Algorithm::segmented_sort:
    case Algorithm::segmented_merge_sort:
    case Algorithm::equal_segmented_sort:
      add("segmented", cub_segmented_sort);
      if (job.n / job.segments >= kShortestForRadixSort)
        add("segmented radix", cub_segmented_radix_sort);
      add_one_by_one(which.op == Operator::source ? cub_merge_sort : cub_radix_sort);
      break;
  }
  return methods;
}

}  // namespace bench
