#include "native.hpp"

namespace cccl_py {
namespace {

template <class Function>
PyCFunction as_method(Function* function) noexcept {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

PyMethodDef methods[] = {
    {"bind", as_method(bind), METH_FASTCALL},     {"buffer_address", buffer_address, METH_O},
    {"connect", connect, METH_VARARGS},           {"prepare", prepare, METH_VARARGS},
    {"launch", as_method(launch), METH_FASTCALL}, {"load", load, METH_VARARGS},
    {"synchronize", synchronize, METH_VARARGS},   {},
};

PyModuleDef module{PyModuleDef_HEAD_INIT, "cccl_c._native", nullptr, -1, methods};

}  // namespace
}  // namespace cccl_py

// NOLINTNEXTLINE(bugprone-reserved-identifier): CPython fixes the name
PyMODINIT_FUNC PyInit__native() { return PyModule_Create(&cccl_py::module); }
