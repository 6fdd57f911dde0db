// Binds dense arrays as pointers. It refuses nothing: _arguments.py converts or explains the rest.
#include <cccl/c/stream.h>

#include <cstdint>

#include "native.hpp"

namespace cccl_py {
namespace {

// The members of _libraries.Binder, and of the values of its `elements`.
enum BinderField { kElements, kRead, kSharesGaps, kCurrentStream, kNoteWrite };
enum ElementField { kArgumentType, kAlignment, kHasGaps };

// The two letters of a parameter in Algorithm.roles. Any other shape is a digit: a fixed length.
constexpr char kInput = 'r';
constexpr char kOutput = 'w';
constexpr char kVector = 'v';
constexpr char kAnyShape = 'a';
constexpr char kSameShape = 's';

struct Array {
  Ref element;
  void* address = nullptr;
  Py_ssize_t n = 0;
  int ndim = 0;
  int device = CCCL_DEVICE_HOST;
  bool is_writable = true;
};

Ref attribute(PyObject* object, PyObject*& interned, const char* name) {
  if (interned == nullptr) interned = PyUnicode_InternFromString(name);
  return Ref(interned != nullptr ? PyObject_GetAttr(object, interned) : nullptr);
}

Ref dtype_of(PyObject* array) {
  static PyObject* name = nullptr;
  return attribute(array, name, "dtype");
}

Ref shape_of(PyObject* array) {
  static PyObject* name = nullptr;
  return attribute(array, name, "shape");
}

Ref call(PyObject* function, PyObject* argument) {
  return Ref(PyObject_CallFunctionObjArgs(function, argument, nullptr));
}

// These give the dtype, or null for an array that is not contiguous.
Ref read_buffer(PyObject* object, Array& array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(object, &buffer, PyBUF_C_CONTIGUOUS) != 0) return {};
  array.address = buffer.buf;
  array.n = buffer.itemsize > 0 ? buffer.len / buffer.itemsize : 0;
  array.ndim = buffer.ndim;
  array.is_writable = buffer.readonly == 0;
  PyBuffer_Release(&buffer);
  return dtype_of(object);
}

Ref read_with(PyObject* reader, PyObject* object, Array& array) {
  const Ref facts = call(reader, object);
  if (!facts || facts.get() == Py_None || PyTuple_Size(facts.get()) != 5) return {};
  array.address = PyLong_AsVoidPtr(PyTuple_GetItem(facts.get(), 0));
  array.n = PyLong_AsSsize_t(PyTuple_GetItem(facts.get(), 1));
  array.ndim = static_cast<int>(PyLong_AsLong(PyTuple_GetItem(facts.get(), 2)));
  array.device = static_cast<int>(PyLong_AsLong(PyTuple_GetItem(facts.get(), 3)));
  return Ref(PyErr_Occurred() == nullptr ? Py_NewRef(PyTuple_GetItem(facts.get(), 4)) : nullptr);
}

// Whether the C library can take the array as a pointer.
bool read_dense(PyObject* binder, PyObject* object, bool is_written, Array& array) {
  PyObject* const reader = PyTuple_GetItem(binder, kRead);
  const Ref dtype =
      reader == Py_None ? read_buffer(object, array) : read_with(reader, object, array);
  if (!dtype || (array.address == nullptr && array.n != 0)) return false;
  array.element = Ref(PyObject_GetItem(PyTuple_GetItem(binder, kElements), dtype.get()));
  if (!array.element || array.element.get() == Py_None) return false;
  const size_t alignment = PyLong_AsSize_t(PyTuple_GetItem(array.element.get(), kAlignment));
  if ((reinterpret_cast<uintptr_t>(array.address) & (alignment - 1)) != 0) return false;
  if (!is_written) return true;
  return array.is_writable &&
         (PyTuple_GetItem(array.element.get(), kHasGaps) == Py_False ||
          call(PyTuple_GetItem(binder, kSharesGaps), object).get() == Py_False);
}

// The arrays of one call. The first sets the library, the device and the shape.
class Binding {
 public:
  explicit Binding(Py_ssize_t count)
      : signature_(PyTuple_New(1 + count)), data_(PyList_New(count)), notes_(PyList_New(0)) {}

