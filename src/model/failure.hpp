// Turns the report of a failed operator into an error, alike for both targets.
#pragma once

#include <span>
#include <string>

#include "device/report.cuh"
#include "error/error.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// A function of the caller's from which a throw or an assert can be reached.
struct Thrower {
  std::string label;  // Function::label()
  std::string file;   // of a site that it reaches; a function stands once for each site
  uint32_t line = 0;  // 0, with no file, for what has no place in the caller's source
};

// What a failed run leaves behind.
enum class Aftermath : uint8_t {
  output_incomplete,  // and the input intact
  input_overwritten,  // a scan in place
  input_unknown,      // written through an iterator, which may lead into the other side's memory
  elements_kept,      // a sort: nothing written, or in place and every element still there
};

constexpr Aftermath scan_aftermath(bool is_in_place, bool has_iterator) {
  if (is_in_place) return Aftermath::input_overwritten;
  return has_iterator ? Aftermath::input_unknown : Aftermath::output_incomplete;
}

// Each number takes the place of the next "{}", or else follows the message.
std::string message_of(const cccl_rt::Report& report);

Error operator_failure(const cccl_rt::Report& report, const Spec& spec,
                       std::span<const Thrower> throwers, Aftermath aftermath, bool on_host);
// On the CPU, as the code is loaded.
Error initialiser_failure(const cccl_rt::Report& report, const Spec& spec);

}  // namespace cccl_c
