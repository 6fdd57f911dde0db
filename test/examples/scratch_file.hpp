#pragma once

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// A file that lasts as long as the object.
struct ScratchFile {
  explicit ScratchFile(const std::string& bytes = "") {
    close(mkstemp(path.data()));
    std::ofstream(path, std::ios::binary) << bytes;
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { std::remove(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / "cccl_c données XXXXXX";
};
