// A prepared call of one of the C library's run functions, made through cccl_stream_run.
#pragma once

#include <cccl/c/stream.h>

#include "bind.hpp"
#include "run_functions.hpp"

namespace cccl_py {

// All of a C call that is the same each time. It has pointers into the Program that made it.
struct Launcher {
  const RunFunction* function = nullptr;
  RunArguments arguments{};
  cccl_stream_run_t options{};
  std::array<cccl_iterator_t, kMaxIterators> iterators{};
  size_t num_iterators = 0;
  size_t num_operators = 0;
  // For each iterator, its parameter or -1, and whether its layout is "last".
  std::array<int, kMaxIterators> sources{};
  std::array<int, kMaxIterators> keeps_last{};
  Ref allocate;
};

const Launcher* launcher_in(PyObject* capsule);

// Runs with the GIL released. `init` is bytes or None. Gives the bytes that were written for an
// output whose data is not set, or None.
Ref launch(const Launcher& launcher, const Bound& bound, PyObject* states, PyObject* init,
           void* stream);

}  // namespace cccl_py
