#include <cstring>

#include "cpu/builtins.hpp"
#include "cpu/fold.cuh"

namespace cccl_c::cpu {
namespace {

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

template <class Order, class T, class Result>
void radixes(const void* keys, uint64_t count, unsigned shift, Result mask,
             Result* __restrict results) {
  for (uint64_t i = 0; i < count; ++i) {
    results[i] = static_cast<Result>(Order::radix(static_cast<const T*>(keys)[i]) >> shift) & mask;
  }
}

template <template <class, bool> class Order, class T>
RadixSteps radixes_of(bool descending) {
  using Up = Order<T, false>;
  using Down = Order<T, true>;
  return descending ? RadixSteps{radixes<Down, T, uint8_t>, radixes<Down, T, uint64_t>}
                    : RadixSteps{radixes<Up, T, uint8_t>, radixes<Up, T, uint64_t>};
}

}  // namespace

rt::FoldSteps builtin_fold(cccl_op_kind_t kind, const Type& type) {
  rt::FoldSteps steps =
      with_fold(kind, type, []<class Op, class T>(Op, T) { return rt::SerialFold<Op, T>::kSteps; });
  if (kind == CCCL_PLUS && (type.kind == CCCL_INT32 || type.kind == CCCL_UINT32)) {
    steps.scan = scan_32_bit_sums;
  }
  return steps;
}

RadixSteps builtin_radixes(const Type& key, bool descending, bool by_image) {
  return with_primitive(key, [&]<class T>(T) {
    if constexpr (cccl_rt::is_float<T>) {  // for other keys the two orders are one
      if (by_image) return radixes_of<cccl_rt::ImageOrder, T>(descending);
    }
    return radixes_of<cccl_rt::BuiltinOrder, T>(descending);
  });
}

}  // namespace cccl_c::cpu
