#include "cuda/driver.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <cstring>

#include "cuda/explain.hpp"
#include "error/process.hpp"
#include "support/driver_library.hpp"

namespace cccl_c::cuda {

constinit std::atomic<pthread_t> log_thread = 0;

namespace {

constexpr int kOldestDriver = 12040;
constexpr const char* kUseTheCpu = "with no GPU, use host memory, or build with CCCL_CC_HOST";

struct Initialised : Driver {
  unsigned generation = fork_generation();
};

constinit std::atomic<const Api*> loaded = nullptr;
constinit std::atomic<const Initialised*> initialised = nullptr;

#define CCCL_C_SPELL(name) #name
const Api* load(Loading loading) {
  if (loaded == nullptr) {
    void* const library = driver_library(loading);
    if (library == nullptr) return nullptr;
    auto api = std::make_unique<Api>();
#define CCCL_C_FIND(name) \
  api->name = reinterpret_cast<decltype(api->name)>(dlsym(library, CCCL_C_SPELL(name)));
    CCCL_C_DRIVER_FUNCTIONS(CCCL_C_FIND)
#undef CCCL_C_FIND
    publish(loaded, std::move(api));
  }
  return loaded;
}

// The latest line of the driver's log.
constinit ProcessMutex log_mutex;
constinit std::array<char, 1024> log_line{};

void keep_log_line(void* /*data*/, CUlogLevel /*level*/, char* message, size_t length) {
  const std::lock_guard lock(log_mutex);
  length = std::min(length, log_line.size() - 1);
  std::memcpy(log_line.data(), message, length);
  log_line[length] = '\0';
  log_thread = pthread_self();
}

void check_usable(const Api& api, const Driver& found) {
  if (found.version < kOldestDriver) {
    throw Error(CCCL_ERROR_NO_DEVICE, "the driver {} supports CUDA {}, but {} or later is needed",
                found.path, spell_cuda_version(found.version), spell_cuda_version(kOldestDriver))
        .hint("install NVIDIA driver 550 or later; {}", kUseTheCpu);
  }
#define CCCL_C_REQUIRE(name)                                                                    \
  if (api.name == nullptr) {                                                                    \
    throw Error(CCCL_ERROR_TOOLCHAIN, "the driver {} lacks {}", found.path, CCCL_C_SPELL(name)) \
        .hint("reinstall the NVIDIA driver");                                                   \
  }
  CCCL_C_REQUIRED_DRIVER_FUNCTIONS(CCCL_C_REQUIRE)
#undef CCCL_C_REQUIRE
}

Device describe_device(const Api& api, int ordinal) {
  Device device;
  check(api.cuDeviceGet(&device.handle, ordinal), "cuDeviceGet");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(api.cuDeviceGetAttribute(&value, which, device.handle), "cuDeviceGetAttribute");
    return value;
  };
  std::array<char, 256> name{};
  check(api.cuDeviceGetName(name.data(), name.size() - 1, device.handle), "cuDeviceGetName");
  device.name = name.data();
  device.cc = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  device.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  device.reads_pageable_memory = attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
  device.has_memory_pools = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0;
  return device;
}

void initialise() {
  const Api* api = load(Loading::allowed);
  if (api == nullptr || api->cuInit == nullptr || api->cuDriverGetVersion == nullptr) {
    const char* reason = api == nullptr ? dlerror() : nullptr;
    throw Error(CCCL_ERROR_NO_DEVICE, "the NVIDIA driver ({}) could not be loaded",
                driver_library_name())
        .cause(Error(CCCL_ERROR_NO_DEVICE, "{}", reason != nullptr ? reason : "it lacks cuInit"))
        .hint("{}install the driver, or start the container with its GPUs; {}",
              std::string_view(driver_library_name()) != kDriverLibrary
                  ? "correct or unset CCCL_C_DRIVER_LIBRARY, "
                  : "",
              kUseTheCpu);
  }
  auto made = std::make_unique<Initialised>();
  static_cast<Api&>(*made) = *api;
  Dl_info info{};
  const bool located = dladdr(reinterpret_cast<void*>(api->cuInit), &info) != 0;
  made->path = located ? info.dli_fname : driver_library_name();

  with_context([&] { check(api->cuInit(0), "cuInit"); },
               [&](Error& error) {
                 error.edit([&](ErrorDetails& details) {
                   details.message += fmt::format(" (driver: {})", made->path);
                 });
               });
  check(api->cuDriverGetVersion(&made->version), "cuDriverGetVersion");
  check_usable(*api, *made);
  int count = 0;
  check(api->cuDeviceGetCount(&count), "cuDeviceGetCount");
  if (count == 0) raise(CUDA_ERROR_NO_DEVICE, "cuDeviceGetCount");
  for (int i = 0; i < count; ++i) made->devices.push_back(describe_device(*api, i));

  // Errors are explained without the log too, so a failure here does not matter.
  if (publish(initialised, std::move(made)) && api->cuLogsRegisterCallback != nullptr) {
    CUlogsCallbackHandle handle = nullptr;
    api->cuLogsRegisterCallback(keep_log_line, nullptr, &handle);
  }
}

// The version of a driver that someone else has initialised, or 0.
int active_version() {
  const Api* api = load(Loading::refused);
  if (api == nullptr || api->cuDeviceGetCount == nullptr || api->cuDriverGetVersion == nullptr) {
    return 0;
  }
  int count = 0;
  if (api->cuDeviceGetCount(&count) != CUDA_SUCCESS || count == 0) return 0;
  int version = 0;
  check(api->cuDriverGetVersion(&version), "cuDriverGetVersion");
  return version;
}

}  // namespace

const Driver* driver_in_use() noexcept {
  const Initialised* known = initialised.load(std::memory_order_acquire);
  return known != nullptr && known->generation == fork_generation() ? known : nullptr;
}

bool is_inherited() noexcept {
  const Initialised* known = initialised;
  return known != nullptr && known->generation != fork_generation();
}

const Driver& driver() {
  if (const Driver* known = driver_in_use()) return *known;
  if (is_inherited()) {
    throw Error(CCCL_ERROR_NO_DEVICE, "CUDA was initialised before this process was forked")
        .hint("CUDA does not survive fork: start workers with spawn, or fork before using the GPU");
  }
  initialise();
  return *initialised;
}

const Driver* active_driver() {
  if (initialised != nullptr) return driver_in_use();
  return active_version() >= kOldestDriver ? &driver() : nullptr;
}

const Api* outdated_driver() {
  // Most processes have loaded no driver, which active_driver has just found.
  const int version = initialised == nullptr && loaded != nullptr ? active_version() : 0;
  return version != 0 && version < kOldestDriver ? loaded.load() : nullptr;
}

void refuse_outdated_driver() {
  if (outdated_driver() != nullptr) driver();
}

const Api* uninitialised_api() noexcept {
  try {
    return load(Loading::allowed);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void raise(CUresult result, const char* call) {
  Error error = explain(CCCL_DOMAIN_DRIVER, result, call);
  {
    const std::lock_guard lock(log_mutex);
    if (log_thread == pthread_self()) error.log(log_line.data());
  }
  forget_log();
  throw Error(error);
}

}  // namespace cccl_c::cuda
