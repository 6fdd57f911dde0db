// The checks that this thread's runs in debug mode could not make.
#pragma once

#include <cccl/c/debug.h>

#include <string_view>

#include "error/error.hpp"

namespace cccl_c::debug {

// `function` is the entry point, and `cause` any failure behind it, for the log.
void note_skipped(uint32_t checks, std::string_view function, const Error* cause = nullptr);
uint32_t take_skipped() noexcept;
const char* description_of(cccl_skipped_check_t check) noexcept;

}  // namespace cccl_c::debug
