// Trouble with the cache's folder never gives a failure or the wrong code: the build just compiles.
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "builds/cache.hpp"
#include "support/outcome.hpp"

using namespace cccl_test;
namespace fs = std::filesystem;

namespace {

// What happens once a write into a folder has stored half of its bytes.
struct {
  const char* folder = nullptr;
  enum { disk_is_full, process_is_killed } then = disk_is_full;
} mishap;

bool is_in_folder(int descriptor) {
  std::error_code ignored;
  const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
  return fs::equivalent(file.parent_path(), mishap.folder, ignored);
}

std::string events_from_disk(FreshCache& cache, const Job& job) {
  cccl_cache_clear_memory();
  CHECK(printed_by([&] { job.build(); }) == "");
  return cache.events();
}

}  // namespace

// Replaces the C library's, also for libcccl_c.
extern "C" ssize_t write(int descriptor, const void* bytes, size_t size) {
  if (mishap.folder == nullptr || !is_in_folder(descriptor)) {
    return syscall(SYS_write, descriptor, bytes, size);
  }
  if (lseek(descriptor, 0, SEEK_CUR) == 0) return syscall(SYS_write, descriptor, bytes, size / 2);
  if (mishap.then == mishap.process_is_killed) std::raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

TEST_CASE("sixteen processes race for one entry", "[cache]") {
  const Deadline deadline(180);
  FreshCache cache;
  const Job job(EACH_COMPILER);
  std::array<int, 2> gate{};
  REQUIRE(pipe(gate.data()) == 0);
  std::array<pid_t, 16> children{};
  for (pid_t& child : children) {
    child = fork();
    if (child != 0) continue;
    close(gate[1]);
    try {
      char none = 0;
      if (read(gate[0], &none, 1) != 0) _exit(2);
      // The later rounds read the entry while slower processes replace it.
      for (int round = 0; round < 20; ++round) {
        job.build();
        cccl_cache_clear_memory();
      }
      _exit(contains(cache.events(), "error") ? 3 : 0);
    } catch (const std::exception&) {
      _exit(1);
    }
  }
  for (const int end : gate) close(end);
  for (const pid_t child : children) {
    int status = -1;
    REQUIRE(child > 0);
    waitpid(child, &status, 0);
    CHECK(status == 0);
  }
  CHECK(cache.files().size() == 1);
  CHECK(events_from_disk(cache, job) == "disk");
}

TEST_CASE("a writer killed half way leaves nothing that is used or stays", "[cache]") {
  FreshCache cache;
  const Job job(EACH_COMPILER);
  CHECK(after_fork([&] {
          mishap = {cache.folder.path().c_str(), mishap.process_is_killed};
          job.build();
          return "survived";
        }) == "killed by signal 9");
  REQUIRE(cache.files().size() == 1);
  const fs::path remains = cache.files()[0];
  fs::last_write_time(remains, fs::last_write_time(remains) - std::chrono::hours(24));

  CHECK(events_from_disk(cache, job) == "miss write");
  CHECK(events_from_disk(cache, job) == "disk");
  CHECK_FALSE(fs::exists(remains));
}

TEST_CASE("a full disk costs only the entry", "[cache]") {
  FreshCache cache;
  const Job job(EACH_COMPILER);
  mishap = {cache.folder.path().c_str(), mishap.disk_is_full};
  CHECK_NOTHROW(job.build());
  mishap = {};
  CHECK(cache.files().empty());
  job.build();
  CHECK(cache.events() == "memory miss error");
  CHECK(events_from_disk(cache, job) == "miss write");
}

TEST_CASE("a limit on file size does not end the process", "[cache]") {
  FreshCache cache;
  const Job job(kGpuMajor);
  CHECK(after_fork([&] {
          const rlimit limit{1000, 1000};
          setrlimit(RLIMIT_FSIZE, &limit);
          job.build();
          return cache.events();
        }) == "miss error");
}

TEST_CASE("a damaged entry is compiled again and replaced", "[cache]") {
  const Deadline deadline;
  FreshCache cache;
  const int cc_major = EACH_COMPILER;
  Job(cc_major, 0x5EED0001).build();
  const std::string other = read_file(cache.files().at(0));
  fs::remove(cache.files().at(0));
  const Job job(cc_major);
  job.build();
  const fs::path entry = cache.files().at(0);
  const std::string whole = read_file(entry);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 4;
  cache.events();

  const auto holding = [&](std::string bytes) {
    return [&, bytes] {
      cache.folder.write(entry.filename(), bytes);
      fs::permissions(entry, fs::perms::owner_read | fs::perms::owner_write);
    };
  };
  const std::vector<std::pair<const char*, std::function<void()>>> damages{
      {"empty", holding("")},
      {"cut short", holding(whole.substr(0, whole.size() - 1))},
      {"one bit flipped", holding(flipped)},
      {"zeroed by a power cut", holding(std::string(whole.size(), '\0'))},
      {"another build's entry", holding(other)},
      {"writable by others", [&] { holding(whole)(), fs::permissions(entry, fs::perms::all); }},
      {"a dangling link", [&] { fs::create_symlink("nowhere", entry); }},
      {"a pipe", [&] { mkfifo(entry.c_str(), S_IRWXU); }}};
  for (const auto& [what, damage] : damages) {
    INFO(what);
    fs::remove(entry);
    damage();
    CHECK(events_from_disk(cache, job) == "miss write error");
    CHECK(events_from_disk(cache, job) == "disk");
  }
}

TEST_CASE("a folder that others can write to is neither read nor written", "[cache]") {
  FreshCache cache;
  const Job job(EACH_COMPILER);
  CHECK(events_from_disk(cache, job) == "miss write");
  for (const fs::perms shared : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(cache.folder.path(), fs::perms::owner_all | shared);
    CHECK(events_from_disk(cache, job) == "miss error");
  }
  fs::permissions(cache.folder.path(), fs::perms::owner_all);
  CHECK(events_from_disk(cache, job) == "disk");
  // Only root can give a folder away.
  if (chown(cache.folder.path().c_str(), geteuid() + 1, -1) == 0) {
    CHECK(events_from_disk(cache, job) == "miss error");
  }
}

TEST_CASE("with no usable folder, builds are cached in memory", "[cache]") {
  FreshCache cache;
  const Job job(kGpuMajor);
  const std::string file = cache.folder.write("file", "");
  const Setting home("HOME", nullptr);
  const Setting xdg("XDG_CACHE_HOME", nullptr);
  for (const std::string& path :
       {file, file + "/below", cache.folder.path() + '/' + std::string(5000, 'x'), std::string()}) {
    const Setting place("CCCL_C_CACHE_DIR", path.c_str());
    CHECK(events_from_disk(cache, job) == "miss error");
    job.build();
    CHECK(cache.events() == "memory");
  }
}
