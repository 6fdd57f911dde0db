// A prepared call of one of the C library's run functions, made through cccl_stream_run.
#pragma once

#include <cccl/c/debug.h>
#include <cccl/c/stream.h>

#include "bind.hpp"
#include "run_functions.hpp"

namespace cccl_py {

// Where an iterator's data comes from.
struct Source {
  int parameter = -1;
  int first = 0;        // the element at which it starts
  int keeps_last = 0;   // its layout is "last"
  int takes_sizes = 0;  // its layout is "position"
};

// All of a C call that is the same each time. It has pointers into the Program that made it.
struct Launcher {
  const RunFunction* function = nullptr;
  RunArguments arguments{};
  cccl_stream_run_t options{};
  std::array<cccl_iterator_t, kMaxIterators> iterators{};
  size_t num_iterators = 0;
  size_t num_operators = 0;
  std::array<Source, kMaxIterators> sources{};
  Ref allocate;
  Ref explain;
};

const Launcher* launcher_in(PyObject* capsule);

// Runs with the GIL released. `init` is None, bytes, or a tuple with those of each value. Gives the
// bytes that were written for an output whose data is not set, or None.
Ref launch(const Launcher& launcher, const Bound& bound, const Sizes& sizes, PyObject* states,
           PyObject* init, void* stream);

// The checks that debug mode has left out of this thread's runs since the last time.
uint32_t take_skipped_checks();

}  // namespace cccl_py
