// A program linked with fast math has its processor flush subnormal numbers to zero, and one that
// is being debugged may have it trap on NaN and overflow.
#pragma once

#include <cfenv>

#ifdef __aarch64__
#include <fpu_control.h>
#endif

namespace cccl_c {

// Suspends both on this thread, so that results agree with the GPU's, and a search with a sort.
class StandardFloatMode {
 public:
  StandardFloatMode() noexcept : unusual_(control() ^ kStandard) {
    if ((unusual_ & kTrapBits) != 0) std::feholdexcept(&with_traps_);
    if ((unusual_ & kFlushBits) != 0) set_control(control() & ~kFlushBits);
  }
  StandardFloatMode(const StandardFloatMode&) = delete;
  StandardFloatMode& operator=(const StandardFloatMode&) = delete;
  ~StandardFloatMode() {
    if ((unusual_ & kFlushBits) != 0) set_control(control() | (unusual_ & kFlushBits));
    // This also drops the call's exception flags, which the x87 unit would trap on later.
    if ((unusual_ & kTrapBits) != 0) std::fesetenv(&with_traps_);
  }

 private:
#ifdef __x86_64__
  static constexpr unsigned kFlushBits = 0x8040;  // MXCSR's FTZ and DAZ
  static constexpr unsigned kTrapBits = 0x1f80;
  static constexpr unsigned kStandard = kTrapBits;  // they are masks
  static unsigned control() noexcept { return __builtin_ia32_stmxcsr(); }
  static void set_control(unsigned bits) noexcept { __builtin_ia32_ldmxcsr(bits); }
#elif defined(__aarch64__)
  static constexpr unsigned kFlushBits = 0x1080000;  // FPCR's FZ and FZ16
  static constexpr unsigned kTrapBits = 0x1f00;
  static constexpr unsigned kStandard = 0;
  static unsigned control() noexcept {
    fpu_control_t bits = 0;
    _FPU_GETCW(bits);
    return bits;
  }
  static void set_control(fpu_control_t bits) noexcept { _FPU_SETCW(bits); }
#else
  static constexpr unsigned kFlushBits = 0;
  static constexpr unsigned kTrapBits = 0;
  static constexpr unsigned kStandard = 0;
  static unsigned control() noexcept { return 0; }
  static void set_control(unsigned) noexcept {}
#endif

  unsigned unusual_;
  std::fenv_t with_traps_{};
};

}  // namespace cccl_c
