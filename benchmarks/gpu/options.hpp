// The GPU benchmark's command line.
#pragma once

#include <span>

#include "cases.hpp"

namespace bench {

// An empty list admits everything.
struct Options {
  // Throws the usage text for anything that it does not know.
  explicit Options(std::span<char* const> arguments);

  [[nodiscard]] bool wants(std::string_view part) const;
  [[nodiscard]] bool wants(const Case& which) const;

  std::vector<std::string> parts;
  std::vector<std::string> algorithms;
  std::vector<std::string> types;
  std::vector<std::string> names;
  std::vector<uint32_t> sizes;    // in place of each case's own
  uint32_t timeout_seconds = 60;  // for each measurement
  bool quick = false;             // no rivals, and so no check of the results
  bool list = false;
};

}  // namespace bench
