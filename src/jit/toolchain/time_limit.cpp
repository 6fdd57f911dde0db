#include "jit/toolchain/time_limit.hpp"

#include <cmath>
#include <utility>

#include "error/cancel.hpp"
#include "error/error.hpp"
#include "error/thread.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/files.hpp"

namespace cccl_c::jit {
namespace {

constexpr uint32_t kDefaultMilliseconds = 600'000;

}  // namespace

std::optional<uint32_t> milliseconds_in(const char* variable) noexcept {
  const double seconds = number_in<double>(trim(environment_variable(variable))).value_or(-1);
  if (!(seconds >= 0)) return std::nullopt;
  return static_cast<uint32_t>(std::min<double>(std::ceil(seconds * 1000), UINT32_MAX));
}

uint32_t build_timeout() noexcept {
  const std::optional<uint32_t> chosen = this_thread().build_timeout;
  return chosen ? *chosen : milliseconds_in("CCCL_C_BUILD_TIMEOUT").value_or(kDefaultMilliseconds);
}

void set_build_timeout(uint32_t milliseconds) noexcept {
  this_thread().build_timeout = milliseconds;
}

TimeLimit::TimeLimit() noexcept : outer_(std::exchange(this_thread().time_limit, this)) {}

TimeLimit::~TimeLimit() { this_thread().time_limit = outer_; }

void TimeLimit::check() const {
  if (outer_ != nullptr) return outer_->check();
  if (should_cancel(cancel_callback())) {
    throw Error(CCCL_ERROR_CANCELLED, "the build was cancelled")
        .hint("no compiler is left running, and the same build can be started again");
  }
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  if (milliseconds_ == 0 || elapsed < std::chrono::milliseconds(milliseconds_)) return;
  throw Error(CCCL_ERROR_UNSUPPORTED, "the build was stopped at its time limit of {} ms",
              milliseconds_)
      .hint(
          "simplify the source, or raise the limit with cccl_set_build_timeout (in Python, "
          "cccl_c.build_timeout) or CCCL_C_BUILD_TIMEOUT, which counts seconds");
}

}  // namespace cccl_c::jit
