// Checks the C arguments of a run against its build, as far as needs no knowledge of the target.
#pragma once

#include <array>
#include <span>

#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// What the caller named the arguments that messages speak of.
struct ArgumentNames {
  const char* in = "d_in";
  const char* out = "d_out";
  const char* in_items = "d_in_items";
  const char* out_items = "d_out_items";
  const char* count = "num_items";
  const char* init = "init.state";
};

struct RunArguments {
  const char* function = "";
  const cccl_iterator_t* in = nullptr;
  const cccl_iterator_t* out = nullptr;
  const cccl_iterator_t* in_items = nullptr;  // a sort's
  const cccl_iterator_t* out_items = nullptr;
  uint64_t n = 0;
  const cccl_op_t* op = nullptr;
  const cccl_value_t* init = nullptr;  // at most one of these two
  const cccl_iterator_t* future_init = nullptr;
  bool inclusive = false;
  cccl_stream_t stream = nullptr;
  ArgumentNames names;
};

// What a build remembers of the descriptors that it was made from.
struct Origin {
  // The text may be gone by the time of a run, so these are only compared. One pair for each of
  // Spec::functions().
  std::vector<std::pair<const char*, const char*>> names_and_code;
  std::string op_state;  // stands in when a run passes a zeroed operator; may be empty
};

// Memory that a run will touch.
struct Region {
  const char* argument = "";
  const void* data = nullptr;
  uint64_t count = 0;
  const Type* type = nullptr;  // null for plain bytes
  bool written = false;
  const void* twin = nullptr;  // an output and its input share this, and may then be one range

  [[nodiscard]] uint64_t bytes() const { return type != nullptr ? count * type->size : count; }
  [[nodiscard]] uintptr_t begin() const { return reinterpret_cast<uintptr_t>(data); }
};

class Regions {
 public:
  void add(const Region& region) {
    if (region.count != 0) all_.at(size_++) = region;
  }
  [[nodiscard]] std::span<const Region> all() const { return {all_.data(), size_}; }

 private:
  std::array<Region, 5> all_;
  size_t size_ = 0;
};

// Whether these are the function, types and operator that were built. Enough for a size query.
void check_against_build(const RunArguments& arguments, const Spec& spec, const Origin& origin);

// Reads the pointers and states of checked arguments, and lists the memory that they name.
Call read_call(const RunArguments& arguments, const Spec& spec, const Origin& origin,
               Regions& regions);

void check_overlaps(const Regions& regions);

}  // namespace cccl_c
