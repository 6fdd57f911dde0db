#include "bind.hpp"

#include <cstdint>

#include "arrays.hpp"

namespace cccl_py {
namespace {

// The members of _libraries.Binder, and of the values of its `elements`.
enum BinderField { kElements, kReader, kCurrentStream, kNoteWrites };
enum ElementField { kArgumentType, kAlignment, kSize, kInputObstacles, kOutputObstacles };

// The two letters of a parameter in Algorithm.roles. Any other shape is a digit: a fixed length.
constexpr char kInput = 'r';
constexpr char kOutput = 'w';
constexpr char kVector = 'v';
constexpr char kAnyShape = 'a';
constexpr char kSameShape = 's';

constexpr uintptr_t kLegacyStream = 1;

constinit Name dtype_name("dtype");
constinit Name shape_name("shape");
constinit Name ptr_name("ptr");
constinit Name bound_name("bound");

// A value of a dict that fills itself, and never drops one. Null for None too.
PyObject* look_up(PyObject* table, PyObject* key) {
  PyObject* value = PyDict_GetItemWithError(table, key);
  if (value == nullptr && PyErr_Occurred() == nullptr)
    value = Ref(PyObject_GetItem(table, key)).get();
  return value != Py_None ? value : nullptr;
}

// It refuses nothing: _arguments.py converts or explains the rest. The first array sets the
// library, the device and the shape.
class DenseBinder {
 public:
  DenseBinder(PyObject* binders, bool is_measured, Bound& bound)
      : binders_(binders), is_measured_(is_measured), bound_(bound) {}

  bool add(Py_ssize_t index, PyObject* object, const char* role) {
    if (object == Py_None) return role[0] == kOutput && set_type(index, Py_None);
    const bool is_first = binder_ == nullptr;
    const bool is_written = role[0] != kInput;
    Array array;
    if (!find_binder(Py_TYPE(object)) || !read_contiguous(reader_, object, array) ||
        !find_element(object) || !is_pointer(object, array, is_written)) {
      return false;
    }
    if (is_first) {
      bound_.sizes[0] = n_ = array.n;
      device_ = array.device;
      if (role[1] == kSameShape && array.ndim != 1) {
        bound_.shape = shape_name.of(object);
        if (!bound_.shape) return false;
      }
    }
    bound_.data[index].is_set = true;
    bound_.data[index].address = array.address;
    bound_.data[index].bytes = array.n * size_;
    return array.device == device_ && has_shape(object, array, role[1]) &&
           (!is_written || add_written(object)) &&
           set_type(index, PyTuple_GetItem(element_, kArgumentType));
  }

  bool finish() {
    const Ref device(PyLong_FromLong(device_));
    if (binder_ == nullptr || !device || !set_type(-1, device.get())) return false;
    if (device_ == CCCL_DEVICE_HOST) return true;
    Ref stream = call(PyTuple_GetItem(binder_, kCurrentStream), device.get());
    if (stream && PyLong_CheckExact(stream.get()) == 0) stream = ptr_name.of(stream.get());
    if (!stream) return false;
    void* const handle = PyLong_AsVoidPtr(stream.get());
    bound_.has_stream = true;
    bound_.stream = reinterpret_cast<uintptr_t>(handle) == kLegacyStream ? nullptr : handle;
    return handle != nullptr || PyErr_Occurred() == nullptr;
  }

 private:
  bool find_binder(PyTypeObject* type) {
    if (type == std::exchange(type_, type)) return true;
    PyObject* const binder = look_up(binders_, reinterpret_cast<PyObject*>(type));
    if (binder == nullptr || binder_ != nullptr) return binder != nullptr && binder == binder_;
    binder_ = binder;
    reader_ = PyTuple_GetItem(binder, kReader);
    PyObject* const note_writes = PyTuple_GetItem(binder, kNoteWrites);
    bound_.note_writes = note_writes != Py_None ? note_writes : nullptr;
    return true;
  }

  bool find_element(PyObject* object) {
    Ref dtype = dtype_name.of(object);
    if (!dtype) return false;
    if (dtype.get() == dtype_.get()) return true;
    dtype_ = std::move(dtype);
    element_ = look_up(PyTuple_GetItem(binder_, kElements), dtype_.get());
    if (element_ == nullptr) return false;
    alignment_ = PyLong_AsSize_t(PyTuple_GetItem(element_, kAlignment));
    size_ = PyLong_AsSize_t(PyTuple_GetItem(element_, kSize));
    return true;
  }

  bool is_pointer(PyObject* object, const Array& array, bool is_written) const {
    const auto address = reinterpret_cast<uintptr_t>(array.address);
    if ((address == 0 && array.n != 0) || (address & (alignment_ - 1)) != 0) return false;
    if (is_written && !array.is_writable) return false;
    PyObject* const obstacles =
        PyTuple_GetItem(element_, is_written ? kOutputObstacles : kInputObstacles);
    for (Py_ssize_t i = Py_SIZE(obstacles) - 1; i >= 0; --i) {
      if (call(PyTuple_GetItem(obstacles, i), object).get() != Py_False) return false;
    }
    return true;
  }

