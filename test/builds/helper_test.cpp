// The helper process, and a caller that forks, exits, dies, or does as it likes with its own
// descriptors, signals and children.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "builds/compilers.hpp"
#include "support/text.hpp"

using namespace cccl_test;
namespace fs = std::filesystem;

namespace {

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(fill_in("not true: $0", {what}));
}

void build_both() {
  for (const int cc_major : {int{CCCL_CC_HOST}, kGpuMajor}) Job(cc_major).build();
}

void check_nothing_is_left(const Scene& scene) {
  CHECK(eventually([&] { return scene.processes().empty(); }));
  CHECK_FALSE(scene.has_files());
}

// Runs `body` in a forked child, after which nothing may be left.
void check_in_fork(const Scene& scene, const std::function<void()>& body,
                   const std::string& ending = "") {
  CHECK(after_fork([&] { return body(), ""; }) == ending);
  check_nothing_is_left(scene);
}

// Returns once the helper has a compiler at work, which it has for good.
std::thread start_endless_build(const Scene& scene, int cc_major) {
  std::thread thread([=] { compile_with(cc_major, endless_source()); });
  expect(eventually([&] { return scene.processes().size() >= 2; }), "a compiler runs");
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return thread;
}

}  // namespace

TEST_CASE("one helper serves every build, and a cache hit starts none", "[compilers]") {
  const FreshCache cache;
  const Scene scene;
  const Setting on("CCCL_C_CACHE", "on");
  check_in_fork(scene, [&] {
    build_both();
    const std::vector<pid_t> first = scene.processes();
    for (const int cc_major : {int{CCCL_CC_HOST}, kGpuMajor}) Job(cc_major, 0x5EED0001).build();
    expect(first.size() == 2 && scene.processes() == first, "the helper and NVRTC's worker stay");
  });
  check_in_fork(scene, [&] {
    build_both();
    expect(scene.processes().empty(), "no process was started");
  });
}

TEST_CASE("a helper that has left or was killed is replaced", "[compilers]") {
  const Scene scene;
  const bool is_killed = GENERATE(false, true);
  const Setting idle("CCCL_C_HELPER_IDLE", is_killed ? "600" : "0.1");
  check_in_fork(scene, [&] {
    build_both();
    for (const pid_t id : is_killed ? scene.processes() : std::vector<pid_t>()) kill(id, SIGKILL);
    expect(eventually([&] { return scene.processes().empty(); }), "the helper is gone");
    build_both();
  });
}

TEST_CASE("a compiler and its files end with the caller", "[compilers]") {
  const Scene scene;
  const int cc_major = EACH_COMPILER;
  const std::string how = GENERATE("exit", "kill", "cancel");
  check_in_fork(
      scene,
      [&] {
        std::thread thread = start_endless_build(scene, cc_major);
        if (how == "exit") std::exit(0);
        if (how == "kill") std::raise(SIGKILL);
        pthread_cancel(thread.native_handle());
        thread.join();
        expect(!scene.has_files(), "the files are gone at once");
        Job(cc_major).build();
      },
      how == "kill" ? "killed by signal 9" : "");
}

TEST_CASE("a child forked during a build has its own helper, and does not keep its parent's",
          "[compilers][threads]") {
  const Scene scene;
  const int cc_major = EACH_COMPILER;
  const std::string result = scene.tools.path() + "/result";
  CHECK(after_fork([&]() -> std::string {
          const std::thread thread = start_endless_build(scene, cc_major);
          if (fork() != 0) std::raise(SIGKILL);
          const bool is_alone = eventually([&] { return scene.processes().empty(); });
          scene.tools.write("draft", is_alone ? compile_with(cc_major).text() : "kept");
          fs::rename(scene.tools.path() + "/draft", result);
          _exit(0);
        }) == "killed by signal 9");
  REQUIRE(eventually([&] { return fs::exists(result); }));
  CHECK(read_file(result) == "");
  check_nothing_is_left(scene);
}

