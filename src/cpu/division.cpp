#include "cpu/division.hpp"

#include <cinttypes>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "cpu/exceptions.hpp"
#include "cpu/replacements.hpp"
#include "jit/runtime/division_fault.cuh"

namespace cccl_c::cpu {
namespace {

using cccl_rt::DivisionFault;

const char* message_for(DivisionFault fault) {
  switch (fault) {
    case DivisionFault::by_zero: return "it divided an integer by zero";
    case DivisionFault::overflow:
      return "it divided the lowest integer of its type by -1, which overflows";
    default: return "it divided an integer by a constant zero, or reached another trap";
  }
}

[[noreturn]] void fail_division(DivisionFault fault, const char* file, unsigned line) {
  abandon_task(cccl_rt::Fault::cpu_division, message_for(fault), file, line);
  // A thread that the caller's code has started has no task to end.
  std::raise(SIGFPE);
  std::abort();
}

template <class T>
void check(T dividend, T divisor) {
  if (divisor == 0) fail_division(DivisionFault::by_zero, nullptr, 0);
  T negated;
  if (T(-1) < 0 && divisor == T(-1) && __builtin_sub_overflow(T(0), dividend, &negated)) {
    fail_division(DivisionFault::overflow, nullptr, 0);
  }
}

template <class Result, class T>
Result divide_to_struct(T dividend, T divisor) {
  check(dividend, divisor);
  return {.quot = dividend / divisor, .rem = dividend % divisor};
}

template <class T>
T quotient(T dividend, T divisor) {
  check(dividend, divisor);
  return dividend / divisor;
}

template <class T>
T remainder(T dividend, T divisor) {
  check(dividend, divisor);
  return dividend % divisor;
}

template <class T>
T divide(T dividend, T divisor, T* rest) {
  const T result = quotient(dividend, divisor);
  if (rest != nullptr) *rest = dividend - result * divisor;
  return result;
}

}  // namespace

void* division_replacement_for(std::string_view symbol) {
  const std::pair<std::string_view, void*> table[] = {
      {"cccl_rt_fail_division", address_of(fail_division)},
      {"div", address_of(divide_to_struct<std::div_t, int>)},
      {"ldiv", address_of(divide_to_struct<std::ldiv_t, long>)},
      {"lldiv", address_of(divide_to_struct<std::lldiv_t, long long>)},
      {"imaxdiv", address_of(divide_to_struct<std::imaxdiv_t, std::intmax_t>)},
      // For where GCC has no check: see jit/runtime/host_division_x86.cuh.
      {"__divti3", address_of(quotient<__int128_t>)},
      {"__udivti3", address_of(quotient<__uint128_t>)},
      {"__modti3", address_of(remainder<__int128_t>)},
      {"__umodti3", address_of(remainder<__uint128_t>)},
      {"__divmodti4", address_of(divide<__int128_t>)},
      {"__udivmodti4", address_of(divide<__uint128_t>)},
  };
  for (const auto& [name, replacement] : table) {
    if (name == symbol) return replacement;
  }
  return nullptr;
}

}  // namespace cccl_c::cpu
