// The arguments of one call, as the C library takes them.
#pragma once

#include <array>

#include "native.hpp"
#include "run_functions.hpp"

namespace cccl_py {

constexpr size_t kMaxParameters = 8;

// A pointer, an iterator's state, or neither for an output that is yet to be made.
struct Data {
  bool is_set = false;
  void* address = nullptr;
  size_t bytes = 0;  // of a dense array
  Ref state;

  // From an int, bytes or None.
  bool set(PyObject* object);
};

// Its sequences follow the algorithm's parameters.
struct Bound {
  Ref signature;  // the device, then each ArgumentType, or None for a new output
  Sizes sizes{0, 1, 1};
  Ref shape;  // of a new output; null if it is a vector of the first size
  std::array<Data, kMaxParameters> data;
  Ref likes;  // a tuple with an array of each ArgumentType's library

  // Where the arrays' libraries use them. It is the default, and `other_streams` is null or a
  // tuple.
  bool has_stream = false;
  void* stream = nullptr;
  Ref other_streams;

  // Dense arrays may have a function to call with those that are written. A conversion does that.
  PyObject* note_writes = nullptr;
  Ref written;
  Ref conversion;

  // From a _description.Extent.
  bool set_extent(PyObject* extent);
};

// False, with no exception, unless all are dense arrays of one library and device whose shapes fit.
// An interrupt stays set. Unless it is None, `measure(option, shapes)` says whether they do.
bool bind_dense(const char* roles, PyObject* arrays, PyObject* binders, PyObject* measure,
                PyObject* option, Bound& bound);

// From an _arguments.Conversion.
bool bind_converted(Ref conversion, Bound& bound);

}  // namespace cccl_py
