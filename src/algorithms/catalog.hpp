// Every algorithm, for reading serialized builds.
#pragma once

#include "lifecycle/blob.hpp"

namespace cccl_c {

extern const blob::Catalog catalog;

// Formats 1 and 2, in old_formats.cpp.
blob::Contents read_old_format(uint64_t format, std::string_view fields);

}  // namespace cccl_c
