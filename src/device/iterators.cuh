// Pointers and the caller's iterators behind one interface, for both targets. An object's bytes
// are the pointer, or the iterator's state.
#pragma once

#include "device/report.cuh"
#include "device/values.cuh"

namespace cccl_rt {

template <class T>
struct Pointer {
  using Value = T;
  static constexpr bool is_pointer = true;
  static constexpr bool can_fail = false;
  T* data;

  CCCL_RT_INLINE T read(u64 index) const { return data[index]; }
  CCCL_RT_INLINE void write(u64 index, const T& value) const { data[index] = value; }
};

#ifdef __CUDACC__
CCCL_RT_INLINE void mark_element(u64 element);
#else
// Here the loops that call an iterator keep track.
CCCL_RT_INLINE void mark_element(u64) {}
#endif

template <u32 slot, class Advance, class Dereference, class State, class T>
struct CustomIterator {
  using Value = T;
  static constexpr bool is_pointer = false;
  static constexpr bool is_large = Advance::is_large || Dereference::is_large;
  static constexpr bool can_fail = Advance::can_fail || Dereference::can_fail;
  State state;

  CCCL_RT_INLINE T read(u64 index) const {
    if constexpr (is_large) return read_out_of_line(*this, index);
    T value;
    access(index, &value);
    return value;
  }

  CCCL_RT_INLINE void write(u64 index, T value) const {
    if constexpr (is_large) return write_out_of_line(*this, index, value);
    access(index, &value);
  }

  CCCL_RT_INLINE void access(u64 index, T* value) const {
    if constexpr (can_fail) mark_element(element_of(slot, index));
    State moved = state;
    Advance::call(&moved, &index);
    Dereference::call(&moved, value);
    if constexpr (can_fail) mark_element(0);
  }

  // Reads or writes with no copy of the element, which must be aligned as a T.
  CCCL_RT_INLINE void access_in_place(u64 index, const void* element) const {
    T* const value = static_cast<T*>(__builtin_assume_aligned(element, alignof(T)));
    is_large ? access_out_of_line(*this, index, value) : access(index, value);
  }

  static CCCL_RT_OUTLINE void access_out_of_line(CustomIterator self, u64 index, T* value) {
    self.access(index, value);
  }

  static CCCL_RT_OUTLINE T read_out_of_line(CustomIterator self, u64 index) {
    T value;
    self.access(index, &value);
    return value;
  }

  static CCCL_RT_OUTLINE void write_out_of_line(CustomIterator self, u64 index, T value) {
    self.access(index, &value);
  }
};

template <class T, class Iterator>
CCCL_RT_INLINE T load(const Iterator& in, u64 index) {
  return convert<T>(in.read(index));
}

#ifdef __CUDACC__
// The driver reserves a kernel's stack for every thread that the GPU can hold, so wide elements
// move without a copy there.
template <class T, class Iterator>
inline constexpr bool moves_in_place = is_rolled<T> &&
                                       (Iterator::is_pointer ||
                                        alignof(T) >= alignof(typename Iterator::Value));

template <class T, class Iterator>
CCCL_RT_INLINE void load_into(T& to, const Iterator& in, u64 index) {
  if constexpr (!moves_in_place<T, Iterator>) {
    to = load<T>(in, index);
  } else if constexpr (Iterator::is_pointer) {
    copy_rolled(to, in.data[index]);
  } else {
    in.access_in_place(index, &to);
  }
}

template <class Iterator, class T>
requires moves_in_place<T, Iterator> CCCL_RT_INLINE void store(const Iterator& out, u64 index,
                                                               const T& value) {
  if constexpr (Iterator::is_pointer) {
    copy_rolled(out.data[index], value);
  } else {
    out.access_in_place(index, &value);
  }
}
#endif

template <class Iterator, class T>
CCCL_RT_INLINE void store(const Iterator& out, u64 index, const T& value) {
  out.write(index, convert<typename Iterator::Value>(value));
}

}  // namespace cccl_rt
