// A type's name, as a constant.
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

struct TypeName {
  char text[96];
};

// Each compiler spells this function as "... T = Name]".
template <class T>
CCCL_RT_INLINE constexpr TypeName name_of_type() {
  const char* from = __PRETTY_FUNCTION__;
  while (*from != '=') ++from;
  TypeName name{};
  for (u64 i = 0; i + 1 < sizeof name.text && from[i + 3] != '\0'; ++i) name.text[i] = from[i + 2];
  return name;
}

}  // namespace cccl_rt
