// The cache's folder. Its entries are code, so it is used only if no other user can write to it.
#pragma once

#include <optional>
#include <string>

#include "lifecycle/algorithm.hpp"
#include "support/descriptor.hpp"

namespace cccl_c::cache {

// Trouble with the disk is counted, never thrown.
class DiskCache {
 public:
  // Finds the folder from the environment, and creates it.
  DiskCache();

  [[nodiscard]] std::optional<Image> load(const std::string& key, const Algorithm& algorithm) const;
  void store(const std::string& key, const Image& image) const;
  [[nodiscard]] std::string report() const;

 private:
  void open_folder();
  void trim() const;

  std::string path_;
  std::string problem_;  // why the folder is not used
  uint64_t most_bytes_;
  Descriptor folder_;
};

}  // namespace cccl_c::cache
