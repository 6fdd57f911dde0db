#include "cpu/builtins.hpp"
#include "cpu/map.cuh"
#include "device/operators.cuh"

namespace cccl_c::cpu {
namespace {

using cccl_rt::Builtin;
using cccl_rt::BuiltinFunction;

template <Builtin kind, class T, class... Second>
constexpr rt::Map kMap = rt::serial_map<BuiltinFunction<kind, T>,
                                        typename BuiltinFunction<kind, T>::Result, T, Second...>;

template <class T>
rt::Map map_of(cccl_op_kind_t kind) {
  // Most kinds cannot tell a signed integer from an unsigned one.
  using U = cccl_rt::Either<cccl_rt::is_signed_integer<T>, cccl_rt::Word<sizeof(T)>, T>;
  switch (kind) {
    case CCCL_PLUS: return kMap<Builtin::plus, U, U>;
    case CCCL_MINUS: return kMap<Builtin::minus, U, U>;
    case CCCL_MULTIPLIES: return kMap<Builtin::multiplies, U, U>;
    case CCCL_DIVIDES: return kMap<Builtin::divides, T, T>;
    case CCCL_EQUAL_TO: return kMap<Builtin::equal_to, U, U>;
    case CCCL_NOT_EQUAL_TO: return kMap<Builtin::not_equal_to, U, U>;
    case CCCL_GREATER: return kMap<Builtin::greater, T, T>;
    case CCCL_LESS: return kMap<Builtin::less, T, T>;
    case CCCL_GREATER_EQUAL: return kMap<Builtin::greater_equal, T, T>;
    case CCCL_LESS_EQUAL: return kMap<Builtin::less_equal, T, T>;
    case CCCL_LOGICAL_AND: return kMap<Builtin::logical_and, U, U>;
    case CCCL_LOGICAL_OR: return kMap<Builtin::logical_or, U, U>;
    case CCCL_LOGICAL_NOT: return kMap<Builtin::logical_not, U>;
    case CCCL_IDENTITY: return kMap<Builtin::identity, cccl_rt::Word<sizeof(T)>>;
    case CCCL_NEGATE: return kMap<Builtin::negate, U>;
    case CCCL_MINIMUM: return kMap<Builtin::minimum, T, T>;
    case CCCL_MAXIMUM: return kMap<Builtin::maximum, T, T>;
    default: break;
  }
  if constexpr (!cccl_rt::is_float<T>) {
    if (kind == CCCL_MODULUS) return kMap<Builtin::modulus, T, T>;
    if (kind == CCCL_BIT_AND) return kMap<Builtin::bit_and, U, U>;
    if (kind == CCCL_BIT_OR) return kMap<Builtin::bit_or, U, U>;
    if (kind == CCCL_BIT_XOR) return kMap<Builtin::bit_xor, U, U>;
    if (kind == CCCL_BIT_NOT) return kMap<Builtin::bit_not, U>;
  }
  throw std::logic_error("the operator is not built in for this type");
}

}  // namespace

rt::Map builtin_map(cccl_op_kind_t kind, const Type& type) {
  return with_primitive(type, [&]<class T>(T) { return map_of<T>(kind); });
}

rt::Map builtin_comparison(cccl_op_kind_t kind, const Type& type) {
  return with_primitive(type, [&]<class T>(T) -> rt::Map {
    using cccl_rt::BuiltinOrder;
    if constexpr (cccl_rt::is_float<T>) {
      if (kind == CCCL_LESS) return rt::serial_map<BuiltinOrder<T, false>, uint8_t, T, T>;
      if (kind == CCCL_GREATER) return rt::serial_map<BuiltinOrder<T, true>, uint8_t, T, T>;
    }
    return map_of<T>(kind);
  });
}

}  // namespace cccl_c::cpu
