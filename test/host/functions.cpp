#include "host/functions.hpp"

namespace cccl_test {
namespace {

bool is_poison(int32_t value) {
  if (value != kPoison) return false;
  cccl_fail_operator("ledger.c", kPoisonLine, "%d is 100%% poison", value);
  return true;
}

// False after a failure.
template <class Result, auto compute>
bool binary(const int32_t* a, const int32_t* b, Result* result) {
  if (is_poison(*a) || is_poison(*b)) return false;
  *result = static_cast<Result>(compute(*a, *b));
  return true;
}

template <class Result, auto compute>
cccl_op_t binary_op(const char* name, bool as_loop) {
  if (!as_loop) {
    return plain_op(
        name, +[](const int32_t* a, const int32_t* b, Result* result) {
          binary<Result, compute>(a, b, result);
        });
  }
  return cccl_make_host_loop_op(name, [](void*, void* const* at, const ptrdiff_t* by, size_t n) {
    for (size_t i = 0; i < n; ++i) {
      const auto of = [&](int k) -> void* { return static_cast<char*>(at[k]) + i * by[k]; };
      if (!binary<Result, compute>(static_cast<int32_t*>(of(0)), static_cast<int32_t*>(of(1)),
                                   static_cast<Result*>(of(2)))) {
        return i;
      }
    }
    return n;
  });
}

// With `in_place`, the operand is the result too.
template <class Result, auto compute, bool in_place = false>
cccl_op_t unary_op(const char* name, bool as_loop) {
  if (as_loop) {
    return cccl_make_host_loop_op(name, [](void*, void* const* at, const ptrdiff_t* by, size_t n) {
      for (size_t i = 0; i < n; ++i) {
        const auto of = [&](int k) -> void* { return static_cast<char*>(at[k]) + i * by[k]; };
        const auto* a = static_cast<int32_t*>(of(0));
        if (!binary<Result, compute>(a, a, static_cast<Result*>(of(in_place ? 0 : 1)))) return i;
      }
      return n;
    });
  }
  if constexpr (in_place) {
    return plain_op(
        name, +[](int32_t* a) { binary<Result, compute>(a, a, a); });
  } else {
    return plain_op(
        name, +[](const int32_t* a, Result* r) { binary<Result, compute>(a, a, r); });
  }
}

}  // namespace

cccl_op_t host_op(Role role, bool as_loop) {
  const char* name = sample_name(role);
  switch (role) {
    case Role::visit:
      return unary_op<int32_t, [](int a, int) { return a | 256; }, true>(name, as_loop);
    case Role::unary: return unary_op<int32_t, [](int a, int) { return -a; }>(name, as_loop);
    case Role::order:
    case Role::search: return binary_op<bool, std::less<>{}>(name, as_loop);
    case Role::predicate: return unary_op<bool, [](int a, int) { return a >= 70; }>(name, as_loop);
    case Role::second_predicate:
      return unary_op<bool, [](int a, int) { return a & 1; }>(name, as_loop);
    case Role::equality: return binary_op<bool, std::equal_to<>{}>(name, as_loop);
    default: return binary_op<int32_t, std::plus<>{}>(name, as_loop);
  }
}

void use_host_functions(Call& call, bool as_loops) {
  for (const OperatorArgument& argument : operator_arguments(call.algorithm)) {
    call.*argument.member = host_op(argument.role, as_loops);
  }
}

cccl_iterator_t host_iterator(int32_t* const& cursor, bool is_output, bool as_loop) {
  const cccl_op_t advance = plain_op(
      "step", +[](int32_t** state, const uint64_t* count) { *state += *count; });
  const auto write = +[](int32_t** state, const int32_t* value) { **state = *value; };
  const auto read = +[](int32_t** state, int32_t* value) {
    if (!is_poison(**state)) *value = **state;
  };
  const auto read_all = [](void* state, void* const* at, const ptrdiff_t*, size_t n) {
    const int32_t* from = *static_cast<int32_t**>(state);
    for (size_t i = 0; i < n; ++i) {
      if (is_poison(from[i])) return i;
      static_cast<int32_t*>(at[0])[i] = from[i];
    }
    return n;
  };
  return cccl_make_iterator(advance,
                            is_output ? plain_op("put", write)
                            : as_loop ? cccl_make_host_loop_op("get", read_all)
                                      : plain_op("get", read),
                            cccl_make_type(CCCL_INT32), static_cast<const void*>(&cursor),
                            sizeof cursor, alignof(int32_t*));
}

}  // namespace cccl_test
