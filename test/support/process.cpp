#include "support/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "support/text.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void __sanitizer_print_stack_trace();

namespace cccl_test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kChildVariable = "CCCL_C_TEST_CHILD";
constexpr const char* kFinished = "the child's body has finished";

void must_work(bool worked, const char* what) {
  if (!worked) throw std::system_error(errno, std::generic_category(), what);
}

// Empty after a clean exit.
std::string wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) must_work(errno == EINTR, "waitpid");
  if (WIFSIGNALED(status)) return fill_in("killed by signal $0", {WTERMSIG(status)});
  return status == 0 ? "" : fill_in("exit status $0", {WEXITSTATUS(status)});
}

// The current test's name, as a filter on Catch2's command line.
std::string current_test() {
  std::string filter;
  for (const char c : Catch::getResultCapture().getCurrentTestName()) {
    if (std::string_view(",[]\\\"~").find(c) != std::string_view::npos) filter += '\\';
    filter += c;
  }
  return filter;
}

}  // namespace

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "cccl_c_test_XXXXXX") {
  must_work(mkdtemp(path_.data()) != nullptr, "mkdtemp");
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& contents) const {
  const fs::path file = fs::path(path_) / name;
  fs::create_directories(file.parent_path());
  must_work((std::ofstream(file, std::ios::binary) << contents).flush().good(), "write");
  return file;
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("output", MFD_CLOEXEC)) {
  must_work(descriptor_ >= 0, "memfd_create");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::contents() const {
  return read_file(fill_in("/proc/self/fd/$0", {descriptor_}));
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  must_work(file.is_open(), path.c_str());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

std::string source_path(const std::string& relative) {
  const char* root = std::getenv("CCCL_C_SOURCE_DIR");
  return root != nullptr ? fill_in("$0/$1", {root, relative}) : relative;
}

bool succeeds(const std::string& command) {
  return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor)
}

bool is_child() { return std::getenv(kChildVariable) != nullptr; }

bool is_sanitized() { return __sanitizer_print_stack_trace != nullptr; }

void in_child(const std::string& label, const std::vector<std::string>& environment,
              const std::function<void()>& body) {
  if (const char* wanted = std::getenv(kChildVariable)) {
    if (label != wanted) return;
    const Deadline deadline(240);
    body();
    std::cout << kFinished << '\n';
    return;
  }

  std::vector<std::string> settings = environment;
  settings.push_back(fill_in("$0=$1", {kChildVariable, label}));
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view setting = *inherited;
    const std::string_view name = setting.substr(0, setting.find('=') + 1);
    if (std::ranges::none_of(environment, [&](auto& own) { return own.starts_with(name); })) {
      settings.emplace_back(setting);
    }
  }
  std::vector<char*> pointers(settings.size() + 1);
  std::ranges::transform(settings, pointers.begin(), [](std::string& s) { return s.data(); });

  std::string program = fs::read_symlink("/proc/self/exe");
  std::string filter = current_test();
  const std::vector<char*> arguments{program.data(), filter.data(), nullptr};
  const MemoryFile file;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, file.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  errno =
      posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), pointers.data());
  const bool spawned = errno == 0;
  posix_spawn_file_actions_destroy(&actions);
  must_work(spawned, "posix_spawn");

  const std::string ending = wait_for(child);
  const std::string output = file.contents();
  INFO("the child \"" << label << "\" printed:\n" << output);
  CHECK(ending == kNothing);
  CHECK(output.find(kFinished) != std::string::npos);
}

std::string after_fork(const std::function<std::string()>& body) {
  const MemoryFile file;
  const pid_t child = fork();
  must_work(child >= 0, "fork");
  if (child != 0) {
    const std::string ending = wait_for(child);
    return file.contents() + ending;
  }
  std::signal(SIGALRM, SIG_DFL);
  alarm(120);
  std::string answer;
  try {
    answer = body();
  } catch (const std::exception& error) {
    answer = error.what();
  }
  _exit(write(file.descriptor(), answer.data(), answer.size()) < 0 ? 1 : 0);
}

Deadline::Deadline(unsigned seconds) {
  const char* patience = std::getenv("CCCL_C_TEST_PATIENCE");
  // Catch2 reports SIGTERM with the messages in scope, but does not handle SIGALRM. Its report
  // allocates, and so can deadlock: a second alarm then ends the process.
  struct sigaction action {};
  action.sa_flags = SA_RESETHAND | SA_NODEFER;
  action.sa_handler = [](int) {
    alarm(3);
    std::raise(SIGTERM);
  };
  sigaction(SIGALRM, &action, nullptr);
  outer_seconds_ = alarm(seconds * (patience != nullptr ? std::stoi(patience) : 1));
}

Deadline::~Deadline() { alarm(outer_seconds_); }

}  // namespace cccl_test
