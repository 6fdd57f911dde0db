// One use of a compiler, as plain data, and the code that carries it out. That code is in both the
// helper program and the library, so it knows nothing of Error.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace cccl_c::jit {

// A file that exists only for one job.
struct Header {
  std::string name;
  std::string text;
};

struct Job {
  enum class Kind : uint8_t {
    nvrtc_version,
    nvrtc_architectures,
    nvrtc_error_name,
    nvrtc_compile,  // the first file is the unit
    linker_version,
    link,
    run_program,  // in a private folder that holds the files
  };
  Kind kind = Kind::run_program;
  std::string tool;  // the path of a library or program
  std::vector<Header> files;
  std::vector<std::string> options;
  std::vector<std::string> results;  // what to fetch: "CUBIN" from NVRTC, or a program's files
  std::vector<std::string> environment;
  std::string folder;  // a library's working folder, or the place for a program's
  int code = 0;        // for nvrtc_error_name; for a link, the linker's major version

  [[nodiscard]] bool is_for_linker() const {
    return kind == Kind::link || kind == Kind::linker_version;
  }
};

struct Reply {
  enum class End : uint8_t {
    finished,      // `code` is the result of the compilation or link, or a wait status
    call_failed,   // the library's function `detail` gave `code`
    unusable,      // the tool cannot be loaded, for the reason in `detail`
    cannot_start,  // a process, because of the errno `code`
    cannot_write,  // in the folder, because of the errno `code`
    out_of_memory,
    huge_allocation,  // failed, and was larger than any sound input needs
    stack_overflow,
    died,  // of the wait status `code`
  };
  End end = End::finished;
  int code = 0;
  std::string code_name;  // NVRTC's
  std::string detail;
  std::vector<int> numbers;  // a version, or architectures
  std::vector<std::string> results;
  std::string log;
};

// Returns when `descriptor` is ready for poll's `events`, or after at most `longest`. Throws if the
// job is to be given up.
using Wait = std::function<void(int descriptor, short events, std::chrono::milliseconds longest)>;
inline constexpr std::chrono::milliseconds kWaitStep{50};

// Needs a large stack.
Reply call_library(const Job& job);
// However it ends, the program's process group and folder are gone.
Reply run_program(const Job& job, const Wait& wait);

// A list for exec, which points into `strings`.
inline std::vector<char*> c_list(const std::vector<std::string>& strings) {
  std::vector<char*> list;
  list.reserve(strings.size() + 1);
  for (const std::string& text : strings) list.push_back(const_cast<char*>(text.c_str()));
  list.push_back(nullptr);
  return list;
}

}  // namespace cccl_c::jit
