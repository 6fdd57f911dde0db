// Dispatcher.run: bind the arguments, find the code for their types, make the outputs, and launch.
// Whatever a call on dense arrays does not need is left to Python.
#include "error/float_mode.hpp"
#include "launcher.hpp"

namespace cccl_py {
namespace {

// The members of Dispatcher._tables, and of the values of its specializations.
enum TableField { kRoles, kBinders, kMeasure, kSpecializations };
enum EntryField { kLauncher, kFills, kInit, kAllocations, kSpecialization };

constinit Name tables_name("_tables");
constinit Name stream_handle_name("_stream_handle");
constinit Name convert_name("_convert");
constinit Name specialize_name("_specialize");
constinit Name fail_name("_fail");
constinit Name check_name("check");
constinit Name init_bytes_name("init_bytes");
constinit Name restore_name("restore");
constinit Name warn_name("warn");
constinit Name finish_name("finish");
constinit Name put_name("_put");
constinit Name states_name("states");

// Those of a Python function that captures arrays are not, until those have been put in place.
bool are_bytes(PyObject* states) {
  for (Py_ssize_t i = 0; i < Py_SIZE(states); ++i) {
    if (!PyBytes_Check(PyTuple_GetItem(states, i))) return false;
  }
  return true;
}

// A list with the first and the last address, plus one, of each dense array that is written.
Ref written_ranges(const char* roles, const Bound& bound) {
  Ref ranges(PyList_New(0));
  for (Py_ssize_t i = 0; ranges && i < Py_SIZE(bound.likes.get()); ++i) {
    const Data& data = bound.data[i];
    if (roles[2 * i] == 'r' || !data.is_set) continue;
    const auto begin = reinterpret_cast<unsigned long long>(data.address);
    const Ref range(Py_BuildValue("KK", begin, begin + data.bytes));
    if (!range || PyList_Append(ranges.get(), range.get()) != 0) return {};
  }
  return ranges;
}

bool bind(PyObject* dispatcher, PyObject* tables, PyObject* arrays, PyObject* stream,
          PyObject* option, Ref& states, Bound& bound) {
  char* roles = nullptr;
  Py_ssize_t letters = 0;
  if (PyBytes_AsStringAndSize(PyTuple_GetItem(tables, kRoles), &roles, &letters) != 0) return false;
  if (!PyTuple_CheckExact(arrays) || 2 * Py_SIZE(arrays) != letters ||
      Py_SIZE(arrays) > Py_ssize_t{kMaxParameters}) {
    PyErr_SetString(PyExc_TypeError, "arrays must be a tuple with an item for each parameter");
    return false;
  }
  if (!PyTuple_CheckExact(states.get())) {
    PyErr_SetString(PyExc_TypeError, "states must be a tuple");
    return false;
  }
  if (bind_dense(roles, arrays, PyTuple_GetItem(tables, kBinders),
                 PyTuple_GetItem(tables, kMeasure), option, bound)) {
    if (are_bytes(states.get())) return true;
    const Ref ranges = written_ranges(roles, bound);
    const Ref handle =
        stream != Py_None ? Ref::share(stream) : Ref(PyLong_FromVoidPtr(bound.stream));
    if (!ranges || !handle) return false;
    Ref placed = put_name.call_on(dispatcher, states.get(), bound.signature.get(), ranges.get(),
                                  handle.get());
    if (placed && placed.get() != Py_None) {
      states = std::move(placed);
      return true;
    }
  }
  if (PyErr_Occurred() != nullptr ||
      !bind_converted(convert_name.call_on(dispatcher, arrays, stream, option, states.get()),
                      bound)) {
    return false;
  }
  states = states_name.of(bound.conversion.get());
  return static_cast<bool>(states);
}

Ref find_entry(PyObject* dispatcher, PyObject* tables, PyObject* signature) {
  Ref known =
      Ref::share(PyDict_GetItemWithError(PyTuple_GetItem(tables, kSpecializations), signature));
  if (known || PyErr_Occurred() != nullptr) return known;
  return specialize_name.call_on(dispatcher, signature);
}

// Gives `arrays` with the new ones in their places.
Ref allocate(PyObject* allocations, PyObject* arrays, void* stream, Bound& bound) {
  if (Py_SIZE(allocations) == 0) return Ref::share(arrays);
  Ref results(PySequence_List(arrays));
  const Ref shape =
      bound.shape ? Ref::share(bound.shape.get()) : Ref(PyLong_FromSize_t(bound.sizes[0]));
  const Ref handle(PyLong_FromVoidPtr(stream));
  if (!results || !shape || !handle) return {};
  PyObject* const device = PyTuple_GetItem(bound.signature.get(), 0);
  for (Py_ssize_t i = 0; i < Py_SIZE(allocations); ++i) {
    enum { kIndex, kLike, kAllocator, kDType };
    const auto field = [&](int which) {
      return PyTuple_GetItem(PyTuple_GetItem(allocations, i), which);
    };
    const Py_ssize_t index = PyLong_AsSsize_t(field(kIndex));
    PyObject* const like = PyTuple_GetItem(bound.likes.get(), PyLong_AsSsize_t(field(kLike)));
    const Ref made =
        call(field(kAllocator), shape.get(), field(kDType), like, device, handle.get());
    if (!made || !bound.data[index].set(PyTuple_GetItem(made.get(), 1))) return {};
    PyList_SetItem(results.get(), index, Py_NewRef(PyTuple_GetItem(made.get(), 0)));
  }
  return results;
}

// Runs what gives new arrays their first contents.
bool fill(PyObject* fills, const Bound& bound, PyObject* states, void* stream) {
  for (Py_ssize_t i = 0; i < Py_SIZE(fills); ++i) {
    const Launcher* const launcher = launcher_in(PyTuple_GetItem(fills, i));
    if (launcher == nullptr ||
        !launch(*launcher, bound, {bound.sizes[0], 1, 1}, states, Py_None, stream)) {
      return false;
    }
  }
  return true;
}

PyObject* or_none(const Ref& object) { return object ? object.get() : Py_None; }

// Lets the dispatcher see the exception that is set, and raise it or another.
PyObject* fail(PyObject* dispatcher, const Bound& bound) {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (fail_name.call_on(dispatcher, value, or_none(bound.conversion))) {
    PyErr_Restore(type, value, traceback);
  } else {
    const std::array dropped{Ref(type), Ref(value), Ref(traceback)};
  }
  return nullptr;
}

bool warn_of(uint32_t skipped_checks, PyObject* specialization) {
  if (skipped_checks == 0) return true;
  const Ref bits(PyLong_FromUnsignedLong(skipped_checks));
  return bits && warn_name.call_on(specialization, bits.get());
}

}  // namespace

PyObject* run(PyObject* dispatcher, PyObject* const* args, Py_ssize_t count) {
  if (count < 3 || count > 5) return PyErr_Format(PyExc_TypeError, "run takes 3 to 5 arguments");
  const cccl_c::StandardFloatMode standard;  // in the conversions of arguments too
  PyObject* const arrays = args[0];
  Ref states = Ref::share(args[2]);
  const bool has_init = count > 3 && args[3] != Py_None;
  PyObject* const option = count > 4 ? args[4] : Py_None;
  const Ref given_stream =
      args[1] == Py_None ? Ref::share(Py_None) : stream_handle_name.call_on(dispatcher, args[1]);
  const Ref tables = given_stream ? tables_name.of(dispatcher) : Ref();
  Bound bound;
  if (!tables ||
      !bind(dispatcher, tables.get(), arrays, given_stream.get(), option, states, bound)) {
    return nullptr;
  }

  const Ref entry = find_entry(dispatcher, tables.get(), bound.signature.get());
  if (!entry) return nullptr;
  PyObject* const specialization = PyTuple_GetItem(entry.get(), kSpecialization);
  const Ref init = has_init ? init_bytes_name.call_on(specialization, args[3])
                            : Ref::share(PyTuple_GetItem(entry.get(), kInit));
  if (!init) return nullptr;
  const bool is_empty = bound.sizes[0] == 0;
  if ((bound.conversion || is_empty) &&
      !check_name.call_on(specialization, or_none(bound.conversion),
                          is_empty ? Py_True : Py_False)) {
    return nullptr;
  }

  void* const stream = args[1] == Py_None ? bound.stream : PyLong_AsVoidPtr(given_stream.get());
  Ref results = allocate(PyTuple_GetItem(entry.get(), kAllocations), arrays, stream, bound);
  const Launcher* launcher =
      results ? launcher_in(PyTuple_GetItem(entry.get(), kLauncher)) : nullptr;
  if (launcher == nullptr) return nullptr;
  if (bound.written && !call(bound.note_writes, bound.written.get())) return nullptr;
  if (!fill(PyTuple_GetItem(entry.get(), kFills), bound, states.get(), stream)) return nullptr;
  take_skipped_checks();  // a fill runs none of the user's operators
  const Ref returned = launch(*launcher, bound, bound.sizes, states.get(), init.get(), stream);
  if (!returned) return fail(dispatcher, bound);
  const uint32_t skipped_checks = take_skipped_checks();

  if (bound.conversion && !restore_name.call_on(bound.conversion.get(), results.get()))
    return nullptr;
  // A warning may be raised as an error, so the results are in their places by now.
  if (!warn_of(skipped_checks, specialization)) return nullptr;
  if (returned.get() == Py_None) return results.release();
  const Ref n(PyLong_FromSize_t(bound.sizes[0]));
  return n ? finish_name.call_on(specialization, results.get(), arrays, returned.get(), n.get())
                 .release()
           : nullptr;
}

}  // namespace cccl_py
