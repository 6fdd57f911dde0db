// Calls the caller's functions, whatever they point to. Only names that start with __cccl are used
// after the caller's source, where any other may be a macro.
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

// A parameter that the caller declared as a pointer or, which is passed alike, as a reference.
template <class T>
struct Parameter;
template <class T>
struct Parameter<T*> {
  static constexpr bool is_const = same<T, const T>;
  static CCCL_RT_INLINE T* from(void* address) { return static_cast<T*>(address); }
};
template <class T>
struct Parameter<T&> {
  static constexpr bool is_const = same<T, const T>;
  static CCCL_RT_INLINE T& from(void* address) { return *static_cast<T*>(address); }
};

template <class... T>
concept Addresses = (requires { Parameter<T>::is_const; } && ...);

// Not a result that comes first: f(T* result, const T* left, const T* right).
template <class Left, class Result>
concept ResultLast = Parameter<Left>::is_const || !Parameter<Result>::is_const;

template <class A>
requires Addresses<A> CCCL_RT_INLINE void __cccl_invoke(void (*function)(A), void* a) {
  function(Parameter<A>::from(a));
}

template <class A, class B>
requires Addresses<A, B> CCCL_RT_INLINE void __cccl_invoke(void (*function)(A, B), void* a,
                                                           void* b) {
  function(Parameter<A>::from(a), Parameter<B>::from(b));
}

template <class A, class B, class C>
requires Addresses<A, B, C> && ResultLast<A, C> CCCL_RT_INLINE void __cccl_invoke(
    void (*function)(A, B, C), void* a, void* b, void* c) {
  function(Parameter<A>::from(a), Parameter<B>::from(b), Parameter<C>::from(c));
}

template <class A, class B, class C, class D>
requires Addresses<A, B, C, D> && ResultLast<B, D> CCCL_RT_INLINE void __cccl_invoke(
    void (*function)(A, B, C, D), void* a, void* b, void* c, void* d) {
  function(Parameter<A>::from(a), Parameter<B>::from(b), Parameter<C>::from(c),
           Parameter<D>::from(d));
}

// These have as many parameters as other roles, but another rule for which may be const.
template <class A, class B>
requires Addresses<A, B> && ResultLast<A, B> CCCL_RT_INLINE void __cccl_invoke_unary(
    void (*function)(A, B), void* a, void* b) {
  function(Parameter<A>::from(a), Parameter<B>::from(b));
}

template <class A, class B, class C>
requires Addresses<A, B, C> && ResultLast<B, C> CCCL_RT_INLINE void __cccl_invoke_unary(
    void (*function)(A, B, C), void* a, void* b, void* c) {
  function(Parameter<A>::from(a), Parameter<B>::from(b), Parameter<C>::from(c));
}

}  // namespace cccl_rt

using cccl_rt::__cccl_invoke;
using cccl_rt::__cccl_invoke_unary;
