// Callers' bytes as safe text.
#pragma once

#include <string>
#include <string_view>

namespace cccl_c {

// Valid UTF-8 with no NUL: each bad byte becomes U+FFFD. Past `limit` bytes, cut with a mark.
std::string clean_text(std::string_view bytes, size_t limit);

// A JSON string literal for valid UTF-8.
std::string json_string(std::string_view text);

}  // namespace cccl_c
