// All that a build is at rest: what the cache keeps and a blob stores.
#pragma once

#include <cstdint>

#include "jit/compile.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// The values that the kernels were compiled with: the fields of a struct of the algorithm's own.
// Launches read them from here, never from a tuning table, so retuning leaves stored builds alone.
using TuningWords = std::vector<uint64_t>;

struct Image {
  Recipe recipe;          // without its code, flags and folders once it is linked
  TuningWords tuning;     // empty on the CPU
  bool portable = false;  // no instructions newer than the oldest supported GPU's
  jit::Compiled compiled;

  [[nodiscard]] const Spec& spec() const { return recipe.spec; }
  [[nodiscard]] bool is_linked() const { return compiled.kind != CCCL_PAYLOAD_LTOIR; }
  [[nodiscard]] bool can_throw() const { return !compiled.throwers.empty(); }
};

}  // namespace cccl_c
