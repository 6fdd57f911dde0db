// The checked arguments of one run.
#pragma once

#include <cccl/c/error.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "model/description.hpp"
#include "model/shape.hpp"

namespace cccl_c {

struct RunFailure;

struct Call {
  const char* function = "";  // the entry point; static text
  // The address of a pointer's data, or of the host bytes of a state; null if there is none.
  std::array<void*, kMostIterators> iterators{};
  std::array<const void*, kMostOperators> operators{};
  // The most elements that an array may hold, or the greatest number that a count does.
  std::array<uint64_t, kMostIterators> limits{};
  // Host bytes for CCCL_VALUE_INIT, the target's memory for CCCL_FUTURE_VALUE_INIT, or null.
  const void* init = nullptr;
  uint64_t n = 0;
  Shape shape;
  uint64_t options = 0;              // that the function implies
  const void* parameters = nullptr;  // checked values, in a struct of the algorithm's own
  void* storage = nullptr;           // at least the size asked for, but unaligned and dirty
  cccl_stream_t stream = nullptr;
  cccl_check_mode_t mode = CCCL_CHECK_DEFAULT;
  std::vector<std::shared_ptr<char[]>> padded_states;  // copies that the addresses may lead to

  // These are debug mode's.
  size_t storage_room = SIZE_MAX;  // what does not fit in this many bytes goes to `more_storage`
  void* more_storage = nullptr;
  RunFailure* failure = nullptr;  // receives the report of a failure
};

}  // namespace cccl_c
