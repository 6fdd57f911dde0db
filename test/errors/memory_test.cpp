// Memory that a target cannot use, and memory that only looks so.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <sys/mman.h>

#include "errors/allocation.hpp"
#include "errors/trial.hpp"
#include "support/graph.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kBytes = 4000;  // of a Sample's input

Memory pinned(size_t size) {
  void* memory = nullptr;
  must_cuda(cudaMallocHost(&memory, size));
  return {memory, cudaFreeHost};
}

Memory managed(size_t size) {
  void* memory = nullptr;
  must_cuda(cudaMallocManaged(&memory, size));
  return {memory, cudaFree};
}

Memory registered(size_t size) {
  const Memory area = pages(size, PROT_READ | PROT_WRITE);
  must_cuda(cudaHostRegister(area.get(), size, cudaHostRegisterDefault));
  return {area.get(), [area](void* start) { cudaHostUnregister(start); }};
}

Memory pooled(size_t size) {
  void* memory = nullptr;
  must_cuda(cudaMallocAsync(&memory, size, nullptr));
  return {memory, cudaFree};
}

void* driver_symbol(const char* name) {
  void* function = nullptr;
  must_cuda(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr));
  return function;
}

#define DRIVER(function) reinterpret_cast<decltype(&(function))>(driver_symbol(#function))

// One range of addresses over several physical allocations, as an expandable segment is.
Memory stitched(size_t size) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  size_t piece = 0;
  must_cuda(DRIVER(cuMemGetAllocationGranularity)(&piece, &properties, {}));
  const size_t whole = (size / piece + 1) * piece;
  CUdeviceptr start = 0;
  must_cuda(DRIVER(cuMemAddressReserve)(&start, whole, 0, 0, 0));
  for (size_t at = 0; at < whole; at += piece) {
    CUmemGenericAllocationHandle handle = 0;
    must_cuda(DRIVER(cuMemCreate)(&handle, piece, &properties, 0));
    must_cuda(DRIVER(cuMemMap)(start + at, piece, 0, handle, 0));
    must_cuda(DRIVER(cuMemRelease)(handle));
  }
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  must_cuda(DRIVER(cuMemSetAccess)(start, whole, &access, 1));
  return {reinterpret_cast<void*>(start), [=](void*) {
            for (size_t at = 0; at < whole; at += piece) DRIVER(cuMemUnmap)(start + at, piece);
            DRIVER(cuMemAddressFree)(start, whole);
          }};
}

bool reads_pageable_memory() {
  int reads = 0;
  must_cuda(cudaDeviceGetAttribute(&reads, cudaDevAttrPageableMemoryAccess, 0));
  return reads != 0;
}

// Gives each pointer argument in turn, storage too, the address that `where` returns.
void check_refused_everywhere(Target target, const std::function<void*()>& where,
                              const std::vector<std::string>& parts) {
  for (const Algorithm algorithm : every_algorithm()) {
    auto arguments = iterator_arguments(algorithm);
    if (init_kind_of(algorithm) == CCCL_FUTURE_VALUE_INIT) {
      arguments.push_back({"init", &Call::future_init, Use::read});
    }
    std::vector<RunMistake> table;
    if (description_of(algorithm).run.takes_storage) {
      table.push_back(
          {"storage", [&](Run& run) { run.storage = where(); }, invalid("d_temp_storage", parts)});
    }
    for (const IteratorArgument& argument : arguments) {
      table.push_back({argument.name, [&](Run& run) { (run.*argument.member).state = where(); },
                       invalid(argument.name, parts)});
    }
    const Sample sample(target, algorithm);
    check_mistakes(sample, Build(sample.call), table);
  }
}

// Scans in place, with the data and the storage both in memory from `allocate`.
void check_accepted(Target target, const char* what,
                    const std::function<Memory(size_t)>& allocate) {
  INFO(what);
  const Sample sample(target, Algorithm::inclusive_scan, 1'500'000);
  const Build build(sample.call);
  size_t bytes = build.storage_bytes(sample.call);
  const size_t size = sample.in.size();
  const Memory data = allocate(size);
  const Memory storage = allocate(bytes);
  Call call = sample.call;
  call.in.state = call.out.state = data.get();
  must_cuda(cudaMemcpy(data.get(), sample.in.data(), size, cudaMemcpyDefault));
  must_cuda(cudaDeviceSynchronize());
  must(try_run(build.result, call, storage.get(), &bytes));
  must_cuda(cudaMemcpy(sample.out.data(), data.get(), size, cudaMemcpyDefault));
  must_cuda(cudaDeviceSynchronize());
  CHECK_NOTHROW(sample.verify());
}

}  // namespace

TARGET_TEST("An address with no memory behind it is refused", "[memory]") {
  const Memory nothing = pages(1 << 20, PROT_NONE);
  // Not its start, where other memory may end: that would do for a compacted output.
  check_refused_everywhere(target, [&] { return static_cast<char*>(nothing.get()) + 65536; },
                           {"never allocated"});
  check_refused_everywhere(target, [] { return reinterpret_cast<void*>(0x100); }, {"0x100"});
}

