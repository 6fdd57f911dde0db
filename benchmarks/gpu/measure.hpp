// Times one case of ours beside its rival, and checks that their results agree.
#pragma once

#include "cases.hpp"

namespace bench {

// Medians, in microseconds.
struct Times {
  double ours = 0;
  double rival = 0;
  double copy = 0;           // of one input array
  double storage_share = 0;  // our temporary storage over the inputs' bytes
};

struct BuildTimes {
  double cold;
  double from_disk;
  double from_memory;
};

// Throws if a result is wrong.
Times measure_run(const Case& which, uint32_t n);

// Host time to queue a run of kCallItems int32, beside that of an empty kernel.
constexpr uint32_t kCallItems = 256;
Times measure_call(const Case& which);

BuildTimes measure_build(const Case& which);

}  // namespace bench
