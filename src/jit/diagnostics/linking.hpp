// Bad LTO-IR, and functions that are missing, doubled or of the wrong signature.
#pragma once

#include "jit/probe/listing.hpp"
#include "jit/source/source.hpp"
#include "jit/toolchain/nvjitlink.hpp"
#include "jit/toolchain/nvrtc.hpp"

namespace cccl_c::jit {

// Refuses bytes that are plainly something else, before the linker sees them.
void require_ltoir(const Piece& piece);

// Refuses a probe in which a function is missing or takes the wrong parameters. The linker itself
// names only the first that is missing, and takes any signature.
void require_functions(const Source& source, const Listing& probe);

Error explain_link(const Source& source, const NvJitLink& linker, const Outcome& outcome,
                   std::span<const Piece* const> ltoir);

// The symbols that the log of ptxas or of the host's linker calls undefined.
Strings unresolved_in(std::string_view log);
Error undefined_functions(const Source& source, const Strings& symbols);

}  // namespace cccl_c::jit
