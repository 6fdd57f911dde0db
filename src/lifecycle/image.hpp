// All that a build is at rest: what the cache keeps and a blob stores.
#pragma once

#include <cstdint>

#include "jit/compile.hpp"
#include "model/spec.hpp"

namespace cccl_c {

// The tuning values that the kernels were compiled with. Launches read them from here, never from
// the tuning table, so retuning does not affect stored builds.
struct Geometry {
  uint32_t threads = 0;    // of a block
  uint32_t items = 0;      // adjacent elements of a thread; for a scan, the most packs
  uint32_t residents = 0;  // sort: blocks that an SM must have the registers for
  uint32_t rows = 0;       // reduce: `items` loaded at once; sort: least `items` of a first run
  uint32_t blocks = 0;     // a block's share stays small until there would be more than this
  uint32_t steps = 0;      // reduce: the most times that a warp loads its rows
  uint32_t pack = 0;       // scan: elements in a pack
  uint32_t radix_threads = 0;
  uint32_t radix_items = 0;
  uint32_t radix_residents = 0;
  uint64_t radix_from = 0;     // sort: the least n for radix sort, or 0 for never
  uint64_t four_way_from = 0;  // sort: likewise for four-way merges
  bool indirect = false;       // wide elements: sorted by index, or scanned outside shared memory
  bool portable = false;       // no instructions newer than the oldest supported GPU's

  bool operator==(const Geometry&) const = default;
};

struct Image {
  Recipe recipe;      // without its code, flags and folders once it is linked
  Geometry geometry;  // unused on the CPU
  jit::Compiled compiled;

  [[nodiscard]] const Spec& spec() const { return recipe.spec; }
  [[nodiscard]] bool is_linked() const { return compiled.kind != CCCL_PAYLOAD_LTOIR; }
  [[nodiscard]] bool can_throw() const { return !compiled.throwers.empty(); }
};

}  // namespace cccl_c
