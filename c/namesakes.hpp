// NVIDIA's CCCL C library has our functions' names, and other results and structs.
#pragma once

#include <string>

namespace cccl_c {

// Lines for the environment report, for each copy of it that the process has loaded.
std::string report_namesakes();

}  // namespace cccl_c
