// The serialized form of a build. docs/serialization.md describes it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lifecycle/image.hpp"

namespace cccl_c::blob {

struct Contents {
  Image image;
  std::string op_state;
};

std::string write(const Image& image, std::string_view op_state);

// Throws CCCL_ERROR_INVALID_DATA, or CCCL_ERROR_UNSUPPORTED for a sound blob of a later release.
Contents read(std::string_view bytes);

// Every field of the arguments, unambiguously, for a cache key.
std::string encode(const Image& image, std::span<const Piece> more_pieces);

}  // namespace cccl_c::blob
