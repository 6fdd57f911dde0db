// C++ ends the process where an exception cannot pass: at noexcept and in destructors. The caller's
// code gets these versions of the runtime's functions, so that only its task ends instead.
#pragma once

#include <string_view>

namespace cccl_c::cpu {

// Null for a symbol that stays as it is.
void* replacement_for(std::string_view symbol);

template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace cccl_c::cpu