GPU_TEST("Freed device memory is refused", "[memory]") {
  check_refused_everywhere(target, [] { return tight(Target::gpu, 64 << 20).get(); }, {"freed"});
}

GPU_TEST("Device memory is refused on the CPU", "[memory]") {
  const Buffer device(target, 1 << 20);
  check_refused_everywhere(Target::cpu, [&] { return device.data(); }, {"device memory", "CPU"});
}

GPU_TEST("Pageable memory is refused unless the GPU can read it", "[memory]") {
  const auto pageable = [](size_t size) { return pages(size, PROT_READ | PROT_WRITE); };
  if (reads_pageable_memory()) return check_accepted(target, "pageable", pageable);
  const Memory host = pageable(1 << 20);
  check_refused_everywhere(target, [&] { return host.get(); }, {"host memory", "CCCL_CC_HOST"});
}

GPU_TEST("An init or a state in device memory is refused", "[memory]") {
  Sample sample(target, Algorithm::reduce);
  void* const data = sample.in.data();
  sample.call.in = array_iterator(&data, false);
  check_mistakes(sample, Build(sample.call),
                 {{"init", [&](Run& run) { run.init.state = data; }, invalid("init", {"host"})},
                  {"state", [&](Run& run) { run.in.state = data; }, invalid("d_in", {"host"})}});
}

TARGET_TEST("A range that runs past its allocation is refused", "[memory]") {
  for (const Algorithm algorithm : every_build()) {
    const Sample sample(target, algorithm);
    const Build build(sample.call);
    const size_t needed = build.storage_bytes(sample.call);
    const Memory half = tight(target, kBytes / 2);
    const Memory storage = tight(target, needed);
    std::vector<RunMistake> table;
    if (needed != 0) {
      table.push_back({"storage said to be larger than it is",
                       [&](Run& run) {
                         run.storage = storage.get();
                         run.bytes = needed + 100'000;
                       },
                       invalid("d_temp_storage", {std::to_string(needed + 100'000)})});
    }
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      if (argument.length != 0 || argument.use == Use::compacted) continue;
      table.push_back({argument.name, [=](Run& run) { (run.*argument.member).state = half.get(); },
                       invalid(argument.name, {"1000 int32", "4000"})});
    }
    check_mistakes(sample, build, table);
  }
}

TEST_CASE("Read-only input that ends with its mapping is accepted", "[memory][cpu]") {
  for (const Algorithm algorithm : every_build()) {
    Sample sample(Target::cpu, algorithm);
    const Memory exact = tight(Target::cpu, kBytes);
    std::memcpy(exact.get(), sample.values.data(), kBytes);
    REQUIRE(mprotect(static_cast<char*>(exact.get()) + kBytes - 65536, 65536, PROT_READ) == 0);
    sample.call.in.state = exact.get();
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  }
}

GPU_TEST("Every kind of memory that the GPU can use is accepted", "[memory]") {
  check_accepted(target, "exactly as large as needed", std::bind_front(tight, target));
  check_accepted(target, "pinned", pinned);
  check_accepted(target, "managed", managed);
  check_accepted(target, "registered", registered);
  check_accepted(target, "from a pool", pooled);
  check_accepted(target, "mapped in pieces", stitched);
}

GPU_TEST("The CPU accepts pinned and managed memory", "[memory]") {
  check_accepted(Target::cpu, "pinned", pinned);
  check_accepted(Target::cpu, "managed", managed);
}

GPU_TEST("Memory that a graph will allocate is accepted during capture", "[memory]") {
  const Stream stream(target);
  for (const Algorithm algorithm : builds_with_storage()) {
    const Sample sample(target, algorithm);
    const Build build(sample.call);
    Call call = sample.call;
    call.stream = stream;
    size_t bytes = build.storage_bytes(call);
    const Graph graph(stream, [&] {
      void* storage = nullptr;
      must_cuda(cudaMallocAsync(&storage, bytes, stream));
      must_cuda(cudaMallocAsync(&call.in.state, kBytes, stream));
      must_cuda(cudaMemcpyAsync(call.in.state, sample.in.data(), kBytes, cudaMemcpyDeviceToDevice,
                                stream));
      must(try_run(build.result, call, storage, &bytes));
      must_cuda(cudaFreeAsync(storage, stream));
      must_cuda(cudaFreeAsync(call.in.state, stream));
    });
    graph.launch(stream);
    must(cccl_synchronize(stream));
    CHECK_NOTHROW(sample.verify());
  }
}

GPU_TEST("Another device's memory and stream are refused", "[memory]") {
  int count = 0;
  must_cuda(cudaGetDeviceCount(&count));
  if (count < 2) SKIP("this test needs two GPUs");
  must_cuda(cudaSetDevice(1));
  const Buffer elsewhere(target, 1 << 20);
  const Stream stream(target);
  must_cuda(cudaSetDevice(0));
  check_refused_everywhere(target, [&] { return elsewhere.data(); }, {"device 1", "device 0"});
  const Sample sample(target, Algorithm::reduce);
  check_mistakes(
      sample, Build(sample.call),
      {{"stream", [&](Run& run) { run.stream = stream; }, invalid("", {"stream is on device 1"})}});
}
