// What the parameters of the caller's functions point to, for debug mode. Only names that start
// with __cccl are used after the caller's source.
//
// C++ cannot list a struct's members. But it initialises an aggregate from a list of objects that
// convert to anything, one for each member or array element, and each conversion sees its type.
#pragma once

#include "device/debug/args.cuh"
#include "jit/runtime/type_name.cuh"

namespace cccl_rt {

template <class T>
struct Plain {
  using type = T;
};
template <class T>
struct Plain<const T> : Plain<T> {};
template <class T>
struct Plain<volatile T> : Plain<T> {};
template <class T>
struct Plain<const volatile T> : Plain<T> {};

template <class P>
struct Target;
template <class T>
struct Target<T*> : Plain<T> {};
template <class T>
struct Target<T&> : Plain<T> {};

template <class T>
inline constexpr bool is_array = false;
template <class T, decltype(sizeof 0) count>
inline constexpr bool is_array<T[count]> = true;
template <class T>
inline constexpr bool is_compound = __is_class(T) || __is_union(T) || is_array<T>;

template <u32... i>
struct Indices {
  template <bool odd>
  using Doubled = Either<odd, Indices<i..., (sizeof...(i) + i)..., 2 * sizeof...(i)>,
                         Indices<i..., (sizeof...(i) + i)...>>;
};
template <u32 count>
struct Counted {
  using type = typename Counted<count / 2>::type::template Doubled<count % 2 != 0>;
};
template <>
struct Counted<0> {
  using type = Indices<>;
};

// Lays members out as the ABI does for a struct with no attributes or bit fields.
struct Walk {
  char* members;
  u32 size;
  u32 at = 0;
  bool is_understood = true;

  template <class T>
  constexpr void add();
};

struct AnyMember {
  Walk* walk;

  template <class T>
  constexpr operator T() const {  // NOLINT(google-explicit-constructor)
    walk->add<T>();
    return T{};
  }
};

template <class T, u32... i>
constexpr bool takes(Indices<i...>) {
  return requires { T{(void(i), AnyMember{})...}; };
}

template <class T, u32 least, u32 most>
constexpr u32 count_members() {
  if constexpr (least == most) {
    return least;
  } else if constexpr (constexpr u32 middle = (least + most + 1) / 2;
                       takes<T>(typename Counted<middle>::type{})) {
    return count_members<T, middle, most>();
  } else {
    return count_members<T, least, middle - 1>();
  }
}

template <class T, u32... i>
constexpr void visit_members([[maybe_unused]] Walk* walk, Indices<i...>) {
  if constexpr (takes<T>(Indices<i...>{})) {
    [[maybe_unused]] const T made{(void(i), AnyMember{walk})...};
  }
}

template <class T>
constexpr void Walk::add() {
  const u32 begin = at = ceil_div<u32>(at, alignof(T)) * alignof(T);
  is_understood &= begin + sizeof(T) <= size;
  if (!is_understood) return;
  if constexpr (is_compound<T>) {
    if constexpr (__is_aggregate(T) && !__is_union(T)) {
      constexpr u32 count = count_members<T, 0, smaller<u32>(sizeof(T), 512)>();
      visit_members<T>(this, typename Counted<count>::type{});
    }
    is_understood &= at != begin && ceil_div<u32>(at - begin, alignof(T)) * alignof(T) == sizeof(T);
  } else {
    char kind = member_unsigned;
    if constexpr (requires(T x) { x % 2; } && !__is_enum(T)) {
      kind = same<T, char> ? member_char : T(-1) < T(1) ? member_signed : member_unsigned;
    } else if constexpr (requires(T x) { x * 2; } && !__is_enum(T)) {
      kind = sizeof(T) == 4 ? member_float : member_double;
      is_understood &= same<T, float> || same<T, double>;
    }
    for (u32 i = 0; i < sizeof(T); ++i) members[begin + i] = i == 0 ? kind : member_rest;
  }
  at = begin + sizeof(T);
}

template <u32 size>
struct MemberList {
  char at[size];
};

template <u32 size>
constexpr MemberList<size> all_members(char member) {
  MemberList<size> list{};
  for (char& each : list.at) each = member;
  return list;
}

template <class T>
constexpr MemberList<sizeof(T)> walk_members() {
  auto list = all_members<sizeof(T)>(member_padding);
  Walk walk{list.at, sizeof(T)};
  walk.add<T>();
  return walk.is_understood ? list : all_members<sizeof(T)>(member_unknown);
}

template <char>
struct Constant {};

template <class T>
concept Walkable = sizeof(T) <= 4096 && is_compound<T>&& requires {
  typename Constant<walk_members<T>().at[0]>;
};

template <class T>
#ifdef __CUDACC__
__device__
#endif
    constexpr MemberList<sizeof(T)>
        members_of = walk_members<T>();

template <class T>
CCCL_RT_INLINE char member_of([[maybe_unused]] u32 offset) {
  if constexpr (Walkable<T>) {
    return offset < sizeof(T) ? members_of<T>.at[offset] : member_unknown;
  } else {
    return member_unknown;
  }
}

template <class T>
CCCL_RT_INLINE void describe_pointee(Pointee& pointee) {
  pointee.kind = Pointee::bytes;
  if constexpr (requires(T * typed) {
                  typed + 1;
                  *typed;
                  sizeof(T);
                } &&
                !same<T, void>) {
    constexpr bool kIsFloat = same<T, float> || same<T, double> || same<T, long double>;
    pointee.size = sizeof(T);
    if (sizeof(T) > 1) pointee.kind = kIsFloat ? Pointee::floating : Pointee::integer;
    if (is_compound<T>) pointee.kind = Pointee::aggregate;
  }
  constexpr TypeName name = name_of_type<T>();
  copy_bytes(pointee.name, name.text, sizeof pointee.name);
#ifdef __CUDACC__
#pragma unroll 1
#endif
  for (u32 i = 0; i < kMostValueBytes; ++i) pointee.members[i] = member_of<T>(i);
}

template <class... T>
struct Signature {
  // Of the last parameter, if it points to a struct of this size.
  template <u32 size>
  static CCCL_RT_INLINE char __cccl_member(u32 offset) {
    using Last = typename decltype((Plain<T>{}, ...))::type;
    if constexpr (Walkable<Last>) {
      if (sizeof(Last) == size) return member_of<Last>(offset);
    }
    return member_unknown;
  }

  static CCCL_RT_INLINE void __cccl_describe(FunctionFacts* facts) {
    u32 i = 0;
    (describe_pointee<T>(facts->parameters[i++]), ...);
  }
};

// The number chooses among overloads.
template <int arity, class A>
requires(arity == 1) Signature<typename Target<A>::type> __cccl_signature(void (*)(A));
template <int arity, class A, class B>
requires(arity == 2) Signature < typename Target<A>::type,
typename Target<B>::type > __cccl_signature(void (*)(A, B));
template <int arity, class A, class B, class C>
requires(arity == 3) Signature < typename Target<A>::type,
typename Target<B>::type, typename Target<C>::type > __cccl_signature(void (*)(A, B, C));
template <int arity, class A, class B, class C, class D>
requires(arity == 4) Signature < typename Target<A>::type,
typename Target<B>::type, typename Target<C>::type,
    typename Target<D>::type > __cccl_signature(void (*)(A, B, C, D));

}  // namespace cccl_rt

using cccl_rt::__cccl_signature;
using __cccl_facts = cccl_rt::FunctionFacts;
