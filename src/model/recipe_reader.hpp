// Turns the C arguments of a build into a Recipe, or reports all that is wrong with them.
#pragma once

#include <string_view>

#include "model/arguments.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// If `links_later`, functions may lack code. The recipe's cc may still be CCCL_CC_CURRENT.
Recipe read_recipe(const Description& description, const BuildArguments& arguments,
                   bool links_later);

// The blobs of a _link_ltoir call.
std::vector<Piece> read_blobs(const void* const* blobs, const size_t* sizes, size_t count);

uint64_t hash_code(std::string_view code);

}  // namespace cccl_c
