// The cache's folder. Its entries are code, so it is used only if no other user can write to it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/callback.hpp"
#include "support/descriptor.hpp"

namespace cccl_c::cache {

// Trouble with the disk is counted, never thrown.
class DiskCache {
 public:
  // Finds the folder from the environment, and creates it.
  DiskCache();

  // Calls `take` with the entry, if there is one. It throws an Error if the bytes are damaged.
  void load(const std::string& key, Callback<std::string_view> take) const;
  void store(const std::string& key, std::string_view contents) const;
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
