// The steps that need none of the caller's code, compiled with the library.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "cpu/steps.cuh"
#include "device/values.cuh"
#include "model/type.hpp"

namespace cccl_c::cpu {

namespace rt = cccl_rt::host;

// Byte `place` of each key's BuiltinOrder::radix.
using Digits = void (*)(const void* keys, uint64_t count, unsigned place, uint8_t* digits);

rt::FoldSteps builtin_fold(cccl_op_kind_t kind, const Type& type);
// The results are CCCL_BOOLEAN if the kind gives a truth value, and otherwise of `type`.
rt::Map builtin_map(cccl_op_kind_t kind, const Type& type);
Digits builtin_digits(cccl_op_kind_t order, const Type& key);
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

}  // namespace cccl_c::cpu
