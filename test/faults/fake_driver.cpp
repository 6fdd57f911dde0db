#include <cuda.h>

#include <span>
#include <utility>

#include "faults/intercept.hpp"

namespace cccl_test {
namespace {

// The one context, module, kernel, pool and allocation.
alignas(256) char thing = 0;
Word context = 0;
int capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
Word pinned_begin = 0;
Word pinned_size = 0;
FakeMemory memory = FakeMemory::device;
FakeCounts counts;

template <class T>
int answer(Word result, T value) {
  *pointer<T>(result) = value;
  return CUDA_SUCCESS;
}

int device_attribute(Word which) {
  switch (static_cast<int>(which)) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 9;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 4;
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return 1;
    default: return 0;
  }
}

int describe_pointer(std::span<const CUpointer_attribute> wanted, const Word* results,
                     Word address) {
  const FakeMemory kind = address - pinned_begin < pinned_size ? FakeMemory::pinned : memory;
  for (size_t i = 0; i < wanted.size() && kind != FakeMemory::host; ++i) {
    if (wanted[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) answer(results[i], address);
    if (wanted[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
      answer(results[i], kind == FakeMemory::managed);
    if (wanted[i] != CU_POINTER_ATTRIBUTE_MEMORY_TYPE) continue;
    answer(results[i], kind == FakeMemory::pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
  }
  return CUDA_SUCCESS;
}

}  // namespace

void set_fake_memory(FakeMemory kind) { memory = kind; }

FakeCounts fake_counts() { return counts; }

int fake_driver(std::string_view name, const Words& arguments) {
  const auto& [a, b, c, d, e, f, g, h] = arguments;
  const auto is = [&](auto... names) { return ((name.substr(0, name.find('_')) == names) || ...); };
  counts.allocations += is("cuMemAlloc");
  counts.launches += is("cuLaunchKernelEx");
  counts.waits += is("cuStreamSynchronize");
  if (is("cuDriverGetVersion")) return answer(a, CUDA_VERSION);
  if (is("cuDeviceGetCount")) return answer(a, 1);
  if (is("cuDeviceGet", "cuCtxGetDevice")) return answer(a, 0);
  if (is("cuDeviceGetName")) return answer(a, '?');
  if (is("cuDeviceGetAttribute")) return answer(a, device_attribute(b));
  if (is("cuDevicePrimaryCtxGetState")) return answer(c, 1);
  if (is("cuCtxGetCurrent")) return answer(a, context);
  if (is("cuCtxGetId", "cuStreamGetId")) return answer(b, Word{1});
  if (is("cuStreamIsCapturing")) return answer(b, CU_STREAM_CAPTURE_STATUS_NONE);
  if (is("cuThreadExchangeStreamCaptureMode"))
    return answer(a, std::exchange(capture_mode, *pointer<int>(a)));
  if (is("cuDevicePrimaryCtxRetain", "cuLibraryLoadData", "cuLibraryGetKernel",
         "cuKernelGetFunction", "cuMemPoolCreate", "cuMemAllocFromPoolAsync", "cuMemAlloc")) {
    return answer(a, &thing);
  }
  if (is("cuPointerGetAttributes")) {
    return describe_pointer({pointer<CUpointer_attribute>(b), static_cast<unsigned>(a)},
                            pointer<Word>(c), d);
  }
  if (is("cuGetErrorName", "cuGetErrorString")) return CUDA_ERROR_INVALID_VALUE;
  if (is("cuCtxSetCurrent")) context = a;
  if (is("cuMemHostRegister")) {
    pinned_begin = a;
    pinned_size = b;
  }
  return CUDA_SUCCESS;
}

}  // namespace cccl_test
