// The CPU's worker threads.
#pragma once

#include <cstdint>

namespace cccl_c::cpu {

// A borrowed callable, which unlike std::function never allocates.
template <class... Args>
class Callback {
 public:
  template <class Function>
  Callback(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* erased, Args... args) {
          (*static_cast<const Function*>(erased))(args...);
        }) {}

  void operator()(Args... args) const { call_(function_, args...); }

 private:
  const void* function_;
  void (*call_)(const void*, Args...);
};

// Calls work(0) on this thread, and work(1), work(2)... on as many others as are free, up to
// `workers` in all. Any one call must be able to do the whole job, and only the first may throw.
void share_work(uint64_t workers, Callback<unsigned> work);

}  // namespace cccl_c::cpu
