// The steps of a compilation, for each target.
#pragma once

#include "jit/compile.hpp"

namespace cccl_c::jit {

// Whether it has any, or waits for some.
bool has_ltoir(const Recipe& recipe);

// With no `blobs`, a function that lacks its code makes the result LTO-IR.
Compiled compile_for_gpu(const Recipe& recipe, const Body& body,
                         std::optional<std::span<const Piece>> blobs);

Compiled compile_for_host(const Recipe& recipe, const Body& body);

}  // namespace cccl_c::jit
