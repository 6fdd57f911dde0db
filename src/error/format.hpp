// An error object's fields as text and as JSON.
#pragma once

#include <string>

#include "error/object.hpp"

namespace cccl_c {

std::string format_text(const cccl_error_t& error);
// Its cause must have its own JSON already.
std::string format_json(const cccl_error_t& error);

}  // namespace cccl_c
