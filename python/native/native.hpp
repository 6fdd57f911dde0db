// cccl_c._native: the path of every call, which would be too slow in Python. It uses CPython's
// stable ABI, and links neither the C library nor an array library. _native.pyi has the interface.
// A function that gives null or false has set an exception, unless it says otherwise.
#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <utility>

namespace cccl_py {

// An owned reference, or null.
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

  static Ref share(PyObject* object) { return Ref(Py_XNewRef(object)); }

  explicit operator bool() const { return object_ != nullptr; }
  [[nodiscard]] PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_ = nullptr;
};

template <class... Objects>
Ref call(PyObject* function, Objects*... arguments) {
  return Ref(PyObject_CallFunctionObjArgs(function, arguments..., nullptr));
}

// The name of an attribute, interned at its first use.
class Name {
 public:
  explicit constexpr Name(const char* text) noexcept : text_(text) {}

  Ref of(PyObject* object) { return Ref(intern() ? PyObject_GetAttr(object, name_) : nullptr); }

  template <class... Objects>
  Ref call_on(PyObject* object, Objects*... arguments) {
    return Ref(intern() ? PyObject_CallMethodObjArgs(object, name_, arguments..., nullptr)
                        : nullptr);
  }

 private:
  bool intern() {
    if (name_ == nullptr) name_ = PyUnicode_InternFromString(text_);
    return name_ != nullptr;
  }

  const char* text_;
  PyObject* name_ = nullptr;
};

// arrays.cpp
PyObject* buffer_address(PyObject* module, PyObject* array);

// dispatch.cpp
PyObject* run(PyObject* dispatcher, PyObject* const* args, Py_ssize_t count);

// launcher.cpp
PyObject* connect(PyObject* module, PyObject* args);
PyObject* prepare(PyObject* module, PyObject* args);
PyObject* load(PyObject* module, PyObject* args);
PyObject* synchronize(PyObject* module, PyObject* args);

// signals.cpp
PyObject* interruptible(PyObject* module, PyObject* function);

}  // namespace cccl_py
