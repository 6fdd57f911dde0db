// The log that CCCL_C_LOG asks for. Without it, these do nothing.
#pragma once

#include <cccl/c/error.h>

#include <string_view>

namespace cccl_c {

// Each is one write that ends in a newline, needs no memory, and keeps errno.
void log_line(std::string_view text) noexcept;
// Starts with the thread and the status, by which a line of context finds its failure.
void log_failure(cccl_status_t status, std::string_view label, std::string_view text) noexcept;

}  // namespace cccl_c
