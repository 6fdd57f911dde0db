#include <cstring>

#include "cpu/builtins.hpp"
#include "cpu/fold.cuh"

namespace cccl_c::cpu {
namespace {

using cccl_rt::Builtin;

template <Builtin kind, class T>
constexpr rt::FoldSteps kFold = rt::SerialFold<cccl_rt::BuiltinFold<kind, T>, T>::kSteps;

// The commonest scan, four at a time. No compiler finds this on its own.
void scan_32_bit_sums(const void* /*state*/, const void* values, cccl_rt::u64 count,
                      void* results) {
  using Four [[gnu::vector_size(16)]] = uint32_t;
  const auto* in = static_cast<const uint32_t*>(values);
  auto* out = static_cast<uint32_t*>(results);
  Four before{};
  uint64_t i = 0;
#pragma GCC unroll 2
  for (; i + 4 <= count; i += 4) {
    Four sums;
    std::memcpy(&sums, in + i, sizeof sums);
    sums += __builtin_shufflevector(Four{}, sums, 3, 4, 5, 6);
    sums += __builtin_shufflevector(Four{}, sums, 2, 3, 4, 5);
    sums += before;
    std::memcpy(out + i, &sums, sizeof sums);
    before = __builtin_shufflevector(sums, sums, 3, 3, 3, 3);
  }
  for (uint32_t sum = before[0]; i < count; ++i) out[i] = sum += in[i];
}

template <class T>
rt::FoldSteps fold_of(cccl_op_kind_t kind) {
  // Only minimum and maximum can tell a signed integer from an unsigned one.
  using Bits = cccl_rt::Either<cccl_rt::is_signed_integer<T>, cccl_rt::Word<sizeof(T)>, T>;
  if (kind == CCCL_MINIMUM) return kFold<Builtin::minimum, T>;
  if (kind == CCCL_MAXIMUM) return kFold<Builtin::maximum, T>;
  if (kind == CCCL_PLUS) return kFold<Builtin::plus, Bits>;
  if (kind == CCCL_MULTIPLIES) return kFold<Builtin::multiplies, Bits>;
  if (kind == CCCL_LOGICAL_AND) return kFold<Builtin::logical_and, Bits>;
  if (kind == CCCL_LOGICAL_OR) return kFold<Builtin::logical_or, Bits>;
  if constexpr (!cccl_rt::is_float<T>) {
    if (kind == CCCL_BIT_AND) return kFold<Builtin::bit_and, Bits>;
    if (kind == CCCL_BIT_OR) return kFold<Builtin::bit_or, Bits>;
    if (kind == CCCL_BIT_XOR) return kFold<Builtin::bit_xor, Bits>;
  }
  if constexpr (cccl_rt::same<T, cccl_rt::Bool>) {
    if (kind == CCCL_EQUAL_TO) return kFold<Builtin::equal_to, T>;
    if (kind == CCCL_NOT_EQUAL_TO) return kFold<Builtin::not_equal_to, T>;
  }
  throw std::logic_error("the operator is not built in for this type");
}

template <class T, bool descending>
void digits_of(const void* keys, uint64_t count, unsigned place, uint8_t* __restrict digits) {
  for (uint64_t i = 0; i < count; ++i) {
    const T key = static_cast<const T*>(keys)[i];
    digits[i] = static_cast<uint8_t>(cccl_rt::BuiltinOrder<T, descending>::radix(key) >> 8 * place);
  }
}

}  // namespace

rt::FoldSteps builtin_fold(cccl_op_kind_t kind, const Type& type) {
  rt::FoldSteps steps = with_primitive(type, [&]<class T>(T) { return fold_of<T>(kind); });
  if (kind == CCCL_PLUS && (type.kind == CCCL_INT32 || type.kind == CCCL_UINT32)) {
    steps.scan = scan_32_bit_sums;
  }
  return steps;
}

Digits builtin_digits(cccl_op_kind_t order, const Type& key) {
  return with_primitive(key, [&]<class T>(T) -> Digits {
    return order == CCCL_GREATER ? digits_of<T, true> : digits_of<T, false>;
  });
}

}  // namespace cccl_c::cpu
