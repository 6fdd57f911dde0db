// What `throw` and `assert` become in the caller's source, on both targets.
#pragma once

#include "device/report.cuh"
#include "jit/runtime/type_name.cuh"

// On the GPU a site that is known not to return slows the kernel, so only the probe says so.
#if defined(CCCL_RT_PROBE) || !defined(__CUDACC__)
#define CCCL_RT_NORETURN [[noreturn]]
#define CCCL_RT_RETURN(value) __builtin_unreachable()
#else
#define CCCL_RT_NORETURN
#define CCCL_RT_RETURN(value) return value
#endif

namespace cccl_rt {

template <class T>
concept Numeric = __is_enum(T) || requires(T x) {
  x * 0.5;
  static_cast<double>(x);
}
|| requires(T x) { static_cast<float>(x); };

struct Number {
  NumberKind kind = NumberKind::none;
  u64 bits = 0;

  Number() = default;
  template <Numeric T>
  CCCL_RT_INLINE Number(const T& value) {  // NOLINT(google-explicit-constructor)
    if constexpr (__is_enum(T)) {
      *this = static_cast<__underlying_type(T)>(value);
    } else if constexpr (__is_class(T) || same<T, float>) {
      kind = NumberKind::float32;
      bits = bit_cast<u32>(static_cast<float>(value));
    } else if constexpr (requires { value % 2; }) {
      kind = T(-1) < T(1) ? NumberKind::signed_integer : NumberKind::unsigned_integer;
      bits = static_cast<u64>(value);
    } else {
      kind = NumberKind::float64;
      bits = bit_cast<u64>(static_cast<double>(value));
    }
  }
};

}  // namespace cccl_rt

namespace cccl {

// throw cccl::error("{} exceeds {}", value, limit);
struct error {
  CCCL_RT_INLINE explicit error(const char* message, cccl_rt::Number first = {},
                                cccl_rt::Number second = {})
      : cccl_rt_message(message), cccl_rt_first(first), cccl_rt_second(second) {}
  CCCL_RT_INLINE const char* what() const { return cccl_rt_message; }

  const char* cccl_rt_message;
  cccl_rt::Number cccl_rt_first;
  cccl_rt::Number cccl_rt_second;
};

}  // namespace cccl

namespace cccl_rt {

template <class T>
__device__ constexpr TypeName type_name = name_of_type<T>();

// A throw copies its operand, so only T's own what() counts, and the copy is not const.
template <class T>
CCCL_RT_INLINE cccl::error as_error(const T& operand) {
  T& thrown = const_cast<T&>(operand);
  if constexpr (requires { static_cast<const cccl::error*>(&thrown); }) {
    return thrown;
  } else if constexpr (requires { static_cast<const char*>(thrown.what()); }) {
    return cccl::error(thrown.T::what());
  } else if constexpr (requires { static_cast<const char*>(thrown); }) {
    return cccl::error(thrown);
  } else if constexpr (__is_enum(T)) {
    return cccl::error(type_name<T>.text, thrown);
  } else if constexpr (Numeric<T> && !__is_class(T)) {
    return cccl::error("{}", thrown);
  } else {
    return cccl::error(type_name<T>.text);
  }
}

// NVRTC has no throw expression, and this stands for one as an arm of ?:. It converts to
// references, so that the result is an lvalue, an xvalue or a prvalue just as the other arm is.
struct Never {
  template <class T>
  CCCL_RT_INLINE operator T&() const& {  // NOLINT(google-explicit-constructor)
    return *nowhere<T>();
  }
  template <class T>
  CCCL_RT_INLINE operator T&&() && {  // NOLINT(google-explicit-constructor)
    return static_cast<T&&>(*nowhere<T>());
  }

  // The thread has exited by now. The optimiser may take an undefined address for the other arm's,
  // which can then stay in registers.
  template <class T>
  static CCCL_RT_INLINE T* nowhere() {
    T* undefined;
    return undefined;
  }
};

// `As<T>{} = throw x` has the type T, where no conversion will do, such as void.
template <class T>
struct As {
  CCCL_RT_NORETURN CCCL_RT_INLINE T operator=(Never) {
    if constexpr (same<T, void>) {
      CCCL_RT_RETURN();
    } else {
      __builtin_unreachable();
    }
  }
};

// `(As<T>{}, x)` has the type T if x is a throw, and is x itself otherwise.
template <class T>
CCCL_RT_INLINE T operator,(As<T> type, Never never) {
  return type = never;
}

// `throw x` becomes `Site{file, line} = x`, which has the same precedence.
struct Site {
  const char* file;
  u32 line;

  template <class T>
  CCCL_RT_NORETURN CCCL_RT_INLINE Never operator=(const T& thrown) {
    const cccl::error error = as_error(thrown);
    fail(describe(Fault::thrown, error.cccl_rt_first.kind, error.cccl_rt_second.kind), file, line,
         error.cccl_rt_message, error.cccl_rt_first.bits, error.cccl_rt_second.bits);
    CCCL_RT_RETURN({});
  }
};

[[noreturn]] CCCL_RT_INLINE void fail_without_place(Fault fault, const char* message) {
  fail(describe(fault), nullptr, 0, message, 0, 0);
  __builtin_unreachable();
}

CCCL_RT_NORETURN CCCL_RT_INLINE void __cccl_assertion(const char* text, const char* file,
                                                      u32 line) {
  fail(describe(Fault::assertion), file, line, text, 0, 0);
  CCCL_RT_RETURN();
}

}  // namespace cccl_rt

#ifdef __CUDACC__
// What assert calls in LTO-IR. The driver's own would print, and kill the context.
extern "C"
#ifndef __CUDACC_RDC__
    inline  // so that it is dropped, even under -G, if no source calls it
#endif
    __device__ void
    __assertfail(const char* text, const char* file, unsigned line, const char*, size_t) {
  cccl_rt::__cccl_assertion(text, file, line);
}
#endif
