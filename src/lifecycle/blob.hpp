// The serialized form of a build. docs/serialization.md describes it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lifecycle/algorithm.hpp"

namespace cccl_c::blob {

struct Contents {
  const Algorithm* algorithm = nullptr;
  Image image;
  std::vector<std::string> op_states;  // Origin::op_states
};

// What a reader knows of.
struct Catalog {
  std::span<const Algorithm* const> algorithms;
  // Converts the fields of an earlier format. May be null.
  Contents (*read_old_format)(uint64_t format, std::string_view fields) = nullptr;
};

std::string write(const Image& image, const std::vector<std::string>& op_states);

// Throws CCCL_ERROR_INVALID_DATA, or CCCL_ERROR_UNSUPPORTED for a sound blob of a later release.
Contents read(std::string_view bytes, const Catalog& catalog);

// Every field of the arguments, unambiguously, for a cache key.
std::string encode(const Image& image, std::span<const Piece> more_pieces);

}  // namespace cccl_c::blob
