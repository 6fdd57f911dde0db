// Source as people save it, and code that is not what its label says.
#pragma once

#include <string>
#include <string_view>

namespace cccl_c::jit {

// UTF-8 with plain line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252. Drops a byte order mark
// and trailing NULs, and turns Unicode spaces between tokens into plain ones.
std::string decode_source(std::string_view bytes);

enum class Format : uint8_t { ltoir, fatbin, cubin, object, bitcode, ptx, text, unknown };

Format format_of(std::string_view bytes);
// "a cubin" and so on.
const char* format_name(Format format);

}  // namespace cccl_c::jit