TEST_CASE("a child forked while code is being loaded can load code", "[compilers]") {
  if (is_sanitized()) SKIP("a sanitizer's own locks do not survive such a fork");
  const FreshCache cache;
  const auto load = [](const Job& job) {
    cccl_cache_clear_memory();
    job.build();
  };
  const Job job(CCCL_CC_HOST);
  load(job);
  const std::jthread loader([&](const std::stop_token& stop) {
    for (const Job own(CCCL_CC_HOST); !stop.stop_requested();) load(own);
  });
  for (int i = 0; i < 100; ++i) {
    std::this_thread::sleep_for(std::chrono::microseconds(i * 7));
    REQUIRE(after_fork([&] { return load(job), ""; }) == "");
  }
}

TEST_CASE("builds run side by side", "[compilers][threads]") {
  const Scene scene;
  // No compiler starts before three are waiting.
  const std::string compiler = scene.script(
      ": >\"$0-$$\"; until [ $(ls \"$0\"-* | wc -l) -ge 3 ]; do sleep 0.05; done; exec c++ \"$@\"");
  const Setting setting("CCCL_C_CXX", compiler.c_str());
  const Deadline deadline;
  std::atomic<int> built = 0;
  const auto build = [&] { built += compile_with(CCCL_CC_HOST).status == CCCL_SUCCESS ? 1 : 0; };
  { const std::array threads{std::jthread(build), std::jthread(build), std::jthread(build)}; }
  CHECK(built == 3);
}

TEST_CASE("the helper is no child, and holds no descriptor of the caller's", "[compilers]") {
  const Scene scene;
  check_in_fork(scene, [&] {
    static volatile std::sig_atomic_t signalled = 0;
    std::signal(SIGCHLD, [](int) { signalled = 1; });
    std::array<int, 2> ends{};
    expect(pipe2(ends.data(), O_NONBLOCK) == 0, "a pipe is made");
    dup2(ends[1], STDOUT_FILENO);
    build_both();
    close(ends[1]);
    close(STDOUT_FILENO);
    char byte = 0;
    expect(read(ends[0], &byte, 1) == 0, "the pipe has ended");
    expect(wait(nullptr) < 0 && errno == ECHILD && signalled == 0, "there was no child");
  });
}

TEST_CASE("a caller that adopts orphans is left no zombie", "[compilers]") {
  const Scene scene;
  check_in_fork(scene, [&] {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    cccl_set_build_timeout(200);
    expect(contains(compile_with(CCCL_CC_HOST, endless_source()).text(), "200 ms"), "it stops");
    expect(wait(nullptr) < 0, "there is no child");
  });
}

