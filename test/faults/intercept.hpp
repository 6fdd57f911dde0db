// The test program's side of the shim library.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "faults/fault.hpp"

namespace cccl_test {

using Word = uintptr_t;
using Words = std::array<Word, 8>;

template <class T>
T* pointer(Word word) {
  return reinterpret_cast<T*>(word);  // NOLINT(performance-no-int-to-ptr)
}

std::string shim_path();
// Settings that make a child process reach the three libraries through the shim. The shim calls
// back into this program, so the code that the helper would run must run here.
std::vector<std::string> shim_settings();

// Chooses what is behind the shim's driver, and loads the shim as a program that uses CUDA would.
void use_driver(bool is_real);
// These do not count as calls of the library's.
int call_driver(const char* name, const Words& arguments);
int call_real(Domain domain, const char* name, const Words& arguments);

// What an injected failure returns.
int injected_code(Domain domain);
// Modules, device memory and compiler sessions that the library has acquired and not released.
int64_t held_handles();

// Just enough of a driver to reach each call that can fail. It runs no kernel.
int fake_driver(std::string_view name, const Words& arguments);
// What it takes every pointer for.
enum class FakeMemory { device, managed, pinned, host };
void set_fake_memory(FakeMemory kind);
struct FakeCounts {
  int allocations = 0;  // other than from a pool
  int launches = 0;
  int waits = 0;
};
FakeCounts fake_counts();

// The real compilers, except that the same input is not compiled again.
int remembering_compiler(Domain domain, const char* name, const Words& arguments);

}  // namespace cccl_test

extern "C" int cccl_test_intercept(const char* name, const cccl_test::Words& arguments);
extern "C" const char* cccl_test_nvrtc_error_string(int code);
