#include "error/float_mode.hpp"
#include "native.hpp"

namespace cccl_py {
namespace {

PyObject* keep_subnormals(PyObject* /*module*/, PyObject* args) {
  PyObject* const function = PyTuple_GetItem(args, 0);
  const Ref rest(function != nullptr ? PyTuple_GetSlice(args, 1, PyTuple_Size(args)) : nullptr);
  const cccl_c::StandardFloatMode standard;
  return rest ? PyObject_CallObject(function, rest.get()) : nullptr;
}

PyMethodDef functions[] = {
    {"buffer_address", buffer_address, METH_O},
    {"connect", connect, METH_VARARGS},
    {"prepare", prepare, METH_VARARGS},
    {"load", load, METH_VARARGS},
    {"synchronize", synchronize, METH_VARARGS},
    {"interruptible", interruptible, METH_O},
    {"keep_subnormals", keep_subnormals, METH_VARARGS},
    {},
};

PyMethodDef run_method{"run", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(run)),
                       METH_FASTCALL};

PyModuleDef definition{PyModuleDef_HEAD_INIT, "cccl_c._native", nullptr, -1, functions};

PyObject* create_module() {
  Ref module(PyModule_Create(&definition));
  // A method of any class that takes it as an attribute.
  const Ref method(module ? PyDescr_NewMethod(&PyBaseObject_Type, &run_method) : nullptr);
  return method && PyModule_AddObjectRef(module.get(), "run", method.get()) == 0 ? module.release()
                                                                                 : nullptr;
}

}  // namespace
}  // namespace cccl_py

// NOLINTNEXTLINE(bugprone-reserved-identifier): CPython fixes the name
PyMODINIT_FUNC PyInit__native() { return cccl_py::create_module(); }