TEST_CASE("builds work with descriptors closed and reused, and signals ignored", "[compilers]") {
  const Scene scene;
  const Setting helper("CCCL_C_HELPER", GENERATE("on", "off"));
  const std::string file = scene.tools.write("file", "");
  check_in_fork(scene, [&] {
    const int first = open("/dev/null", O_RDONLY);
    std::signal(SIGCHLD, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    for (const int stream : {0, 1, 2}) close(stream);
    build_both();
    for (const int stream : {0, 1, 2}) expect(fcntl(stream, F_GETFD) < 0, "it stays closed");

    const int own = open(file.c_str(), O_WRONLY);
    for (int number = first; number < first + 20; ++number) dup2(own, number);
    build_both();
    for (int number = first; number < first + 20; ++number)
      expect(close(number) == 0, "it is open");
  });
  CHECK(read_file(file) == "");
}

TEST_CASE("a build stops at its time limit", "[compilers]") {
  const Scene scene;
  const int cc_major = EACH_COMPILER;
  const Setting variable("CCCL_C_BUILD_TIMEOUT", "0.3");
  std::jthread([&] {
    const Fails late(CCCL_ERROR_UNSUPPORTED);
    CHECK_THAT(compile_with(cc_major, endless_source()), late.saying({"300 ms"}));
    CHECK(cccl_set_build_timeout(200) == 300);
    CHECK_THAT(compile_with(cc_major, endless_source()),
               late.saying({"200 ms", "cccl_set_build_timeout"}));
    CHECK_FALSE(scene.has_files());
    CHECK(cccl_set_build_timeout(0) == 200);
    CHECK(compile_with(cc_major).text() == "");
  }).join();
  for (const char* text : {"", "soon", "-1", "nan"}) {
    const Setting bad("CCCL_C_BUILD_TIMEOUT", text);
    std::jthread([] { CHECK(cccl_set_build_timeout(0) == 600'000); }).join();
  }
}

TEST_CASE("a cancelled build leaves no compiler and no file", "[compilers][cancel]") {
  const Scene scene;
  const int cc_major = EACH_COMPILER;
  check_in_fork(scene, [&] {
    int polls = 0;
    cccl_set_cancel_callback(
        {[](void* count) { return int{++*static_cast<int*>(count) > 8}; }, &polls});
    expect(compile_with(cc_major, endless_source()).status == CCCL_ERROR_CANCELLED, "it stops");
    expect(eventually([&] { return scene.processes().empty(); }), "no process is left");
    expect(!scene.has_files(), "no file is left");
    cccl_set_cancel_callback({});
    expect(compile_with(cc_major).status == CCCL_SUCCESS, "the next build works");
  });
}

TEST_CASE("the time limit covers a wait for another thread's build", "[compilers][threads]") {
  const FreshCache cache;
  const Scene scene;
  const Setting on("CCCL_C_CACHE", "on");
  check_in_fork(scene, [&] {
    std::thread thread = start_endless_build(scene, CCCL_CC_HOST);
    cccl_set_build_timeout(100);
    const Outcome outcome = compile_with(CCCL_CC_HOST, endless_source());
    thread.detach();
    expect(contains(outcome.text(), "100 ms"), "the wait ends");
  });
}

TEST_CASE("the report says whether there is a helper, and builds work without", "[compilers]") {
  const Scene scene;
  CHECK(contains(environment_report(), "helper process: in use\n"));
  const Setting off("CCCL_C_HELPER", "off");
  CHECK(contains(environment_report(), "helper process: off"));
  CHECK(after_fork([] { return build_both(), ""; }) == "");
}

TEST_CASE("no helper starts under a tool that follows child processes", "[compilers]") {
  const Scene scene;
  const std::string source = scene.tools.write("tool.cpp", "");
  const std::string library = source + ".libTreeLauncherTargetInjection.so";
  REQUIRE(succeeds(fill_in("c++ -shared '$0' -o '$1'", {source, library})));
  CHECK(after_fork([&] {
          expect(dlopen(library.c_str(), RTLD_NOW) != nullptr, "it loads");
          build_both();
          return contains(environment_report(), "helper process: off (an NVIDIA tool") ? ""
                                                                                       : "it is on";
        }) == "");
}

TEST_CASE("with no helper, exit during the first compilation is safe", "[compilers]") {
  for (const int milliseconds : {40, 80, 120}) {
    in_child(std::to_string(milliseconds), {"CCCL_C_HELPER=off", "CCCL_C_CACHE=off"}, [=] {
      std::thread([] {
        compile_with(kGpuMajor);
        pause();
      }).detach();
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    });
  }
}

TEST_CASE("with no helper, fork and exit during a compilation are safe", "[compilers]") {
  in_child("no helper", {"CCCL_C_HELPER=off", "CCCL_C_CACHE=off"}, [] {
    std::string slow;
    for (int i = 0; i < 300; ++i) slow += fill_in("*result ^= *a / (*b + $0);", {i});
    REQUIRE(compile_with(kGpuMajor, slow).text() == "");
    std::thread([slow] {
      while (compile_with(kGpuMajor, slow).status == CCCL_SUCCESS) {
      }
      pause();
    }).detach();
    for (int i = 0; i < 4; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      const std::string text = after_fork([] { return compile_with(kGpuMajor).text(); });
      CHECK((text.empty() || contains(text, "forked while another thread")));
    }
  });
}
