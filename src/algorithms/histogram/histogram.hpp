// Counts samples in equal bins. Spec::init is the levels' type. A call's n is the samples' extent
// with any padding between rows, its Shape::count the bins, and its parameters a HistogramArgs.
#pragma once

#include "algorithms/histogram/args.cuh"
#include "lifecycle/algorithm.hpp"

namespace cccl_c::histogram {

enum : Slot { kSamples, kCounters };

extern const Algorithm algorithm;

// Of the scale that floats are binned with. `up` keeps a sample on an edge out of the bin below.
enum class Rounding : uint8_t { nearest, up };

// Checks the bounds, which are host bytes of the levels' type. `bins` is at least 1. The names are
// the bounds' in messages.
cccl_rt::Levels read_levels(const Spec& spec, uint32_t bins, const void* lower, const void* upper,
                            const std::array<const char*, 2>& names, Rounding rounding);

size_t cpu_storage(const Spec& spec, const Call& call);
void run_on_cpu(const cpu::Code& code, const Call& call);

}  // namespace cccl_c::histogram
