#include "error/log.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "error/status.hpp"

namespace cccl_c {
namespace {

// While one lives, a write can neither end the process, nor cancel the thread, nor change errno.
class HarmlessWrites {
 public:
  HarmlessWrites() noexcept {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_);
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : kSignals) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &mask_);
    sigpending(&pending_);
  }
  HarmlessWrites(const HarmlessWrites&) = delete;
  HarmlessWrites& operator=(const HarmlessWrites&) = delete;
  ~HarmlessWrites() {
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    pthread_setcancelstate(cancellation_, nullptr);
    errno = errno_;
  }

  // After a write that fell short. A signal that was pending before it is the program's.
  void discard_signals() const noexcept {
    for (const int signal : kSignals) {
      if (sigismember(&pending_, signal) != 0) continue;
      sigset_t raised;
      sigemptyset(&raised);
      sigaddset(&raised, signal);
      const timespec no_wait{};
      sigtimedwait(&raised, nullptr, &no_wait);
    }
  }

 private:
  static constexpr std::array kSignals{SIGPIPE, SIGXFSZ};

  int errno_ = errno;
  int cancellation_ = 0;
  sigset_t mask_{};
  sigset_t pending_{};
};

const char* destination() {
  const char* set = secure_getenv("CCCL_C_LOG");
  return set != nullptr && *set != 0 ? set : nullptr;
}

iovec piece(std::string_view text) { return {const_cast<char*>(text.data()), text.size()}; }

// The file is opened for each entry, since a program may close or reuse a descriptor that we kept.
// O_NONBLOCK, or a FIFO with no reader would hang the call.
void write_entry(const char* to, std::string_view start, std::string_view label,
                 std::string_view text) {
  const HarmlessWrites harmless;
  const bool is_file = std::string_view(to) != "stderr";
  const int file =
      is_file ? open(to, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600)
              : STDERR_FILENO;
  if (file < 0) return;
  const std::array pieces{piece(start), piece(label), piece(text), piece("\n")};
  ssize_t written = 0;
  do {
    written = writev(file, pieces.data(), pieces.size());
  } while (written < 0 && errno == EINTR);
  if (static_cast<size_t>(written) != start.size() + label.size() + text.size() + 1) {
    harmless.discard_signals();
  }
  if (is_file) close(file);
}

}  // namespace

void log_line(std::string_view text) noexcept {
  if (const char* to = destination()) write_entry(to, "", "", text);
}

void log_failure(cccl_status_t status, std::string_view label, std::string_view text) noexcept {
  const char* to = destination();
  if (to == nullptr) return;
  std::array<char, kMaxStatusNameBytes + 64> start{};
  std::snprintf(start.data(), start.size(), "[cccl_c %ld] %s (%d): ", syscall(SYS_gettid),
                status_name(status), static_cast<int>(status));
  write_entry(to, start.data(), label, text);
}

}  // namespace cccl_c
