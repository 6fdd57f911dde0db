#include "arrays.hpp"

#include <cstdint>

namespace cccl_py {
namespace {

// From DLPack 1.3, which fixes these layouts for all of major version 1.
constexpr int32_t kDLCPU = 1;
constexpr int32_t kDLCUDA = 2;

struct DLTensor {
  void* data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint32_t dtype;
  const int64_t* shape;
  const int64_t* strides;  // in elements
  uint64_t byte_offset;
};

struct DLPackExchangeAPI {
  uint32_t major;
  uint32_t minor;
  const DLPackExchangeAPI* prev_api;
  void* managed_tensor_allocator;
  void* managed_tensor_from_py_object_no_sync;
  void* managed_tensor_to_py_object_no_sync;
  int (*dltensor_from_py_object_no_sync)(void* object, DLTensor* out);
};

bool read_by_dlpack(PyObject* capsule, PyObject* object, Array& array) {
  const auto* api =
      static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(capsule, "dlpack_exchange_api"));
  while (api != nullptr && api->major != 1) api = api->prev_api;
  DLTensor tensor{};
  if (api == nullptr || api->dltensor_from_py_object_no_sync == nullptr ||
      api->dltensor_from_py_object_no_sync(object, &tensor) != 0 ||
      (tensor.device_type != kDLCPU && tensor.device_type != kDLCUDA)) {
    return false;
  }
  bool is_contiguous = true;
  array.n = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    if (tensor.strides != nullptr && tensor.shape[axis] > 1 && tensor.strides[axis] != array.n) {
      is_contiguous = false;
    }
    array.n *= tensor.shape[axis];
  }
  array.address = static_cast<char*>(tensor.data) + tensor.byte_offset;
  array.ndim = tensor.ndim;
  array.device = tensor.device_type == kDLCUDA ? tensor.device_id : CCCL_DEVICE_HOST;
  return is_contiguous;
}

bool read_buffer(PyObject* object, Array& array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(object, &buffer, PyBUF_C_CONTIGUOUS) != 0) return false;
  array.address = buffer.buf;
  array.n = buffer.itemsize > 0 ? buffer.len / buffer.itemsize : 0;
  array.ndim = buffer.ndim;
  array.is_writable = buffer.readonly == 0;
  PyBuffer_Release(&buffer);
  return true;
}

constinit Name data_name("data");
constinit Name ptr_name("ptr");
constinit Name device_id_name("device_id");
constinit Name size_name("size");
constinit Name ndim_name("ndim");
constinit Name contiguous_name("_c_contiguous");  // the public `flags` costs more than all the rest

// -1 with an exception set if there is none.
Py_ssize_t integer(Name& name, PyObject* object) {
  const Ref value = PyErr_Occurred() == nullptr ? name.of(object) : Ref();
  return value ? PyLong_AsSsize_t(value.get()) : -1;
}

bool read_cupy(PyObject* object, Array& array) {
  const Ref data = contiguous_name.of(object).get() == Py_True ? data_name.of(object) : Ref();
  if (!data) return false;
  array.address = reinterpret_cast<void*>(integer(ptr_name, data.get()));
  array.device = static_cast<int>(integer(device_id_name, data.get()));
  array.n = integer(size_name, object);
  array.ndim = static_cast<int>(integer(ndim_name, object));
  return array.ndim >= 0 && array.device >= 0;
}

bool read_by_function(PyObject* function, PyObject* object, Array& array) {
  const Ref facts = call(function, object);
  if (!facts || facts.get() == Py_None || PyTuple_Size(facts.get()) != 4) return false;
  array.address = PyLong_AsVoidPtr(PyTuple_GetItem(facts.get(), 0));
  array.n = PyLong_AsSsize_t(PyTuple_GetItem(facts.get(), 1));
  array.ndim = static_cast<int>(PyLong_AsLong(PyTuple_GetItem(facts.get(), 2)));
  array.device = static_cast<int>(PyLong_AsLong(PyTuple_GetItem(facts.get(), 3)));
  return PyErr_Occurred() == nullptr;
}

}  // namespace

bool read_contiguous(PyObject* reader, PyObject* object, Array& array) {
  if (reader == Py_None) return read_buffer(object, array);
  if (PyUnicode_CheckExact(reader)) return read_cupy(object, array);
  return PyCapsule_CheckExact(reader) ? read_by_dlpack(reader, object, array)
                                      : read_by_function(reader, object, array);
}

PyObject* buffer_address(PyObject* /*module*/, PyObject* array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array, &buffer, PyBUF_STRIDES) != 0) return nullptr;
  void* const address = buffer.buf;
  PyBuffer_Release(&buffer);
  return PyLong_FromVoidPtr(address);
}

}  // namespace cccl_py
