#include "launcher.hpp"

#include <algorithm>
#include <new>

#include "signals.hpp"

namespace cccl_py {
namespace {

constexpr size_t kWord = 8;
constexpr const char* kCapsuleName = "cccl_c.launcher";

struct {
  decltype(&cccl_stream_run) stream_run;
  decltype(&cccl_error_take) error_take;
  decltype(&cccl_take_skipped_checks) take_skipped_checks;
} library;

// Between a failure and taking its error no Python code can run, which might replace that error.
// `thread` is set while the GIL is released.
cccl_status_t run_without_gil(const cccl_stream_run_t& options, PyThreadState*& thread,
                              cccl_error_t*& error) {
  thread = PyEval_SaveThread();
  const cccl_status_t status = library.stream_run(&options);
  error = status != CCCL_SUCCESS ? library.error_take() : nullptr;
  PyEval_RestoreThread(thread);
  return status;
}

PyObject* raise(const Ref& exception) {
  if (exception) {
    PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
  }
  return nullptr;
}

PyObject* run_and_raise(const cccl_stream_run_t& options, PyObject* adopt) {
  PyThreadState* thread = nullptr;
  cccl_error_t* error = nullptr;
  if (run_without_gil(options, thread, error) == CCCL_SUCCESS) return Py_NewRef(Py_None);
  return raise(Ref(PyObject_CallFunction(adopt, "N", PyLong_FromVoidPtr(error))));
}

// The bytes of `object`, which must number `size`.
void* exact_bytes(PyObject* object, size_t size) {
  char* bytes = nullptr;
  Py_ssize_t given = 0;
  if (object == nullptr || PyBytes_AsStringAndSize(object, &bytes, &given) != 0) return nullptr;
  if (static_cast<size_t>(given) == size) return bytes;
  return PyErr_Format(PyExc_ValueError, "a value has %zd bytes, not %zu", given, size);
}

// One launch. It keeps values and the result on the stack, which the library checks with no system
// call.
class Call {
 public:
  Call(const Launcher& launcher, const Bound& bound, const Sizes& sizes)
      : launcher_(launcher),
        bound_(bound),
        arguments_(launcher.arguments),
        options_(launcher.options) {
    options_.run = run;
    options_.allocate = allocate;
    options_.user_data = this;
    arguments_.sizes = sizes;
    arguments_.iterators = iterators_.data();
    std::copy_n(launcher.iterators.begin(), launcher.num_iterators, iterators_.begin());
  }

  bool set_data() {
    for (size_t i = 0; i < launcher_.num_iterators; ++i) {
      const Source& source = launcher_.sources[i];
      const Data* const data = source.parameter >= 0 ? &bound_.data[source.parameter] : nullptr;
      if (cccl_iterator_t& iterator = iterators_[i]; iterator.type == CCCL_POINTER) {
        set_address(static_cast<void*>(&iterator.state), data);
        iterator.state =
            static_cast<char*>(iterator.state) + source.first * iterator.value_type.size;
      } else if (!set_state(i, data)) {
        return false;
      }
    }
    return true;
  }

  bool set_values(PyObject* states, PyObject* init) {
    for (size_t i = 0; i < launcher_.num_operators; ++i) {
      cccl_op_t& op = arguments_.operators[i];
      if (op.type != CCCL_STATEFUL) continue;
      op.state = exact_bytes(PyTuple_GetItem(states, static_cast<Py_ssize_t>(i)), op.size);
      if (op.state == nullptr) return false;
    }
    if (init == Py_None) return true;
    if (!PyTuple_CheckExact(init)) return set_value(0, init);
    for (size_t i = 0; i < kMaxValues; ++i) {
      if (!set_value(i, PyTuple_GetItem(init, static_cast<Py_ssize_t>(i)))) return false;
    }
    return true;
  }