  bool has_shape(PyObject* object, const Array& array, char rule) const {
    if (is_measured_) return rule != kVector || array.ndim == 1;
    if (rule == kAnyShape) return array.n == n_;
    if (rule == kVector) return array.n == n_ && array.ndim <= 1;
    if (rule != kSameShape) return array.n == rule - '0' && array.ndim <= 1;
    if (!bound_.shape) return array.n == n_ && array.ndim == 1;
    const Ref shape = shape_name.of(object);
    return shape && PyObject_RichCompareBool(shape.get(), bound_.shape.get(), Py_EQ) == 1;
  }

  bool add_written(PyObject* object) {
    if (bound_.note_writes == nullptr) return true;
    if (!bound_.written) bound_.written = Ref(PyList_New(0));
    return bound_.written && PyList_Append(bound_.written.get(), object) == 0;
  }

  [[nodiscard]] bool set_type(Py_ssize_t index, PyObject* type) const {
    return PyTuple_SetItem(bound_.signature.get(), 1 + index, Py_NewRef(type)) == 0;
  }

  PyObject* binders_;
  bool is_measured_;
  Bound& bound_;
  Py_ssize_t n_ = 0;
  int device_ = CCCL_DEVICE_HOST;
  PyObject* binder_ = nullptr;
  PyObject* reader_ = nullptr;
  // Those of the last array, which the next one mostly shares.
  PyTypeObject* type_ = nullptr;
  Ref dtype_;
  PyObject* element_ = nullptr;
  size_t alignment_ = 1;
  size_t size_ = 0;
};

bool measure_dense(PyObject* measure, PyObject* option, PyObject* arrays, Bound& bound) {
  const Ref shapes(PyTuple_New(Py_SIZE(arrays)));
  if (!shapes) return false;
  for (Py_ssize_t i = 0; i < Py_SIZE(arrays); ++i) {
    PyObject* const array = PyTuple_GetItem(arrays, i);
    Ref shape = array == Py_None ? Ref::share(array) : shape_name.of(array);
    if (!shape || PyTuple_SetItem(shapes.get(), i, shape.release()) != 0) return false;
  }
  const Ref extent = call(measure, option, shapes.get());
  return extent && bound.set_extent(extent.get());
}

}  // namespace

bool Bound::set_extent(PyObject* extent) {
  PyObject* const given = PyTuple_GetItem(extent, 0);
  const size_t count = Py_SIZE(given);
  for (size_t i = 0; i < count && i < sizes.size(); ++i) {
    sizes[i] = PyLong_AsUnsignedLongLong(PyTuple_GetItem(given, static_cast<Py_ssize_t>(i)));
  }
  shape = Ref::share(PyTuple_GetItem(extent, 1));
  return count != 0 && PyErr_Occurred() == nullptr;
}

bool Data::set(PyObject* object) {
  if (object == nullptr) return false;
  is_set = object != Py_None;
  if (PyBytes_CheckExact(object)) {
    state = Ref::share(object);
  } else if (is_set) {
    address = PyLong_AsVoidPtr(object);
  }
  return address != nullptr || PyErr_Occurred() == nullptr;
}

bool bind_dense(const char* roles, PyObject* arrays, PyObject* binders, PyObject* measure,
                PyObject* option, Bound& bound) {
  const Py_ssize_t count = Py_SIZE(arrays);
  bound.signature = Ref(PyTuple_New(1 + count));
  bound.likes = Ref::share(arrays);
  DenseBinder binder(binders, measure != Py_None, bound);
  bool is_dense = static_cast<bool>(bound.signature);
  for (Py_ssize_t i = 0; is_dense && i < count; ++i) {
    is_dense = binder.add(i, PyTuple_GetItem(arrays, i), roles + 2 * i);
  }
  is_dense = is_dense && (measure == Py_None || measure_dense(measure, option, arrays, bound));
  if (is_dense && binder.finish()) return true;
  // Whatever an array's library raised, the conversion meets it again, and names the argument.
  if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) != 0) PyErr_Clear();
  return false;
}

bool bind_converted(Ref conversion, Bound& bound) {
  const Ref fields = conversion ? bound_name.call_on(conversion.get()) : Ref();
  PyObject* signature = nullptr;
  PyObject* extent = nullptr;
  PyObject* data = nullptr;
  PyObject* streams = nullptr;
  PyObject* likes = nullptr;
  bound = {};
  if (!fields ||
      PyArg_ParseTuple(fields.get(), "OOO!O!O!", &signature, &extent, &PyList_Type, &data,
                       &PyTuple_Type, &streams, &PyTuple_Type, &likes) == 0 ||
      !bound.set_extent(extent)) {
    return false;
  }
  bound.signature = Ref::share(signature);
  bound.likes = Ref::share(likes);
  bound.conversion = std::move(conversion);
  for (Py_ssize_t i = 0; i < Py_SIZE(data); ++i) {
    if (!bound.data[i].set(PyList_GetItem(data, i))) return false;
  }
  bound.has_stream = Py_SIZE(streams) > 0;
  if (!bound.has_stream) return true;
  bound.stream = PyLong_AsVoidPtr(PyTuple_GetItem(streams, 0));
  bound.other_streams = Ref(PyTuple_GetSlice(streams, 1, Py_SIZE(streams)));
  return PyErr_Occurred() == nullptr;
}

}  // namespace cccl_py
