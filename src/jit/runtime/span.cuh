// cccl::span: a pointer and a length, with checked elements, on both targets.
#pragma once

#include "jit/runtime/throws.cuh"

namespace cccl_rt {

template <class T>
concept Integer = __is_enum(T) || (!__is_class(T) && requires(T x) { x % 2; });

// operator[] can have no default arguments, so the conversion to this takes the caller's place.
struct SpanIndex {
  u64 position;  // past any span's end if the index is negative
  Number shown;
  Site site;

  template <Integer T>
  CCCL_RT_INLINE SpanIndex(T index,  // NOLINT(google-explicit-constructor)
                           const char* file = __builtin_FILE(), u32 line = __builtin_LINE())
      : position(static_cast<u64>(index)), shown(index), site{file, line} {
    if constexpr (sizeof(T) > sizeof(u64)) {
      const bool fits = shown.kind == NumberKind::signed_integer
                            ? static_cast<T>(static_cast<i64>(position)) == index
                            : static_cast<T>(position) == index;
      if (!fits) position = ~u64{0}, shown = static_cast<double>(index);
    }
  }
};

}  // namespace cccl_rt

namespace cccl {

// C callers fill it in as struct { T* data; size_t size; }.
template <class T>
class span {
 public:
  using element_type = T;
  using size_type = decltype(sizeof 0);
  using iterator = T*;

  span() = default;
  CCCL_RT_INLINE constexpr span(T* data, size_type size) : cccl_rt_data(data), cccl_rt_size(size) {}
  template <size_type count>
  CCCL_RT_INLINE constexpr span(T (&array)[count])  // NOLINT(google-explicit-constructor)
      : span(array, count) {}
  template <class Mutable>
  requires cccl_rt::same<const Mutable, T> CCCL_RT_INLINE constexpr span(
      const span<Mutable>& other)  // NOLINT(google-explicit-constructor)
      : span(other.data(), other.size()) {}

  CCCL_RT_INLINE constexpr T* data() const { return cccl_rt_data; }
  CCCL_RT_INLINE constexpr size_type size() const { return cccl_rt_size; }
  CCCL_RT_INLINE constexpr bool empty() const { return size() == 0; }
  CCCL_RT_INLINE constexpr T* begin() const { return data(); }
  CCCL_RT_INLINE constexpr T* end() const { return data() + size(); }

  CCCL_RT_INLINE T& operator[](cccl_rt::SpanIndex index) const {
    if (index.position >= size()) {
      index.site = error(size() == 1 ? "index {} is out of range for a span of {} element"
                                     : "index {} is out of range for a span of {} elements",
                         index.shown, size());
    }
    return data()[index.position];
  }

  CCCL_RT_INLINE T& front(const char* file = __builtin_FILE(),
                          cccl_rt::u32 line = __builtin_LINE()) const {
    if (empty()) cccl_rt::Site{file, line} = error("an empty span has no front()");
    return *data();
  }

  CCCL_RT_INLINE T& back(const char* file = __builtin_FILE(),
                         cccl_rt::u32 line = __builtin_LINE()) const {
    if (empty()) cccl_rt::Site{file, line} = error("an empty span has no back()");
    return data()[size() - 1];
  }

 private:
  T* cccl_rt_data = nullptr;
  size_type cccl_rt_size = 0;
};

}  // namespace cccl
