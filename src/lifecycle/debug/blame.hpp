// Finds the element behind the failure of a fold or a comparator, which know only a range.
#pragma once

#include "lifecycle/debug/watched.hpp"

namespace cccl_c::debug {

// Gives `failure` back if no single element brought it on.
RunFailure blame_element(const Watched& watched, RunFailure failure);

}  // namespace cccl_c::debug
