#include "cpu/builtins.hpp"
#include "cpu/transfer.cuh"

namespace cccl_c::host {

rt::Transfer builtin_conversion(const Type& from, const Type& to) {
  if (from.same_bytes_as(to)) return nullptr;
  return with_primitive(from, [&]<class From>(From) {
    return with_primitive(to, []<class To>(To) -> rt::Transfer {
      return rt::transfer<cccl_rt::Pointer<From>, cccl_rt::Pointer<To>>;
    });
  });
}

}  // namespace cccl_c::host
