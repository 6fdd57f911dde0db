// Reads the errors out of the log of NVRTC, GCC or Clang.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cccl_c::jit {

struct Place {
  std::string file;  // empty if the log gives none
  uint32_t line = 0;
  uint32_t column = 0;  // in bytes, from 1; 0 if unknown
  bool operator==(const Place&) const = default;
};

struct LogError {
  enum class Kind : uint8_t {
    other,
    syntax,
    undefined_name,
    undefined_member,
    missing_return,
    missing_include,
  };
  Kind kind = Kind::other;
  Place place;  // where a macro was used, not where it was defined
  std::string text;
  std::string name;          // what is undefined or missing
  std::vector<Place> chain;  // what instantiated this place, from the inside out
  std::string heading;       // the line of the log
};

enum class Dialect : uint8_t { nvrtc, gnu };

// In the log's order. Warnings are left out.
std::vector<LogError> parse_log(std::string_view log, Dialect dialect);

}  // namespace cccl_c::jit
