// The CPU target.
#pragma once

#include <string>

#include "cpu/code.hpp"
#include "cpu/shared_object.hpp"
#include "jit/compile.hpp"

namespace cccl_c::cpu {

// Whether the library already holds the code: no function is source.
bool is_precompiled(const Spec& spec);

// The jit::Body for all other specs.
std::string body(const Recipe& recipe);

// An algorithm's CPU version, as the life cycle sees it.
struct Backend {
  // Runs to the end, or throws run_failure().
  void (*run)(const Code& code, const Call& call);
  // Follows from the call's n and shape alone, and not from the thread count. Null if it needs
  // none.
  size_t (*storage_bytes)(const Spec& spec, const Call& call) = nullptr;
};

// Loaded code. Immutable, so threads may share it.
class Program {
 public:
  // `spec` and `compiled` outlive this.
  Program(const Spec& spec, const jit::Compiled& compiled);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  void run(const Backend& backend, const Call& call) const;

 private:
  void load(const jit::Compiled& compiled);
  void add_host_functions();
  void run_bound(const Backend& backend, Call call) const;

  std::vector<HostFunction> functions_;  // one for each of the spec's, whether it is one or not
  std::array<const HostFunction*, kMostOperators> host_operators_{};  // with the library's steps
  SharedObject object_;
  Code code_;
};

}  // namespace cccl_c::cpu
