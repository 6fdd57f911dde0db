// A program linked with fast math has its processor flush subnormal numbers to zero.
#pragma once

#ifdef __aarch64__
#include <fpu_control.h>
#endif

namespace cccl_c {

// Suspends that on this thread, so that results agree with the GPU's, and a search with a sort.
class KeepSubnormals {
 public:
  KeepSubnormals() noexcept : suspended_(control() & kFlushBits) {
    if (suspended_ != 0) set_control(control() & ~suspended_);
  }
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;
  ~KeepSubnormals() {
    if (suspended_ != 0) set_control(control() | suspended_);
  }

 private:
#ifdef __x86_64__
  static constexpr unsigned kFlushBits = 0x8040;  // MXCSR's FTZ and DAZ
  static unsigned control() noexcept { return __builtin_ia32_stmxcsr(); }
  static void set_control(unsigned bits) noexcept { __builtin_ia32_ldmxcsr(bits); }
#elif defined(__aarch64__)
  static constexpr unsigned kFlushBits = 0x1080000;  // FPCR's FZ and FZ16
  static unsigned control() noexcept {
    fpu_control_t bits = 0;
    _FPU_GETCW(bits);
    return bits;
  }
  static void set_control(fpu_control_t bits) noexcept { _FPU_SETCW(bits); }
#else
  static constexpr unsigned kFlushBits = 0;
  static unsigned control() noexcept { return 0; }
  static void set_control(unsigned) noexcept {}
#endif

  unsigned suspended_;
};

}  // namespace cccl_c
