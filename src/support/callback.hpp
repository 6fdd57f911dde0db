// A borrowed callable, which unlike std::function never allocates.
#pragma once

namespace cccl_c {

template <class... Args>
class Callback {
 public:
  // One that does nothing.
  Callback() = default;
  template <class Function>
  Callback(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* erased, Args... args) {
          (*static_cast<const Function*>(erased))(args...);
        }) {}

  void operator()(Args... args) const { call_(function_, args...); }

 private:
  const void* function_ = nullptr;
  void (*call_)(const void*, Args...) = [](const void*, Args...) {};
};

}  // namespace cccl_c
