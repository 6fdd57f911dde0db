// The limit on the time that one build takes.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace cccl_c::jit {

// From a variable that holds a number of seconds. Nothing if it does not.
std::optional<uint32_t> milliseconds_in(const char* variable) noexcept;

// This thread's limit in milliseconds, where 0 is none.
uint32_t build_timeout() noexcept;
void set_build_timeout(uint32_t milliseconds) noexcept;

// Starts the clock. One made while another lives on the thread shares that one's.
class TimeLimit {
 public:
  TimeLimit() noexcept;
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

  // Throws if time is up or the caller cancels. Whatever waits during a build calls this often.
  void check() const;

 private:
  const TimeLimit* outer_;
  uint32_t milliseconds_ = build_timeout();
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cccl_c::jit
