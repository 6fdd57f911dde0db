// The CPU version of every algorithm that model/sorts.hpp describes.
#pragma once

#include "cpu/code.hpp"

namespace cccl_c::cpu {

size_t sort_storage(const Spec& spec, const Call& call);
void sort_all(const Code& code, const Call& call);
void sort_segments(const Code& code, const Call& call);

}  // namespace cccl_c::cpu
