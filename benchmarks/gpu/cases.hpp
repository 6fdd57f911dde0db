// What the GPU benchmark measures.
#pragma once

#include <string>
#include <vector>

#include "../plan.hpp"
#include "data.hpp"

namespace bench {

enum class Rival : uint8_t {
  cub,
  unchecked,         // ours, with an operator that cannot throw
  cub_with_lookups,  // after asking the driver about each pointer, as our checks do
};

// The share of its input that a compaction keeps, at random places.
struct Selectivity {
  std::string_view name;
  double share = 0;
};

// Of each segment, of a histogram, or of the data to search.
struct Length {
  static constexpr uint32_t kPowerLaw = 0;

  std::string_view name;
  uint32_t value = 0;
};

struct Case {
  Algorithm algorithm;
  Element element = Element::int32;
  Operator op = Operator::builtin;
  Pattern pattern = Pattern::random;
  bool unaligned = false;
  Rival rival = Rival::cub;
  Selectivity kept;
  Length length;
  bool overwrites = false;
  bool deferred = false;  // timed in deferred mode, and in default mode beside it
  std::vector<uint32_t> sizes;

  [[nodiscard]] std::string_view suite() const { return shape_of(algorithm).name; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string_view rival_name() const;
};

std::vector<Case> run_cases();
// Those whose build is timed.
std::vector<Case> build_cases();

}  // namespace bench
