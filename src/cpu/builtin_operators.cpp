#include "cpu/builtins.hpp"
#include "cpu/fold.cuh"

namespace cccl_c::cpu {
namespace {

template <class Order, class T, class Result>
void radixes(const void* keys, uint64_t count, unsigned shift, Result mask,
             Result* __restrict results) {
  for (uint64_t i = 0; i < count; ++i) {
    results[i] = static_cast<Result>(Order::radix(static_cast<const T*>(keys)[i]) >> shift) & mask;
  }
}

template <template <class, bool...> class Order, class T>
RadixSteps radixes_of(bool descending) {
  using Up = Order<T, false>;
  using Down = Order<T, true>;
  return descending ? RadixSteps{radixes<Down, T, uint8_t>, radixes<Down, T, uint64_t>}
                    : RadixSteps{radixes<Up, T, uint8_t>, radixes<Up, T, uint64_t>};
}

}  // namespace

rt::FoldSteps builtin_fold(cccl_op_kind_t kind, const Type& type) {
  return with_fold(kind, type,
                   []<class Op, class T>(Op, T) { return rt::SerialFold<Op, T>::kSteps; });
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