  bool add(Py_ssize_t index, PyObject* object, const char* role, PyObject* binders) {
    if (!signature_ || !data_ || !notes_) return false;
    if (object == Py_None) return role[0] == kOutput && set(index, Py_None, Py_NewRef(Py_None));
    Ref binder(PyObject_GetItem(binders, reinterpret_cast<PyObject*>(Py_TYPE(object))));
    if (!binder || binder.get() == Py_None || (binder_ && binder.get() != binder_.get()))
      return false;
    Array array;
    if (!read_dense(binder.get(), object, role[0] != kInput, array)) return false;
    if (!binder_) {
      binder_ = std::move(binder);
      n_ = array.n;
      device_ = array.device;
      if (role[1] == kSameShape && array.ndim != 1) {
        shape_ = shape_of(object);
        if (!shape_) return false;
      }
    }
    return array.device == device_ && has_shape(object, array, role[1]) &&
           (role[0] == kInput || note_write(object)) &&
           set(index, PyTuple_GetItem(array.element.get(), kArgumentType),
               PyLong_FromVoidPtr(array.address));
  }

  // The members of _arguments.Bound.
  PyObject* finish(PyObject* arrays) {
    const Ref device(PyLong_FromLong(device_));
    const Ref n(PyLong_FromSsize_t(n_));
    if (!binder_ || !device || !n) return nullptr;
    PyTuple_SetItem(signature_.get(), 0, Py_NewRef(device.get()));
    Ref streams(PyTuple_New(0));
    if (device_ != CCCL_DEVICE_HOST) {
      const Ref stream = call(PyTuple_GetItem(binder_.get(), kCurrentStream), device.get());
      streams = Ref(stream ? PyTuple_Pack(1, stream.get()) : nullptr);
    }
    if (!streams) return nullptr;
    return PyTuple_Pack(8, signature_.get(), n.get(), shape_ ? shape_.get() : n.get(), data_.get(),
                        streams.get(), arrays, notes_.get(), Py_None);
  }

 private:
  bool has_shape(PyObject* object, const Array& array, char rule) const {
    if (rule == kAnyShape) return array.n == n_;
    if (rule == kVector) return array.n == n_ && array.ndim <= 1;
    if (rule != kSameShape) return array.n == rule - '0' && array.ndim <= 1;
    if (!shape_) return array.n == n_ && array.ndim == 1;
    const Ref shape = shape_of(object);
    return shape && PyObject_RichCompareBool(shape.get(), shape_.get(), Py_EQ) == 1;
  }

  bool note_write(PyObject* object) {
    PyObject* const function = PyTuple_GetItem(binder_.get(), kNoteWrite);
    if (function == Py_None) return true;
    const Ref note(PyTuple_Pack(2, function, object));
    return note && PyList_Append(notes_.get(), note.get()) == 0;
  }

  // Takes the reference to `address`.
  bool set(Py_ssize_t index, PyObject* type, PyObject* address) {
    PyTuple_SetItem(signature_.get(), 1 + index, Py_NewRef(type));
    return address != nullptr && PyList_SetItem(data_.get(), index, address) == 0;
  }

  Ref signature_;
  Ref data_;
  Ref notes_;
  Ref binder_;
  Ref shape_;  // null for one dimension
  Py_ssize_t n_ = 0;
  int device_ = CCCL_DEVICE_HOST;
};

}  // namespace

PyObject* bind(PyObject* /*module*/, PyObject* const* args, Py_ssize_t count) {
  char* roles = nullptr;
  Py_ssize_t letters = 0;
  if (!has_arguments(count, 3) || PyBytes_AsStringAndSize(args[0], &roles, &letters) != 0 ||
      !has_arguments(PyTuple_Size(args[1]), letters / 2)) {
    return nullptr;
  }
  Binding binding(letters / 2);
  bool is_dense = true;
  for (Py_ssize_t i = 0; is_dense && i < letters / 2; ++i) {
    is_dense = binding.add(i, PyTuple_GetItem(args[1], i), roles + 2 * i, args[2]);
  }
  if (PyObject* bound = is_dense ? binding.finish(args[1]) : nullptr) return bound;
  // Whatever an array's library raised, the conversion meets it again, and names the argument.
  if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) == 0) return nullptr;
  PyErr_Clear();
  return Py_NewRef(Py_None);
}

PyObject* buffer_address(PyObject* /*module*/, PyObject* array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array, &buffer, PyBUF_STRIDES) != 0) return nullptr;
  void* const address = buffer.buf;
  PyBuffer_Release(&buffer);
  return PyLong_FromVoidPtr(address);
}

}  // namespace cccl_py
