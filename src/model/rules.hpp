// What makes a single argument well formed. Each rule throws an Error that names the argument.
#pragma once

#include <string_view>

#include "error/error.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// An error about one argument, whose name starts the message.
template <class... Args>
Error refusal(cccl_status_t status, std::string_view argument, fmt::format_string<Args...> format,
              Args&&... args) noexcept {
  return Error(status, format, std::forward<Args>(args)...)
      .argument(argument)
      .edit([&](ErrorDetails& details) { details.message.insert(0, 1, ' ').insert(0, argument); });
}

template <class... Args>
Error invalid(std::string_view argument, fmt::format_string<Args...> format,
              Args&&... args) noexcept {
  return refusal(CCCL_ERROR_INVALID_ARGUMENT, argument, format, std::forward<Args>(args)...);
}

void require(const void* pointer, std::string_view argument, std::string_view expected);
// For a pointer that the library follows on the CPU.
void require_address(const void* pointer, std::string_view argument, std::string_view expected);
const char* read_string(const char* text, std::string_view argument);
void check_enum(int value, int last, std::string_view argument, std::string_view enum_name);
// `in_memory` says that the items are behind a pointer.
void check_item_count(uint64_t n, std::string_view argument, bool in_memory);
void check_type(const Type& type, std::string_view argument);
void check_state(const StateLayout& state, std::string_view argument);
void check_name(std::string_view name, std::string_view argument);

}  // namespace cccl_c
