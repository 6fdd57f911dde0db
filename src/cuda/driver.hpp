// The CUDA driver, loaded on first use.
#pragma once

#include <cuda.h>
#include <pthread.h>

#include <atomic>
#include <string>
#include <vector>

// Only drivers from CUDA 12.9 have a log.
#if CUDA_VERSION < 12090
enum CUlogLevel : int;
using CUlogsCallbackHandle = struct CUlogsCallbackEntry_st*;
CUresult cuLogsRegisterCallback(void (*)(void*, CUlogLevel, char*, size_t), void*,
                                CUlogsCallbackHandle*);
#endif

// cuda.h renames some of these to their current version, here as everywhere.
// clang-format off
#define CCCL_C_DRIVER_FUNCTIONS(X) CCCL_C_REQUIRED_DRIVER_FUNCTIONS(X) X(cuLogsRegisterCallback)
#define CCCL_C_REQUIRED_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
  X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceGetName) \
  X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxGetState) \
  X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxGetId) \
  X(cuCtxGetLimit) X(cuCtxSetLimit) \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamGetId) \
  X(cuStreamGetCtx) X(cuStreamSynchronize) X(cuStreamIsCapturing) X(cuStreamGetCaptureInfo_v3) \
  X(cuThreadExchangeStreamCaptureMode) X(cuUserObjectCreate) X(cuUserObjectRelease) \
  X(cuGraphRetainUserObject) X(cuPointerGetAttributes) X(cuMemHostRegister) \
  X(cuMemHostUnregister) \
  X(cuMemPoolCreate) X(cuMemPoolDestroy) X(cuMemPoolSetAttribute) X(cuMemAllocFromPoolAsync) \
  X(cuMemFreeAsync) X(cuMemsetD8Async) X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) \
  X(cuMemcpyDtoDAsync) \
  X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuCtxSynchronize) X(cuStreamWaitEvent) \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) \
  X(cuLibraryLoadData) X(cuLibraryUnload) X(cuLibraryGetKernel) X(cuKernelGetFunction) \
  X(cuLaunchKernelEx)
// clang-format on

namespace cccl_c::cuda {

struct Api {
#define CCCL_C_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(*-macro-parentheses)
  CCCL_C_DRIVER_FUNCTIONS(CCCL_C_MEMBER)
#undef CCCL_C_MEMBER
};

struct Device {
  CUdevice handle = 0;
  std::string name;
  int cc = 0;
  int multiprocessors = 0;
  bool reads_pageable_memory = false;
  bool has_memory_pools = false;

  // A cubin runs on later minor versions of its architecture.
  [[nodiscard]] bool runs(int cubin_cc) const { return cc / 10 == cubin_cc / 10 && cc >= cubin_cc; }
};

struct Driver : Api {
  std::string path;
  int version = 0;
  std::vector<Device> devices;  // at least one
};

// Loads and initialises the driver. A failure is tried again by the next call.
const Driver& driver();

// The driver if anyone in this process has initialised it and it is usable, else null. Initialises
// nothing.
const Driver* active_driver();

// Where that gave null, the driver that is active but too old, if any. Work on the CPU goes on, but
// must still tell the GPU's memory from the host's, and wait for copies.
const Api* outdated_driver();
// Throws NO_DEVICE with both versions if there is one.
void refuse_outdated_driver();

// Whether a parent process used CUDA through this library before it forked.
bool is_inherited() noexcept;

// For destructors: the driver if this library has already initialised it in this process.
const Driver* driver_in_use() noexcept;

// The driver's functions, some of which may be null, without initialising it. Null if absent.
const Api* uninitialised_api() noexcept;

// Throws the explanation of a driver call's failure.
[[noreturn]] void raise(CUresult result, const char* call);

// The thread that caused the latest line of the driver's log. An error gets that line only if the
// failing call wrote it, so each call first drops its thread's claim.
extern constinit std::atomic<pthread_t> log_thread;

inline void forget_log() {
  pthread_t writer = log_thread.load(std::memory_order_relaxed);
  if (writer != 0 && writer == pthread_self()) log_thread.compare_exchange_strong(writer, 0);
}

inline void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) raise(result, call);
}

}  // namespace cccl_c::cuda

#define CCCL_C_CUDA(function, ...) \
  (::cccl_c::cuda::forget_log(),   \
   ::cccl_c::cuda::check(::cccl_c::cuda::driver().function(__VA_ARGS__), #function))
