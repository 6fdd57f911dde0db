// Binds dense arrays as pointers. It refuses nothing: _arguments.py converts or explains the rest.
#include <cstdint>

#include "arrays.hpp"

namespace cccl_py {
namespace {

// The members of _libraries.Binder, and of the values of its `elements`.
enum BinderField { kElements, kReader, kCurrentStream, kNoteWrites };
enum ElementField { kArgumentType, kAlignment, kInputObstacles, kOutputObstacles };

// The two letters of a parameter in Algorithm.roles. Any other shape is a digit: a fixed length.
constexpr char kInput = 'r';
constexpr char kOutput = 'w';
constexpr char kVector = 'v';
constexpr char kAnyShape = 'a';
constexpr char kSameShape = 's';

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

// The array's ArgumentType, or null unless the C library can take it as a pointer.
Ref pointer_type(PyObject* binder, PyObject* object, bool is_written, Array& array) {
  if (!read_contiguous(PyTuple_GetItem(binder, kReader), object, array)) return {};
  if ((array.address == nullptr && array.n != 0) || (is_written && !array.is_writable)) return {};
  const Ref dtype = dtype_of(object);
  const Ref element(dtype ? PyObject_GetItem(PyTuple_GetItem(binder, kElements), dtype.get())
                          : nullptr);
  if (!element || element.get() == Py_None) return {};
  const size_t alignment = PyLong_AsSize_t(PyTuple_GetItem(element.get(), kAlignment));
  if ((reinterpret_cast<uintptr_t>(array.address) & (alignment - 1)) != 0) return {};
  PyObject* const obstacles =
      PyTuple_GetItem(element.get(), is_written ? kOutputObstacles : kInputObstacles);
  for (Py_ssize_t i = PyTuple_Size(obstacles) - 1; i >= 0; --i) {
    if (call(PyTuple_GetItem(obstacles, i), object).get() != Py_False) return {};
  }
  return Ref(Py_NewRef(PyTuple_GetItem(element.get(), kArgumentType)));
}

// The arrays of one call. The first sets the library, the device and the shape.
class Binding {
 public:
  explicit Binding(Py_ssize_t count)
      : signature_(PyTuple_New(1 + count)), data_(PyList_New(count)), written_(PyList_New(0)) {}

  bool add(Py_ssize_t index, PyObject* object, const char* role, PyObject* binders) {
    if (!signature_ || !data_ || !written_) return false;
    if (object == Py_None) return role[0] == kOutput && set(index, Py_None, Py_NewRef(Py_None));
    Ref binder(PyObject_GetItem(binders, reinterpret_cast<PyObject*>(Py_TYPE(object))));
    if (!binder || binder.get() == Py_None || (binder_ && binder.get() != binder_.get()))
      return false;
    Array array;
    const Ref type = pointer_type(binder.get(), object, role[0] != kInput, array);
    if (!type) return false;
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
           (role[0] == kInput || PyList_Append(written_.get(), object) == 0) &&
           set(index, type.get(), PyLong_FromVoidPtr(array.address));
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
    const Ref notes = streams ? write_notes() : Ref();
    if (!notes) return nullptr;
    return PyTuple_Pack(8, signature_.get(), n.get(), shape_ ? shape_.get() : n.get(), data_.get(),
                        streams.get(), arrays, notes.get(), Py_None);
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

  [[nodiscard]] Ref write_notes() const {
    PyObject* const function = PyTuple_GetItem(binder_.get(), kNoteWrites);
    if (function == Py_None || PyList_Size(written_.get()) == 0) return Ref(PyTuple_New(0));
    const Ref note(PyTuple_Pack(2, function, written_.get()));
    return Ref(note ? PyTuple_Pack(1, note.get()) : nullptr);
  }

  // Takes the reference to `address`.
  bool set(Py_ssize_t index, PyObject* type, PyObject* address) {
    PyTuple_SetItem(signature_.get(), 1 + index, Py_NewRef(type));
    return address != nullptr && PyList_SetItem(data_.get(), index, address) == 0;
  }

  Ref signature_;
  Ref data_;
  Ref written_;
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

}  // namespace cccl_py
