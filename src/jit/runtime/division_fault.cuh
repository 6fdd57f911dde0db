// How CPU code tells the library of an integer division that the processor would fault on. Stored
// builds hold these values.
#pragma once

#include "device/base.cuh"

namespace cccl_rt {

enum class DivisionFault : u32 {
  by_zero,
  overflow,  // of the lowest value by -1
  trap,      // which GCC puts in place of a division by a constant zero
};

}  // namespace cccl_rt
