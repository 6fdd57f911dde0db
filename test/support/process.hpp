// Scratch files, child processes and deadlines.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace cccl_test {

// A new folder, private to this user, that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Makes the folders on the way, and returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;

 private:
  std::string path_;
};

// A file with no name, to collect output in.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string contents() const;

 private:
  int descriptor_;
};

std::string read_file(const std::string& path);

// A path in the checkout, which is $CCCL_C_SOURCE_DIR or else the working directory.
std::string source_path(const std::string& relative);

// Runs `body`, which may use Catch2's assertions, in a fresh process with these "NAME=value"
// settings, and fails the test unless it passes there.
//
// The child runs the current test case again from its start, skipping the bodies that have another
// label. So what comes before must be cheap, and what differs between processes (the path of a
// TempFolder) must reach the body through the environment.
void in_child(const std::string& label, const std::vector<std::string>& environment,
              const std::function<void()>& body);

// Whether a shell command of the test's own exits with 0.
bool succeeds(const std::string& command);

// Whether this process was started by in_child.
bool is_child();

// Whether this process runs under a sanitizer.
bool is_sanitized();

// Runs `body` after a bare fork, and returns what it returns, or how the process died.
std::string after_fork(const std::function<std::string()>& body);

// Ends the process if the scope takes too long, with Catch2's report of where it was.
// $CCCL_C_TEST_PATIENCE multiplies the time, for runs under slow tools. An outer scope's clock
// stands still during an inner one, so long work takes a deadline for each of its steps.
class Deadline {
 public:
  explicit Deadline(unsigned seconds = 60);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  unsigned outer_seconds_;
};

}  // namespace cccl_test
