#include "model/type.hpp"

#include <fmt/format.h>

fmt::format_context::iterator fmt::formatter<cccl_c::Type>::format(const cccl_c::Type& type,
                                                                   format_context& context) {
  return type.is_struct() ? fmt::format_to(context.out(), "{}-byte struct", type.size)
                          : fmt::format_to(context.out(), "{}", type.facts().name);
}
