// One planned failure of an allocation or of a call into a CUDA library, on this thread.
#pragma once

#include <cstdint>

namespace cccl_test {

enum class Domain { none, allocation, driver, nvrtc, nvjitlink };

struct Fault {
  Domain domain = Domain::none;
  uint64_t nth = 0;  // from 1
  bool persists = false;

  uint64_t seen = 0;
  const char* struck = nullptr;  // the first call that failed

  // Counts a call, and says whether it fails.
  bool strikes(Domain called, const char* name) {
    if (called != domain) return false;
    ++seen;
    if (seen < nth || (seen > nth && !persists)) return false;
    if (struck == nullptr) struck = name;
    return true;
  }
};

// Puts a fault in force for a scope. Null lifts it, for the test's own work inside a call.
class InForce {
 public:
  explicit InForce(Fault* fault) : outer_(current) { current = fault; }
  InForce(const InForce&) = delete;
  InForce& operator=(const InForce&) = delete;
  ~InForce() { current = outer_; }

  static inline thread_local Fault* current = nullptr;

 private:
  Fault* outer_;
};

// Blocks from operator new that were taken under any Fault, even Domain::none, and are still held.
int64_t held_blocks();

}  // namespace cccl_test