  bool set_streams(void* stream) {
    options_.stream = arguments_.stream = static_cast<cccl_stream_t>(stream);
    if (!bound_.has_stream || (bound_.stream == stream && !bound_.other_streams)) return true;
    const Py_ssize_t count = bound_.other_streams ? Py_SIZE(bound_.other_streams.get()) : 0;
    other_streams_ = zeroed((1 + count) * sizeof(cccl_stream_t));
    if (!other_streams_) return false;
    auto* const others = reinterpret_cast<cccl_stream_t*>(PyBytes_AsString(other_streams_.get()));
    options_.other_streams = others;
    for (Py_ssize_t i = -1; i < count; ++i) {
      void* const other =
          i < 0 ? bound_.stream : PyLong_AsVoidPtr(PyTuple_GetItem(bound_.other_streams.get(), i));
      if (other != stream) others[options_.num_other_streams++] = static_cast<cccl_stream_t>(other);
    }
    return PyErr_Occurred() == nullptr;
  }

  PyObject* execute() {
    std::array<char, CCCL_MAX_RESULT_BYTES> result;
    const auto size = static_cast<Py_ssize_t>(std::min(options_.result_bytes, result.size()));
    options_.result = std::memset(result.data(), 0, size);
    cccl_error_t* error = nullptr;
    SignalWatch watch;
    const cccl_status_t status = run_without_gil(options_, thread_, error);
    const bool is_interrupted = watch.reraise();
    if (status == CCCL_SUCCESS && !is_interrupted) {
      return size != 0 ? PyBytes_FromStringAndSize(result.data(), size) : Py_NewRef(Py_None);
    }
    library.take_skipped_checks();  // or they would pass for the next call's
    if (!allocator_raised_ && !is_interrupted) return raise(explain(error));
    // The exception that is set, an allocator's or a signal handler's, is the one to raise.
    PyObject* type = nullptr;
    PyObject* value = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    if (error != nullptr) raise(explain(error));
    PyErr_Restore(type, value, traceback);
    return nullptr;
  }

 private:
  Ref explain(cccl_error_t* error) const {
    return Ref(PyObject_CallFunction(launcher_.explain.get(), "NO", PyLong_FromVoidPtr(error),
                                     bound_.conversion ? bound_.conversion.get() : Py_None));
  }

