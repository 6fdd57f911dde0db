// The driver's lines of the environment report.
#pragma once

#include <string>

namespace cccl_c::cuda {

std::string report();

}  // namespace cccl_c::cuda
