// The CPU's worker threads.
#pragma once

#include <cstdint>

#include "support/callback.hpp"

namespace cccl_c::cpu {

// Calls work(0) on this thread, and work(1), work(2)... on as many others as are free, up to
// `workers` in all. Any one call must be able to do the whole job. Only the first may throw, but
// any may end its thread. While this one waits for the others, it calls `meanwhile` now and then.
void share_work(uint64_t workers, Callback<unsigned> work, Callback<> meanwhile);

}  // namespace cccl_c::cpu
