// Elements and operands, as messages show them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/debug/args.cuh"
#include "error/error.hpp"
#include "model/type.hpp"

namespace cccl_c {

// `bytes` are the value's first. `pointee` may be null, or a struct whose members are then shown.
ShownValue show_value(const Type& type, std::span<const uint8_t> bytes,
                      const cccl_rt::Pointee* pointee = nullptr);

template <uint32_t capacity>
std::span<const uint8_t> bytes_of(const cccl_rt::Values<capacity>& values, size_t index) {
  return std::span(values.bytes).subspan(index * values.stride, values.stride);
}

// Collects the values of one message, in its order.
class ShownValues {
 public:
  std::string add(ShownValue value) { return all_.emplace_back(std::move(value)).text; }

  Error attach_to(Error error) const {
    return error.edit([&](ErrorDetails& details) { details.values = all_; });
  }

 private:
  std::vector<ShownValue> all_;
};

}  // namespace cccl_c
