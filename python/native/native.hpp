// cccl_c._native: the two steps of a call that would be too slow in Python. It uses CPython's
// stable ABI, and links neither the C library nor an array library. _native.pyi has the interface.
#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <utility>

namespace cccl_py {

// An owned reference, or null where Python has an exception set.
class Ref {
 public:
  Ref() = default;
  explicit Ref(PyObject* object) : object_(object) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }

  explicit operator bool() const { return object_ != nullptr; }
  [[nodiscard]] PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_ = nullptr;
};

inline Ref call(PyObject* function, PyObject* argument) {
  return Ref(PyObject_CallFunctionObjArgs(function, argument, nullptr));
}

inline bool has_arguments(Py_ssize_t given, Py_ssize_t wanted) {
  if (given != wanted) PyErr_Format(PyExc_TypeError, "takes %zd arguments, not %zd", wanted, given);
  return given == wanted;
}

// bind.cpp
PyObject* bind(PyObject* module, PyObject* const* args, Py_ssize_t count);

// arrays.cpp
PyObject* buffer_address(PyObject* module, PyObject* array);

// launch.cpp
PyObject* connect(PyObject* module, PyObject* args);
PyObject* prepare(PyObject* module, PyObject* args);
PyObject* launch(PyObject* module, PyObject* const* args, Py_ssize_t count);
PyObject* load(PyObject* module, PyObject* args);
PyObject* synchronize(PyObject* module, PyObject* args);

}  // namespace cccl_py
