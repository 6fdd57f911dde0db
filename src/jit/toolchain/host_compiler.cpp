#include "jit/toolchain/host_compiler.hpp"

#include <fmt/format.h>

#include <climits>
#include <utility>

#include "error/thread.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/perform.hpp"

namespace cccl_c::jit {
namespace {

std::string require_compiler() {
  const Found found = find_host_compiler();
  if (!found.path.empty()) return found.path;
  throw not_found(kHostCompiler, found);
}

// "add.cu:2:5: error: ...", or the linker's word on a missing function.
bool blames_source(std::string_view line) {
  return (contains(before(line, ": "), ":") && after(line, ": ").starts_with("error: ")) ||
         contains_any(line, {"undefined reference", "undefined symbol"});
}

// The driver only reports what befell one of its stages. A log that blames the source also quotes
// it, and so may hold any words.
std::optional<Error> failure_of_stage(std::string_view log) {
  const std::vector<std::string_view> lines = split(log, "\n");
  if (std::ranges::any_of(lines, blames_source)) return std::nullopt;
  for (const std::string_view line : lines) {
    const std::string_view said = after(line, ": ");
    if (line.starts_with(' ')) continue;
    if (contains_any(line, {"out of memory", "memory exhausted", "Cannot allocate memory",
                            "instance of 'std::bad_alloc'", "failed to map segment",
                            "Killed signal", "command: Killed"})) {
      return out_of_memory(kHostCompiler);
    }
    if (contains_any(line, {"File size limit", "File too large", "CPU time limit", "No space left",
                            "Too many open files", "Resource temporarily unavailable"})) {
      return Error(CCCL_ERROR_TOOLCHAIN, "the host compiler ran out of a resource: {}", line)
          .hint("check this process's limits (ulimit -a), and the free space in TMPDIR");
    }
    if (said.starts_with("internal compiler error") ||
        contains_any(said, {"frontend command failed", "terminated with signal"})) {
      return crashed(kHostCompiler, fmt::format("with \"{}\"", said));
    }
  }
  return std::nullopt;
}

}  // namespace

HeadersRead::HeadersRead() noexcept : outer_(std::exchange(this_thread().headers_read, this)) {}

HeadersRead::~HeadersRead() { this_thread().headers_read = outer_; }

void HeadersRead::add(std::string_view rule) {
  is_complete_ = is_complete_ && contains(rule, "unit/cccl_c.cpp");
  rule = after(rule, ":");
  std::string path;
  for (size_t at = 0; at <= rule.size(); ++at) {
    const std::string_view rest = rule.substr(at, 2);
    if (is_one_of(rest, {"\\ ", "\\#", "$$"})) {
      path += rule[++at];
    } else if (!rest.empty() && rest[0] != ' ' && rest[0] != '\n' && rest != "\\\n") {
      path += rest[0];
    } else if (!path.empty()) {
      // A relative path that stays in the private folder is one of the job's own files.
      if (path.starts_with('/')) paths_.insert(path);
      is_complete_ = is_complete_ && (path.starts_with('/') || !contains(path, ".."));
      path.clear();
    }
  }
}

HostCompiler::HostCompiler() : path_(require_compiler()) {}

std::string HostCompiler::version() const {
  const Reply reply = perform(kHostCompiler, {.tool = path_, .options = {"--version"}});
  if (reply.code != 0) throw unusable(kHostCompiler, path_, "--version fails").log(reply.log);
  return std::string(before(reply.log, "\n"));
}

Outcome HostCompiler::compile(std::string_view unit, std::span<const Header> headers, Output output,
                              const Strings& options) const {
  Job job{.tool = path_,
          .options = {"-Icccl_c", "unit/cccl_c.cpp", "-o", "result"},
          .results = {"result"}};
  // The unit has a folder to itself, because quoted includes are sought beside it.
  job.files.push_back({"unit/cccl_c.cpp", std::string(unit)});
  for (const auto& [name, text] : headers) {
    // Names come from the caller's #include lines, and must not lead out of the folder.
    const bool is_plain = !name.empty() && !name.starts_with('/') && !name.ends_with('/') &&
                          !contains(name, "..") && name.size() < NAME_MAX;
    if (is_plain) job.files.push_back({"cccl_c/" + name, text});
  }
  HeadersRead* const watcher = this_thread().headers_read;
  if (watcher != nullptr) {
    job.options.insert(job.options.end(), {"-MD", "-MF", "rule"});
    job.results.emplace_back("rule");
  }
  job.options.insert(job.options.end(), options.begin(), options.end());
  if (output == Output::assembly) {
    job.options.insert(job.options.end(), {"-S", "-fno-pic", "-fno-pie", "-fno-lto", "-g0"});
  } else {
    job.options.insert(job.options.end(), {"-shared", "-fPIC", "-Wl,-z,defs"});
  }

  Reply reply = perform(kHostCompiler, std::move(job));
  // The status may be lost, but a compiler that fails leaves no result.
  if (reply.code == 0 && !reply.results.at(0).empty()) {
    if (watcher != nullptr) watcher->add(reply.results.at(1));
    return {true, std::move(reply.results[0]), std::move(reply.log)};
  }
  if (std::optional<Error> error = failure_of_stage(reply.log)) throw Error(error->log(reply.log));
  return {.log = std::move(reply.log)};
}

}  // namespace cccl_c::jit
