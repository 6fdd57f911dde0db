// Calls the functions that the caller has compiled itself. All of this is for use inside a task.
#pragma once

#include <array>

#include "cpu/builtins.hpp"
#include "cpu/place.hpp"
#include "model/spec.hpp"

namespace cccl_c::cpu {

// The pointers of some calls, apart from the state, and how many bytes each moves between calls.
struct Operands {
  std::array<void*, 3> first{};
  std::array<ptrdiff_t, 3> strides{};
};

class HostFunction {
 public:
  // `index` is its place in Spec::functions().
  HostFunction(const Function& function, size_t index);

  [[nodiscard]] bool is_loop() const { return is_loop_; }

  // `pointers` start with the state, or null for none. A result is apart from the operands.
  void call(rt::Trail& trail, void* const* pointers) const {
    if (is_loop_) return loop(trail, pointers[0], operands_of(pointers + 1), 1, kNoCursor);
    void* const* p = pointers + (takes_state_ ? 0 : 1);
    switch (arity_) {
      case 1: invoke(p[0]); break;
      case 2: invoke(p[0], p[1]); break;
      case 3: invoke(p[0], p[1], p[2]); break;
      default: invoke(p[0], p[1], p[2], p[3]);
    }
    if (--trail.countdown == 0) [[unlikely]]
      Tracker::pause(index_ + 1);
  }

  // The same, with the function's own parameters.
  void call_as_declared(void* const* arguments) const;

  // Needs is_loop(). A failure leaves the trail at `cursor` plus the calls that were finished.
  void loop(rt::Trail& trail, void* state, const Operands& operands, uint64_t count,
            uint64_t cursor) const;

 private:
  template <class... Pointers>
  void invoke(Pointers... pointers) const {
    reinterpret_cast<void (*)(Pointers...)>(address_)(pointers...);
  }
  [[nodiscard]] Operands operands_of(void* const* pointers) const;

  void* address_;
  uint32_t index_;
  int arity_;
  bool takes_state_;
  bool is_loop_;
};

// An iterator of two such functions.
class HostIterator {
 public:
  HostIterator(const Spec& spec, Slot slot, HostFunction advance, HostFunction dereference);

  // Between the elements from `index` on and an array of the working type, whichever way it goes.
  void transfer(const void* state, uint64_t index, uint64_t count, void* array) const;

 private:
  void access(const void* state, uint64_t index, uint64_t count, void* values,
              uint64_t cursor) const;

  HostFunction advance_;
  HostFunction dereference_;
  uint64_t state_size_;
  uint64_t size_;
  uint64_t working_size_;
  bool is_output_;
  bool needs_buffer_;
  rt::Transfer convert_;
};

}  // namespace cccl_c::cpu