  static Ref zeroed(size_t size) {
    Ref bytes(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
    if (bytes) std::memset(PyBytes_AsString(bytes.get()), 0, size);
    return bytes;
  }

  bool set_value(size_t index, PyObject* bytes) {
    cccl_value_t& value = arguments_.values[index];
    value.state = exact_bytes(bytes, value.type.size);
    if (value.state != nullptr && value.type.size <= kWord) {
      value.state = std::memcpy(&short_values_[index], value.state, value.type.size);
    }
    return value.state != nullptr;
  }

  // Only the run is told the address of its result.
  void set_address(void* place, const Data* data) {
    if (data == nullptr) return;
    if (!data->is_set) result_address_ = place;
    std::memcpy(place, static_cast<const void*>(&data->address), sizeof data->address);
  }

  // A state is the index, then for "last" the last index, then the data's bytes or its address.
  // That of "position" has the sizes in place of data.
  bool set_state(size_t index, const Data* data) {
    cccl_iterator_t& iterator = iterators_[index];
    states_[index] = zeroed(iterator.size);
    if (!states_[index]) return false;
    char* const state = PyBytes_AsString(states_[index].get());
    iterator.state = state;
    const Source& source = launcher_.sources[index];
    const uint64_t first = source.first;
    std::memcpy(state, &first, kWord);
    size_t used = kWord;
    if (source.takes_sizes != 0) std::memcpy(state + used, arguments_.sizes.data(), sizeof(Sizes));
    if (source.keeps_last != 0) {
      const uint64_t last = arguments_.sizes[0] - 1;
      std::memcpy(state + std::exchange(used, 2 * kWord), &last, kWord);
    }
    if (data == nullptr || !data->state) {
      set_address(state + used, data);
      return true;
    }
    const void* const bytes = exact_bytes(data->state.get(), iterator.size - used);
    if (bytes != nullptr) std::memcpy(state + used, bytes, iterator.size - used);
    return bytes != nullptr;
  }

  static cccl_status_t run(void* self, void* storage, size_t* storage_bytes, void* d_result) {
    const auto& call = *static_cast<const Call*>(self);
    if (call.allocator_raised_) return CCCL_ERROR_OUT_OF_HOST_MEMORY;
    if (call.result_address_ != nullptr) {
      std::memcpy(call.result_address_, static_cast<const void*>(&d_result), sizeof d_result);
    }
    return call.launcher_.function->call(call.arguments_, storage, storage_bytes);
  }

  static void* allocate(void* self, size_t bytes) {
    auto& call = *static_cast<Call*>(self);
    PyEval_RestoreThread(call.thread_);
    call.storage_ = Ref(PyObject_CallFunction(
        call.launcher_.allocate.get(), "nON", static_cast<Py_ssize_t>(bytes),
        PyTuple_GetItem(call.bound_.likes.get(), 0), PyLong_FromVoidPtr(call.options_.stream)));
    PyObject* const address = call.storage_ ? PyTuple_GetItem(call.storage_.get(), 1) : nullptr;
    void* const data = address != nullptr ? PyLong_AsVoidPtr(address) : nullptr;
    call.allocator_raised_ = PyErr_Occurred() != nullptr;
    call.thread_ = PyEval_SaveThread();
    return data;
  }

  const Launcher& launcher_;
  const Bound& bound_;
  RunArguments arguments_;
  cccl_stream_run_t options_;
  void* result_address_ = nullptr;
  PyThreadState* thread_ = nullptr;
  bool allocator_raised_ = false;
  std::array<cccl_iterator_t, kMaxIterators> iterators_;
  std::array<Ref, kMaxIterators> states_;
  std::array<uint64_t, kMaxValues> short_values_;
  Ref other_streams_;
  Ref storage_;
};

// Converters for PyArg_ParseTuple: an integer as any pointer, and bytes as one struct.
int to_pointer(PyObject* object, void* place) {
  void* const address = PyLong_AsVoidPtr(object);
  std::memcpy(place, static_cast<const void*>(&address), sizeof address);
  return static_cast<int>(PyErr_Occurred() == nullptr);
}

template <class T>
int to_struct(PyObject* object, void* place) {
  const void* const bytes = exact_bytes(object, sizeof(T));
  if (bytes != nullptr) std::memcpy(place, bytes, sizeof(T));
  return static_cast<int>(bytes != nullptr);
}

bool read_descriptors(Launcher& launcher, PyObject* iterators, PyObject* operators) {
  launcher.num_iterators = PyList_Size(iterators);
  launcher.num_operators = PyList_Size(operators);
  if (launcher.num_iterators > kMaxIterators || launcher.num_operators > kMaxOperators) {
    PyErr_SetString(PyExc_ValueError, "too many iterators or operators");
    return false;
  }
  for (size_t i = 0; i < launcher.num_iterators; ++i) {
    Source& source = launcher.sources[i];
    if (PyArg_ParseTuple(PyList_GetItem(iterators, static_cast<Py_ssize_t>(i)), "O&iipp",
                         to_struct<cccl_iterator_t>, &launcher.iterators[i], &source.parameter,
                         &source.first, &source.keeps_last, &source.takes_sizes) == 0) {
      return false;
    }
  }
  for (size_t i = 0; i < launcher.num_operators; ++i) {
    PyObject* const op = PyList_GetItem(operators, static_cast<Py_ssize_t>(i));
    if (to_struct<cccl_op_t>(op, &launcher.arguments.operators[i]) == 0) return false;
  }
  return true;
}

Launcher* contents_of(PyObject* capsule) {
  return static_cast<Launcher*>(PyCapsule_GetPointer(capsule, kCapsuleName));
}

void destroy(PyObject* capsule) {
  Launcher* const launcher = contents_of(capsule);
  launcher->~Launcher();
  PyMem_Free(launcher);
}

Ref new_capsule() {
  void* const memory = PyMem_Malloc(sizeof(Launcher));
  if (memory == nullptr) return Ref(PyErr_NoMemory());
  Ref capsule(PyCapsule_New(new (memory) Launcher, kCapsuleName, destroy));
  if (!capsule) PyMem_Free(memory);
  return capsule;
}

}  // namespace

PyObject* connect(PyObject* /*module*/, PyObject* args) {
  if (PyArg_ParseTuple(args, "O&O&O&O&", to_pointer, &library.stream_run, to_pointer,
                       &library.error_take, to_pointer, &library.take_skipped_checks, to_pointer,
                       &SignalWatch::set_callback) == 0) {
    return nullptr;
  }
  return Py_NewRef(Py_None);
}

PyObject* prepare(PyObject* /*module*/, PyObject* args) {
  Ref capsule = new_capsule();
  if (!capsule) return nullptr;
  Launcher& launcher = *contents_of(capsule.get());
  RunArguments& arguments = launcher.arguments;
  cccl_stream_run_t& options = launcher.options;
  const char* name = nullptr;
  PyObject* iterators = nullptr;
  PyObject* operators = nullptr;
  PyObject* allocate = nullptr;
  PyObject* explain = nullptr;
  Py_ssize_t result_bytes = 0;
  int wait = 0;
  if (PyArg_ParseTuple(args, "sO&O&O&O!O!O&iO&OOnp", &name, to_pointer, &arguments.function,
                       to_pointer, &arguments.build, to_struct<cccl_build_handle_t>, &options.build,
                       &PyList_Type, &iterators, &PyList_Type, &operators,
                       to_struct<decltype(arguments.values)>, &arguments.values, &options.device,
                       to_pointer, &options.workspace, &allocate, &explain, &result_bytes,
                       &wait) == 0 ||
      !read_descriptors(launcher, iterators, operators)) {
    return nullptr;
  }
  launcher.function = find_run_function(name);
  if (launcher.function == nullptr) {
    return PyErr_Format(PyExc_ValueError, "%s is not listed in run_functions.hpp", name);
  }
  launcher.allocate = Ref(Py_NewRef(allocate));
  launcher.explain = Ref(Py_NewRef(explain));
  options.needs_storage = launcher.function->needs_storage;
  options.result_bytes = result_bytes;
  options.wait = wait != 0;
  return capsule.release();
}

const Launcher* launcher_in(PyObject* capsule) { return contents_of(capsule); }

Ref launch(const Launcher& launcher, const Bound& bound, const Sizes& sizes, PyObject* states,
           PyObject* init, void* stream) {
  Call call(launcher, bound, sizes);
  const bool is_ready =
      call.set_data() && call.set_values(states, init) && call.set_streams(stream);
  return Ref(is_ready ? call.execute() : nullptr);
}

uint32_t take_skipped_checks() { return library.take_skipped_checks(); }

PyObject* load(PyObject* /*module*/, PyObject* args) {
  struct Load {
    cccl_status_t (*function)(void* build);
    void* build;
  } step{};
  cccl_stream_run_t options{};
  PyObject* adopt = nullptr;
  if (PyArg_ParseTuple(args, "O&O&iO", to_pointer, &step.function, to_pointer, &step.build,
                       &options.device, &adopt) == 0) {
    return nullptr;
  }
  options.user_data = &step;
  options.run = [](void* user_data, void*, size_t*, void*) {
    const auto& [function, build] = *static_cast<const Load*>(user_data);
    return function(build);
  };
  return run_and_raise(options, adopt);
}

PyObject* synchronize(PyObject* /*module*/, PyObject* args) {
  cccl_stream_run_t options{.wait = true};
  PyObject* adopt = nullptr;
  if (PyArg_ParseTuple(args, "O&iO&O", to_struct<cccl_build_handle_t>, &options.build,
                       &options.device, to_pointer, &options.stream, &adopt) == 0) {
    return nullptr;
  }
  return run_and_raise(options, adopt);
}

}  // namespace cccl_py
