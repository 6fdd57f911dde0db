#include "algorithms/segmented_sort/segmented_sort.hpp"
#include "cpu/sort.hpp"

namespace cccl_c::segmented_sort {

size_t cpu_storage(const Spec& spec, const Call& call) { return cpu::sort_storage(spec, call); }
void run_on_cpu(const cpu::Code& code, const Call& call) { cpu::sort_segments(code, call); }

}  // namespace cccl_c::segmented_sort
