#include "faults/sweep.hpp"

#include <cuda.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <optional>

#include "faults/intercept.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/target.hpp"
#include "support/text.hpp"

namespace cccl_test {
namespace {

int64_t count_files(const std::filesystem::path& folder) {
  const std::filesystem::directory_iterator listing(folder);
  // Not devices or events, which the driver opens as it likes.
  return std::count_if(begin(listing), end(listing), [](const auto& entry) {
    std::error_code gone;
    return entry.is_regular_file(gone) || entry.is_directory(gone);
  });
}

// The thread's context and capture mode.
std::pair<Word, int> cuda_state() {
  std::pair<Word, int> state{0, CU_STREAM_CAPTURE_MODE_GLOBAL};
  call_driver("cuCtxGetCurrent", {reinterpret_cast<Word>(&state.first)});
  call_driver("cuThreadExchangeStreamCaptureMode", {reinterpret_cast<Word>(&state.second)});
  return state;
}

cccl_status_t status_for(Domain domain) {
  return domain == Domain::driver      ? CCCL_ERROR_OUT_OF_DEVICE_MEMORY
         : domain == Domain::nvjitlink ? CCCL_ERROR_TOOLCHAIN
                                       : CCCL_ERROR_OUT_OF_HOST_MEMORY;
}

bool is_explained(const Outcome& outcome, Domain domain) {
  if (domain == Domain::allocation) {
    // With no memory, the text is static.
    return outcome.status == status_for(domain) &&
           cccl_error_status(outcome.error.get()) == outcome.status && !outcome.text().empty();
  }
  const cccl_native_error_t* native = cccl_error_native(outcome.error.get());
  return Fails(status_for(domain)).match(outcome) && native != nullptr &&
         native->code == injected_code(domain) && contains(outcome.text(), native->name);
}

class Sweep {
 public:
  Sweep(Domain domain, const Step& step, bool uses_driver)
      : domain_(domain), step_(step), uses_driver_(uses_driver) {}

  uint64_t run() {
    // The first pass reaches what a process does only once, and so cannot look for leaks.
    const uint64_t count = pass(false, false);
    reset();
    retry(false);
    held_ = holdings();
    if (count == 0) return 0;
    for (const bool persists : {false, true}) {
      pass(persists, false);
      if (domain_ == Domain::driver) pass(persists, true);
    }
    return count;
  }

 private:
  using Holdings = std::array<int64_t, 4>;

  static Holdings holdings() {
    return {held_blocks(), held_handles(), count_files("/proc/self/fd"),
            count_files(std::filesystem::temp_directory_path())};
  }

  void reset() const {
    step_.reset();
    cccl_clear_error();
  }

  Outcome try_with(Fault& fault, bool has_context) const {
    Word context = 0;
    if (has_context) call_driver("cuDevicePrimaryCtxRetain", {reinterpret_cast<Word>(&context), 0});
    if (uses_driver_) call_driver("cuCtxSetCurrent", {context});
    Outcome outcome = attempt([&] {
      const InForce in_force(&fault);
      return step_.act();
    });
    INFO("failed: " << (fault.struck != nullptr ? fault.struck : "nothing") << '\n' << outcome);
    if (uses_driver_)
      REQUIRE(cuda_state() == std::pair<Word, int>{context, CU_STREAM_CAPTURE_MODE_GLOBAL});
    REQUIRE(outcome.printed.empty());
    if (outcome.status == step_.expected) {
      REQUIRE((outcome.status == CCCL_SUCCESS || !outcome.text().empty()));
      REQUIRE_NOTHROW(step_.verify());
    } else {
      REQUIRE(fault.struck != nullptr);
      REQUIRE(is_explained(outcome, domain_));
      REQUIRE(step_.is_unharmed());
    }
    return outcome;
  }

  void retry(bool has_context) const {
    INFO("in the retry");
    Fault none;
    try_with(none, has_context);
    reset();
  }

  uint64_t pass(bool persists, bool has_context) const {
    for (uint64_t nth = 1;; nth += step_.stride) {
      INFO(step_.name << ": operation " << nth << (persists ? " and all after it" : "")
                      << (has_context ? ", with a context" : ""));
      const Deadline deadline(240);  // the first attempt may run a compiler
      reset();
      Fault fault{domain_, nth, persists};
      const bool failed = try_with(fault, has_context).status != step_.expected;
      const bool is_last = fault.struck == nullptr;
      if (held_ && (is_last || nth % step_.retry_every == 0)) {
        if (!failed) reset();
        retry(has_context);
        INFO("blocks, CUDA handles, open files and temporary files after "
             << (is_last ? "all" : fault.struck));
        REQUIRE(holdings() == *held_);
      }
      if (is_last) return nth - 1;
    }
  }

  Domain domain_;
  const Step& step_;
  bool uses_driver_;
  std::optional<Holdings> held_;
};

}  // namespace

uint64_t sweep(Domain domain, const Step& step, bool uses_driver) {
  return Sweep(domain, step, uses_driver).run();
}

}  // namespace cccl_test
