// Fails the Nth operation of a call, for every N.
#pragma once

#include <cccl/c/error.h>

#include <functional>
#include <string>

#include "faults/fault.hpp"

namespace cccl_test {

struct Step {
  std::string name;
  // Allocates nothing itself.
  std::function<cccl_status_t()> act;
  // After a failure, whether the call's results are as the interface promises.
  std::function<bool()> is_unharmed = [] { return true; };
  // After a success. Throws if the results are wrong.
  std::function<void()> verify = [] {};
  // Brings about the state that `act` starts from.
  std::function<void()> reset = [] {};
  cccl_status_t expected = CCCL_SUCCESS;
  // A slow step is retried after a sample of its failures. Leaks add up, so none is missed.
  unsigned retry_every = 1;
  // Above 1, only so many operations apart are failed, and the count returned is a rough one.
  unsigned stride = 1;
};

// Fails each operation once, and then each with all that follow it. Every time, the status and
// message must fit, nothing may be printed or leaked, the thread's CUDA state must be as it was,
// and a retry must succeed. Returns the number of operations.
uint64_t sweep(Domain domain, const Step& step, bool uses_driver);

}  // namespace cccl_test
