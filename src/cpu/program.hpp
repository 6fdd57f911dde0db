// The CPU target.
#pragma once

#include <memory>
#include <string>

#include "jit/compile.hpp"
#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c::host {

// Whether the library already holds the code: built-in operators and pointers only.
bool is_precompiled(const Spec& spec);

// The jit::Body for all other specs.
std::string body(const Spec& spec);

// Loaded code. Immutable, so threads may share it.
class Program {
 public:
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  // At least 1, and the same whatever the pointers, check mode and thread count.
  [[nodiscard]] virtual size_t storage_bytes(uint64_t n) const = 0;

  // Runs to the end. Throws operator_failure() if the caller's code does.
  virtual void run(const Call& call) const = 0;
};

// `spec` and `compiled` outlive the result.
std::unique_ptr<Program> load(const Spec& spec, const jit::Compiled& compiled);

}  // namespace cccl_c::host
