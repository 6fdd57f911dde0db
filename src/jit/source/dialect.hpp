// What makes one text mean the same to NVRTC and to a host compiler: the names that need no
// include, the standard headers, and the lowering of throw and assert.
#pragma once

#include "jit/source/source.hpp"
#include "jit/toolchain/nvrtc.hpp"

namespace cccl_c::jit {

// Undeclared names that the lowering leaves where it must give up, for the compiler to trip on.
inline constexpr std::string_view kNoTry = "cccl_rt_no_try";
inline constexpr std::string_view kNoString = "cccl_rt_no_string";

// Declarations, then the caller's flags, then macros: all that precedes the first piece.
std::string dialect_prelude(const Source& source);

// The headers that we supply in place of, or around, the compiler's own.
std::vector<Header> dialect_headers(const Source& source);

// A piece, with what no macro can lower changed in place. Lines stay where they are.
std::string lower(const Source& source, std::string_view text);

// The function's name in the unit. One such as "max" or "div" would clash with a library's.
std::string symbol_of(const Source& source, const Function& function);

// Whether the prelude does this standard header's work.
bool has_stand_in(std::string_view header);

// Whether the source includes more than its own headers and our stand-ins.
bool includes_libraries(const Includes& includes);

// If neither holds, a probe is unlikely to repay its time.
bool might_throw(const Source& source);
bool is_long(const Source& source);

// Whether one call might take more than microseconds.
bool might_be_slow(const Source& source);

// Whether the source may divide integers, which the CPU must check.
bool might_divide(const Source& source);

}  // namespace cccl_c::jit
