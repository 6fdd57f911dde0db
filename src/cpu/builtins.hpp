// The steps that need none of the caller's code, compiled with the library.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "cpu/steps.cuh"
#include "device/operators.cuh"
#include "model/type.hpp"

// For flags that get past cmake/Semantics.cmake.
#if __FINITE_MATH_ONLY__ || defined(__FAST_MATH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error "cccl_c gives wrong results with fast math: keep -ffast-math and its parts off its targets"
#endif

namespace cccl_c::cpu {

namespace rt = cccl_rt::host;

// Each key's Order::radix, shifted down and masked.
template <class Result>
using Radixes = void (*)(const void* keys, uint64_t count, unsigned shift, Result mask,
                         Result* results);
struct RadixSteps {
  Radixes<uint8_t> digits;
  Radixes<uint64_t> whole;
};

rt::FoldSteps builtin_fold(cccl_op_kind_t kind, const Type& type);
rt::SegmentSteps builtin_segment_fold(cccl_op_kind_t kind, const Type& type);
// The results are CCCL_BOOLEAN if the kind gives a truth value, and otherwise of `type`.
rt::Map builtin_map(cccl_op_kind_t kind, const Type& type);
// As builtin_map, but CCCL_LESS and CCCL_GREATER put NaN last.
rt::Map builtin_comparison(cccl_op_kind_t kind, const Type& type);
// Of ImageOrder, or else of BuiltinOrder.
RadixSteps builtin_radixes(const Type& key, bool descending, bool by_image);
// Null if the bytes need no change.
rt::Transfer builtin_conversion(const Type& from, const Type& to);
// To bytes that are 0 or 1.
rt::Transfer builtin_truth(const Type& from);

// Calls `visit` with a value of the C++ type of a primitive.
template <class Visit>
auto with_primitive(const Type& type, Visit visit) {
  switch (type.kind) {
    case CCCL_INT8: return visit(cccl_rt::i8{});
    case CCCL_INT16: return visit(cccl_rt::i16{});
    case CCCL_INT32: return visit(cccl_rt::i32{});
    case CCCL_INT64: return visit(cccl_rt::i64{});
    case CCCL_UINT8: return visit(cccl_rt::u8{});
    case CCCL_UINT16: return visit(cccl_rt::u16{});
    case CCCL_UINT32: return visit(cccl_rt::u32{});
    case CCCL_UINT64: return visit(cccl_rt::u64{});
    case CCCL_FLOAT16: return visit(cccl_rt::f16{});
    case CCCL_FLOAT32: return visit(float{});
    case CCCL_FLOAT64: return visit(double{});
    case CCCL_BOOLEAN: return visit(cccl_rt::Bool{});
    case CCCL_BFLOAT16: return visit(cccl_rt::bf16{});
    case CCCL_STORAGE: break;
  }
  throw std::logic_error("a struct has no built-in operations");
}

// Calls `visit` with a BuiltinFold and a value of its type.
template <class Visit>
auto with_fold(cccl_op_kind_t kind, const Type& type, Visit visit) {
  using cccl_rt::Builtin;
  using cccl_rt::BuiltinFold;
  return with_primitive(type, [&]<class T>(T) {
    // Only minimum and maximum can tell a signed integer from an unsigned one.
    using U = cccl_rt::Either<cccl_rt::is_signed_integer<T>, cccl_rt::Word<sizeof(T)>, T>;
    if (kind == CCCL_MINIMUM) return visit(BuiltinFold<Builtin::minimum, T>{}, T{});
    if (kind == CCCL_MAXIMUM) return visit(BuiltinFold<Builtin::maximum, T>{}, T{});
    if (kind == CCCL_PLUS) return visit(BuiltinFold<Builtin::plus, U>{}, U{});
    if (kind == CCCL_MULTIPLIES) return visit(BuiltinFold<Builtin::multiplies, U>{}, U{});
    if (kind == CCCL_LOGICAL_AND) return visit(BuiltinFold<Builtin::logical_and, U>{}, U{});
    if (kind == CCCL_LOGICAL_OR) return visit(BuiltinFold<Builtin::logical_or, U>{}, U{});
    if constexpr (!cccl_rt::is_float<T>) {
      if (kind == CCCL_BIT_AND) return visit(BuiltinFold<Builtin::bit_and, U>{}, U{});
      if (kind == CCCL_BIT_OR) return visit(BuiltinFold<Builtin::bit_or, U>{}, U{});
      if (kind == CCCL_BIT_XOR) return visit(BuiltinFold<Builtin::bit_xor, U>{}, U{});
    }
    if constexpr (cccl_rt::same<T, cccl_rt::Bool>) {
      if (kind == CCCL_EQUAL_TO) return visit(BuiltinFold<Builtin::equal_to, T>{}, T{});
      if (kind == CCCL_NOT_EQUAL_TO) return visit(BuiltinFold<Builtin::not_equal_to, T>{}, T{});
    }
    throw std::logic_error("the operator is not built in for this type");
  });
}

}  // namespace cccl_c::cpu
