// Explains the faults that a kernel finds in the arguments' data.
#pragma once

#include "device/report.cuh"
#include "error/error.hpp"
#include "model/spec.hpp"

namespace cccl_c {

inline cccl_rt::Fault fault_of(const cccl_rt::Report& report) {
  return static_cast<cccl_rt::Fault>(report.what & 0xFF);
}

inline bool is_in_arguments(cccl_rt::Fault fault) {
  return fault >= cccl_rt::Fault::over_limit && fault <= cccl_rt::Fault::overlap;
}

// `state` says what the run left behind.
Error data_failure(const cccl_rt::Report& report, const Spec& spec, std::string_view state);

// These give the error a location.
Error on_element(Error error, uint64_t index, std::string_view array);
Error in_segment(Error error, uint64_t segment);

}  // namespace cccl_c
