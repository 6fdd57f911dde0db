#include "cpu/host_function.hpp"

#include <cccl/c/host_function.h>

#include "cpu/code.hpp"

namespace cccl_c::cpu {

HostFunction::HostFunction(const Function& function, size_t index)
    : address_(const_cast<void*>(function.address)),
      index_(index),
      arity_(function.arity()),
      takes_state_(function.stateful || facts_of(function.role).noun == nullptr),
      is_loop_(function.code_type == CCCL_OP_HOST_LOOP) {}

void HostFunction::call_as_declared(void* const* arguments) const {
  std::array<void*, 4> pointers{};
  std::copy_n(arguments, arity_, pointers.begin() + (takes_state_ ? 0 : 1));
  call(*Tracker::trail(), pointers.data());
}

Operands HostFunction::operands_of(void* const* pointers) const {
  Operands operands;
  std::copy_n(pointers, arity_ - (takes_state_ ? 1 : 0), operands.first.begin());
  return operands;
}

void HostFunction::loop(rt::Trail& trail, void* state, const Operands& operands, uint64_t count,
                        uint64_t cursor) const {
  const uint64_t done = reinterpret_cast<cccl_host_loop_t>(address_)(
      state, operands.first.data(), operands.strides.data(), count);
  if (done != count) {
    if (cursor != kNoCursor) trail.cursor = cursor + std::min(done, count - 1);
    if (cccl_rt::Report* report = Tracker::announce_failure()) {
      constexpr std::string_view kText = "its loop returned {} for a count of {}";
      kText.copy(report->message, kText.size());
      constexpr auto kNumber = cccl_rt::NumberKind::unsigned_integer;
      report->what = describe(cccl_rt::Fault::thrown, kNumber, kNumber);
      report->numbers[0] = done;
      report->numbers[1] = count;
    }
  }
  if (--trail.countdown == 0) Tracker::pause(index_ + 1);
}

HostIterator::HostIterator(const Spec& spec, Slot slot, HostFunction advance,
                           HostFunction dereference)
    : advance_(advance),
      dereference_(dereference),
      is_output_(spec.description->iterators[slot].access == Access::write) {
  const Iterator& iterator = spec.iterators[slot];
  const Type& working = spec.working_type(slot);
  state_size_ = iterator.custom ? iterator.custom->state.size : 0;
  size_ = iterator.value.size;
  working_size_ = working.size;
  convert_ = is_output_ ? builtin_conversion(working, iterator.value)
                        : builtin_conversion(iterator.value, working);
  needs_buffer_ = convert_ != nullptr || iterator.value.alignment > working.alignment;
}

void HostIterator::transfer(const void* state, uint64_t index, uint64_t count, void* array) const {
  if (!needs_buffer_) return access(state, index, count, array, 0);
  Value buffer;
  const auto convert = [&](void* from, void* to, uint64_t size) {
    convert_ != nullptr ? convert_(from, 0, to, 0, size)
                        : void(std::memcpy(to, from, size * size_));
  };
  const uint64_t room = sizeof buffer / size_;
  for (uint64_t begin = 0; begin < count; begin += room) {
    const uint64_t size = std::min(room, count - begin);
    std::byte* part = element(array, begin, working_size_);
    if (is_output_) convert(part, buffer.data, size);
    access(state, index + begin, size, buffer.data, begin);
    if (!is_output_) convert(buffer.data, part, size);
  }
}

void HostIterator::access(const void* state, uint64_t index, uint64_t count, void* values,
                          uint64_t cursor) const {
  rt::Trail& trail = *Tracker::trail();
  Buffer<limits::kStateBytes> moved;
  const auto move_to = [&](uint64_t i) {
    trail.cursor = cursor + i;
    if (state_size_ != 0) copy_element(moved.data, state, state_size_);
    uint64_t offset = index + i;
    advance_.call(trail, std::array<void*, 4>{moved.data, &offset}.data());
  };
  if (dereference_.is_loop() && count != 0) {
    move_to(0);
    return dereference_.loop(trail, moved.data, {{values}, {static_cast<ptrdiff_t>(size_)}}, count,
                             cursor);
  }
  for (uint64_t i = 0; i < count; ++i) {
    move_to(i);
    dereference_.call(trail, std::array<void*, 4>{moved.data, element(values, i, size_)}.data());
  }
}

}  // namespace cccl_c::cpu
