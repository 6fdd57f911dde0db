#include "cpu/builtins.hpp"
#include "cpu/transfer.cuh"

namespace cccl_c::cpu {

rt::Transfer builtin_conversion(const Type& from, const Type& to) {
  if (from.same_bytes_as(to)) return nullptr;
  return with_primitive(from, [&]<class From>(From) -> rt::Transfer {
    // Only debug mode's sums convert a number to a struct.
    if (to.is_struct())
      return rt::transfer<cccl_rt::Pointer<From>, cccl_rt::Pointer<cccl_rt::Struct<16, 16>>>;
    return with_primitive(to, []<class To>(To) -> rt::Transfer {
      return rt::transfer<cccl_rt::Pointer<From>, cccl_rt::Pointer<To>>;
    });
  });
}

rt::Transfer builtin_truth(const Type& from) {
  const Type truth = Type::primitive(CCCL_BOOLEAN);
  return builtin_conversion(from == truth ? Type::primitive(CCCL_UINT8) : from, truth);
}

}  // namespace cccl_c::cpu
