// Times one case of ours beside its rival, and checks that their results agree.
#pragma once

#include "cases.hpp"

namespace bench {

struct MethodTime {
  std::string_view name;
  double time = 0;
};

// Medians in microseconds, or 0 for what was not measured.
struct Times {
  double ours = 0;
  double in_default_mode = 0;      // where `ours` is in deferred mode
  double whole_sort = 0;           // our sort of the same array as one segment
  double copy = 0;                 // of one input array
  double limit = 0;                // to read and write each array once, at the copy's bandwidth
  std::vector<MethodTime> rivals;  // fastest first
  size_t storage_bytes = 0;
  double storage_share = 0;  // of the inputs' bytes
  std::string wrong;         // how our result differs from a rival's, if it does
};

struct BuildTimes {
  double cold;
  double from_disk;
  double from_memory;
};

Times measure_run(const Case& which, uint32_t n, bool with_rivals);

// Host time to queue a run of kCallItems int32, beside that of an empty kernel.
constexpr uint32_t kCallItems = 256;
Times measure_call(const Case& which);

BuildTimes measure_build(const Case& which);

}  // namespace bench
