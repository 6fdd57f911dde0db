// Pointers and the caller's iterators behind one interface, for both targets. An object's bytes
// are the pointer, or the iterator's state.
#pragma once

#include "device/values.cuh"

namespace cccl_rt {

template <class T>
struct Pointer {
  using Value = T;
  static constexpr bool is_pointer = true;
  T* data;

  CCCL_RT_INLINE T read(u64 index) const { return data[index]; }
  CCCL_RT_INLINE void write(u64 index, const T& value) const { data[index] = value; }
};

template <class Advance, class Dereference, class State, class T>
struct CustomIterator {
  using Value = T;
  static constexpr bool is_pointer = false;
  State state;

  static constexpr bool is_large = Advance::is_large || Dereference::is_large;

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
    State moved = state;
    Advance::call(&moved, &index);
    Dereference::call(&moved, value);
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

template <class Iterator, class T>
CCCL_RT_INLINE void store(const Iterator& out, u64 index, const T& value) {
  out.write(index, convert<typename Iterator::Value>(value));
}

}  // namespace cccl_rt
