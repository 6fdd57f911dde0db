// Reads a contiguous array through its library's protocols or attributes.
#pragma once

#include <cccl/c/stream.h>

#include "native.hpp"

namespace cccl_py {

struct Array {
  void* address = nullptr;
  Py_ssize_t n = 0;
  int ndim = 0;
  int device = CCCL_DEVICE_HOST;
  bool is_writable = true;
};

// `reader` is a Library's. False if the array is not contiguous, or with an exception set.
bool read_contiguous(PyObject* reader, PyObject* object, Array& array);

}  // namespace cccl_py
