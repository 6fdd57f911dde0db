// The few file operations that the compilers need. The helper program uses them too.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace cccl_c::jit {

// What changes when a file is edited or replaced. All zero if nothing is there.
struct Stamp {
  enum class Kind : uint8_t { missing, file, folder, other };
  Kind kind = Kind::missing;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
  bool operator==(const Stamp&) const = default;
};

// Of a folder, only the kind, unless the path ends in '/' to ask about the names in it too.
Stamp stamp_of(const std::string& path);
inline bool is_file(const std::string& path) { return stamp_of(path).kind == Stamp::Kind::file; }

std::optional<std::string> read_file(const std::string& path);
// Nothing if the folder cannot be read.
std::optional<std::set<std::string>> names_in(const std::string& folder);
// Throws as check_errno does, and never raises SIGXFSZ. The file must be empty.
void write_file(int descriptor, std::string_view bytes);
std::string absolute_path(std::string_view path);
// With links resolved, or as it is if it does not exist.
std::string real_path(const std::string& path);
std::string_view folder_of(std::string_view path);

// The variable's value; empty if it is not set.
std::string_view environment_variable(const char* name);
// Whether its value is one of these, in upper or lower case.
bool variable_is(const char* name, std::initializer_list<const char*> values);
inline bool is_switched_off(const char* name) {
  return variable_is(name, {"off", "0", "no", "false"});
}

// TMPDIR if files can be made there, and else /tmp.
std::string temporary_folder();

// A folder that only this user can enter, removed with all that it holds. Throws as check_errno
// does.
class PrivateFolder {
 public:
  explicit PrivateFolder(const std::string& parent = temporary_folder());
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string path(std::string_view name) const;
  // Creates the folders in `name` too.
  void write(std::string_view name, std::string_view bytes) const;

 private:
  std::string path_;
  Descriptor spare_;  // so that one is left for the removal
};

// Unless `code` is 0, throws std::system_error, or std::bad_alloc for ENOMEM.
void check_errno(int code);
// Throws std::bad_alloc for ENOMEM, and else gives the system's text in English.
const char* explain_errno(int code);

}  // namespace cccl_c::jit
