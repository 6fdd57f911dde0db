// Finds the mistakes in the data that a run would survive with a wrong result. Nothing is written.
#pragma once

#include "lifecycle/debug/watched.hpp"

namespace cccl_c::debug {

// Segments that end before they start, or overlap where they are written.
void check_offsets(const Watched& watched);

// The data of a search.
void check_order(const Watched& watched);

// The first that holds this element, if any.
std::optional<uint64_t> segment_of(const Watched& watched, uint64_t element);

}  // namespace cccl_c::debug
