// What an algorithm supplies to the one life cycle.
#pragma once

#include "cpu/program.hpp"
#include "launch/backend.hpp"
#include "model/description.hpp"

namespace cccl_c {

struct Algorithm {
  Description description;
  GpuBackend gpu;
  cpu::Backend cpu;
};

}  // namespace cccl_c
