// An empty cache, and a build to put in it.
#pragma once

#include <catch2/generators/catch_generators.hpp>
#include <filesystem>
#include <optional>

#include "support/process.hpp"
#include "support/sample.hpp"

namespace cccl_test {

// Sets an environment variable for a scope. Null unsets it.
class Setting {
 public:
  Setting(const char* name, const char* value);
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class FreshCache {
 public:
  FreshCache();

  // The counters that have risen since the last call, as in "miss write" or "memory*7 miss".
  std::string events();
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  TempFolder folder;

 private:
  Setting place_{"CCCL_C_CACHE_DIR", folder.path().c_str()};
  Setting level_{"CCCL_C_CACHE", nullptr};
  Setting cap_{"CCCL_C_CACHE_MAX_BYTES", nullptr};
  std::array<uint64_t, CCCL_CACHE_EVICTIONS + 1> seen_{};
};

// Compiling for a GPU needs none, so both compilers' caches are tested on every machine.
inline constexpr int kGpuMajor = 9;
#define EACH_COMPILER GENERATE(int{CCCL_CC_HOST}, kGpuMajor)

// Compiles, and gives the machine code.
std::string payload_of(const Call& call);

// A reduce whose code is its own: it always gives `answer`.
class Job {
 public:
  explicit Job(int cc_major, int answer = 0x5EED0000);

  // Builds, and throws unless the code is this job's. Asks the cache once.
  void build() const;

  Sample sample{Target::cpu, Algorithm::reduce, 10};

 private:
  int answer_;
};

}  // namespace cccl_test
