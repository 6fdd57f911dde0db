// Host functions that do as a Sample's operators do.
#pragma once

#include "support/sample.hpp"

namespace cccl_test {

inline constexpr int32_t kPoison = -1'000'000'000;
inline constexpr int kPoisonLine = 42;

// Each fails on an operand that is kPoison.
cccl_op_t host_op(Role role, bool as_loop);
void use_host_functions(Call& call, bool as_loops);

// Reads or writes the int32 array whose address `cursor` holds, as elements of that type.
cccl_iterator_t host_iterator(int32_t* const& cursor, bool is_output, bool as_loop);

template <class... Pointers>
cccl_op_t plain_op(const char* name, void (*function)(Pointers...)) {
  return cccl_make_host_op(name, reinterpret_cast<cccl_host_function_t>(function));
}

}  // namespace cccl_test
