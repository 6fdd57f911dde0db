// The .cuh files under src/, embedded at build time.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace cccl_c::jit {

// The named files, such as "device/scan.cuh", as one text with their quoted includes expanded.
// Each file has an include guard, so several results may share a unit.
std::string embedded_source(std::initializer_list<std::string_view> files);

}  // namespace cccl_c::jit
