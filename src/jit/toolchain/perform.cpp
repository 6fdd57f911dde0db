#include "jit/toolchain/perform.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "jit/helper/channel.hpp"
#include "jit/helper/in_process.hpp"
#include "jit/helper/pool.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/files.hpp"
#include "jit/toolchain/time_limit.hpp"
#include "support/libraries.hpp"
#include "support/resource_limits.hpp"

namespace cccl_c::jit {
namespace {

using End = Reply::End;

// Null if it is on.
const char* why_helper_is_off() {
  if (is_switched_off("CCCL_C_HELPER")) return "CCCL_C_HELPER";
  // compute-sanitizer follows child processes through this library, and crashes on an orphan.
  return has_library("libTreeLauncher") ? "an NVIDIA tool follows child processes" : nullptr;
}

// The caller's, but with messages in English.
Strings compiler_environment() {
  Strings entries{"LC_ALL=C"};
  // GCC finds its linker through this, and a service may have been started with none.
  if (std::getenv("PATH") == nullptr) entries.emplace_back("PATH=/usr/local/bin:/usr/bin:/bin");
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    // What is preloaded into the caller, such as a sanitizer, is not meant for the compiler.
    if (!is_one_of(before(*entry, "="), {"LC_ALL", "LD_PRELOAD"})) entries.emplace_back(*entry);
  }
  return entries;
}

Wait wait_within(const TimeLimit& limit) {
  return [&limit](int descriptor, short events, std::chrono::milliseconds longest) {
    limit.check();
    wait_for(descriptor, events, longest);
  };
}

Reply perform_anywhere(const Job& job) {
  const TimeLimit limit;
  limit.check();
  const Wait wait = wait_within(limit);
  const bool is_program = job.kind == Job::Kind::run_program;
  std::string reason;
  if (auto reply =
          why_helper_is_off() != nullptr ? std::nullopt : perform_in_helper(job, wait, reason)) {
    if (reply->end != End::cannot_start) return std::move(*reply);
  }
  return is_program ? run_program(job, wait) : call_library_in_process(job);
}

Error died(const Tool& tool, const Job& job, int status) {
  if (!WIFSIGNALED(status)) {
    return crashed(tool, fmt::format("with exit status {}", WEXITSTATUS(status)));
  }
  const int signal = WTERMSIG(status);
  const std::string how = fmt::format("signal {}", signal);
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
    case SIGABRT:
    case SIGILL:
    case SIGFPE:
    case SIGTRAP: return crashed(tool, "with " + how);
    case SIGXFSZ:
    case SIGXCPU:
      return Error(CCCL_ERROR_TOOLCHAIN, "{} was ended by {}, at this process's limit on {}",
                   tool.title, how, signal == SIGXFSZ ? "file size" : "CPU time")
          .hint("raise the limit (ulimit -{})", signal == SIGXFSZ ? 'f' : 't');
    case SIGKILL:
      if (job.kind == Job::Kind::run_program) break;
      return Error(CCCL_ERROR_OUT_OF_HOST_MEMORY,
                   "{} was killed by {}, as happens when the machine runs out of memory",
                   tool.title, how)
          .hint("free memory and retry, or look for source that expands without end");
    default: break;
  }
  return unusable(tool, job.tool, "it was ended by " + how);
}

Error explain(const Tool& tool, const Job& job, const Reply& reply) {
  switch (reply.end) {
    case End::unusable: return unusable(tool, job.tool, reply.detail);
    case End::cannot_start:
      if (reply.code != EAGAIN && reply.code != EMFILE && reply.code != ENFILE) {
        return unusable(tool, job.tool, explain_errno(reply.code));
      }
      return Error(CCCL_ERROR_TOOLCHAIN, "{} cannot be started: {}", tool.title,
                   explain_errno(reply.code))
          .hint("raise the limit on {}",
                reply.code == EAGAIN ? "processes (ulimit -u)" : "open files (ulimit -n)");
    case End::cannot_write:
      return Error(CCCL_ERROR_TOOLCHAIN, "cannot write the host compiler's files to {}: {}",
                   job.folder, explain_errno(reply.code))
          .hint("{}", reply.code == EFBIG    ? "raise the limit on file size (ulimit -f)"
                      : reply.code == EMFILE ? "raise the limit on open files (ulimit -n)"
                                             : "set TMPDIR to a writable folder with free space");
    case End::huge_allocation:
      if (job.kind == Job::Kind::link) return crashed(tool, "as it asked for gigabytes of memory");
      [[fallthrough]];
    case End::out_of_memory: return out_of_memory(tool);
    case End::stack_overflow: return crashed(tool, "with a stack overflow");
    default: return died(tool, job, reply.code);
  }
}

}  // namespace

Reply perform(const Tool& tool, Job job) {
  job.environment = compiler_environment();
  const bool is_program = job.kind == Job::Kind::run_program;
  job.folder = is_program ? temporary_folder() : absolute_path(".");
  Reply reply = perform_anywhere(job);
  if (is_program && reply.end == End::finished && WIFSIGNALED(reply.code)) reply.end = End::died;
  if (reply.end == End::finished || reply.end == End::call_failed) return reply;

  Error error = explain(tool, job, reply);
  // With no input, only the tool can be at fault.
  if (job.files.empty() &&
      (error.status() == CCCL_ERROR_COMPILATION || error.status() == CCCL_ERROR_LINK)) {
    error = unusable(tool, job.tool, "it crashes as it starts");
  }
  throw Error(error.log(reply.log));
}

Error crashed(const Tool& tool, std::string_view how) {
  if (&tool == &kNvJitLink) {
    return Error(CCCL_ERROR_LINK, "nvJitLink crashed on the LTO-IR, {}", how)
        .hint("the LTO-IR is probably damaged: compare it with the original, or compile it again");
  }
  // A program that dies of these limits cannot say so.
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  if (&tool == &kHostCompiler && memory_limit() < rlim_t{256} << 20) return out_of_memory(tool);
  if (&tool == &kHostCompiler && stack.rlim_max < rlim_t{1} << 20) {
    return Error(CCCL_ERROR_TOOLCHAIN, "{} crashed under this process's stack limit of {} KiB",
                 tool.title, stack.rlim_max >> 10)
        .hint("raise the hard limit (ulimit -Hs)");
  }
  return Error(CCCL_ERROR_COMPILATION, "{} crashed on the source, {}", tool.title, how)
      .hint("split up very long or deeply nested expressions, macros and templates");
}

Error out_of_memory(const Tool& tool) {
  Error error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "{} ran out of memory", tool.title);
  if (memory_limit() == RLIM_INFINITY) return error.hint("free memory and retry");
  return error.hint("raise this process's limit of {} MiB (ulimit -v or -d)", memory_limit() >> 20);
}

std::string describe_helper() {
  if (const char* reason = why_helper_is_off()) {
    return fmt::format("off ({}), so compilers run in or under this process", reason);
  }
  const TimeLimit limit;
  std::string reason;
  // Any reply will do.
  const Job job{.environment = compiler_environment()};
  if (perform_in_helper(job, wait_within(limit), reason)) return "in use";
  throw Error(CCCL_ERROR_TOOLCHAIN,
              "cannot be started ({}), so compilers run in or under this process", reason)
      .hint("mount /proc, allow programs to run from memfd_create, and check ulimit -u, -n and -f");
}

}  // namespace cccl_c::jit
