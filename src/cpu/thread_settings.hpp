// How many threads the CPU target may use, and where. OpenMP's settings apply, though the library
// neither links nor starts OpenMP.
#pragma once

#include <sched.h>

#include <optional>

namespace cccl_c::cpu {

// For a job of the calling thread, which counts as one.
unsigned thread_limit();

// OMP_STACKSIZE, or 0.
size_t openmp_stack_bytes();

// The processors of the program's OpenMP, if that binds each thread to some of them.
std::optional<cpu_set_t> openmp_processors();

}  // namespace cccl_c::cpu
