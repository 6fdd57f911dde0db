#include "cuda/memory.hpp"

#include <algorithm>
#include <array>

#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::cuda {
namespace {

Error overrun(const Region& region, std::string_view room) {
  if (region.type == nullptr) {
    return invalid(region.argument, "({}) has {}, but temp_storage_bytes is {}", region.data, room,
                   region.count)
        .hint("pass the size that was allocated");
  }
  return invalid(region.argument, "({}) has {}, but {} {} elements take {}", region.data, room,
                 region.count, *region.type, region.bytes())
      .hint("the count is in elements, not bytes; check it against the allocation");
}

void check_end_is_mapped(const Region& region) {
  if (host_can_read(region.data, region.bytes())) return;
  throw overrun(region, fmt::format("fewer than {} bytes of memory", region.bytes()));
}

// An open region with no room may start where an allocation ends.
const void* byte_before(const Region& region) { return static_cast<const char*>(region.data) - 1; }

Error not_memory(const Region& region) {
  return invalid(region.argument,
                 "({}) is neither host nor device memory: freed, or never allocated", region.data)
      .hint(
          "check that the allocation succeeded and is still live, and that a binding passes all "
          "64 bits");
}

Memory locate_with(const Api& api, const void* pointer) {
  Memory memory;
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, attributes.size()> values{
      &type, &is_managed, &memory.ordinal, &memory.device_address, &memory.begin, &memory.size};
  forget_log();
  check(api.cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                   reinterpret_cast<CUdeviceptr>(pointer)),
        "cuPointerGetAttributes");
  memory.kind = is_managed != 0                ? Memory::managed
                : type == CU_MEMORYTYPE_DEVICE ? Memory::device
                : type == CU_MEMORYTYPE_HOST   ? Memory::pinned
                                               : Memory::unknown;
  return memory;
}

}  // namespace

Memory locate(const void* pointer) { return locate_with(driver(), pointer); }

Memory locate_if_cuda_is_active(const void* pointer) {
  const Api* api = active_driver();
  if (api == nullptr) api = outdated_driver();
  return api != nullptr ? locate_with(*api, pointer) : Memory{};
}

uint64_t check_on_device(const Region& region, const Device& device, bool capturing,
                         uint64_t wanted) {
  const Memory memory = locate(region.data);
  if (memory.kind == Memory::unknown) {
    if (!host_can_read(region.data)) {
      if (capturing) return wanted;  // the graph may have allocated it
      if (region.is_open && locate(byte_before(region)).kind != Memory::unknown) return 0;
      throw not_memory(region);
    }
    if (!device.reads_pageable_memory) {
      throw invalid(region.argument, "({}) is host memory, which the GPU cannot read", region.data)
          .hint("pass memory from cudaMalloc, or build with CCCL_CC_HOST to run on the CPU");
    }
    check_end_is_mapped(region);
    const auto usable_bytes = region.written ? host_writable_bytes : host_readable_bytes;
    return std::min(wanted, usable_bytes(region.data, wanted));
  }
  if (memory.kind == Memory::device && memory.ordinal != device.handle &&
      memory.device_address == 0) {
    throw invalid(region.argument, "({}) is on device {}, but the stream is on device {}",
                  region.data, memory.ordinal, device.handle)
        .hint("use a stream of the data's device, copy the data, or enable peer access");
  }
  const uint64_t offset = region.begin() - memory.begin;
  if (offset >= memory.size) return wanted;  // the driver gives no range
  if (region.bytes() > memory.size - offset) {
    throw overrun(region, fmt::format("{} bytes left in its allocation", memory.size - offset));
  }
  return std::min(wanted, memory.size - offset);
}

void check_on_host(const Region& region) {
  if (region.written && host_can_write(region.data, region.bytes())) return;
  if (region.is_open && host_can_write(byte_before(region), 1)) return;
  if (host_can_read(region.data, region.bytes())) {
    // The driver changes the protection of its own pages as it moves them.
    if (!region.written || locate_if_cuda_is_active(region.data).kind != Memory::unknown) return;
    throw invalid(region.argument, "({}) is read-only memory, but it is to be written", region.data)
        .hint("pass a copy of constant data, or map the file with PROT_WRITE");
  }
  if (host_can_read(region.data)) check_end_is_mapped(region);
  if (locate_if_cuda_is_active(region.data).kind != Memory::device) throw not_memory(region);
  refuse_outdated_driver();
  throw invalid(region.argument, "({}) is device memory, but this runs on the CPU", region.data)
      .hint("pass host memory, or build with CCCL_CC_CURRENT to run on the GPU");
}

}  // namespace cccl_c::cuda
