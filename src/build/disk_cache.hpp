// The cache's folder. Its entries are code, so it is used only if no other user can write to it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "build/image.hpp"

namespace cccl_c::cache {

// Closes without being a cancellation point, which a destructor must not have.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

// Trouble with the disk is counted, never thrown.
class DiskCache {
 public:
  // Finds the folder from the environment, and creates it.
  DiskCache();

  [[nodiscard]] std::optional<Image> load(const std::string& key) const;
  void store(const std::string& key, const Image& image) const;
  [[nodiscard]] std::string report() const;

 private:
  void open_folder();
  void trim() const;

  std::string path_;
  std::string problem_;  // why the folder is not used
  uint64_t most_bytes_;
  File folder_;
};

}  // namespace cccl_c::cache
