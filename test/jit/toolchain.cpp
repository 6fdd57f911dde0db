#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "jit/harness.hpp"
#include "jit/toolchain/host_compiler.hpp"

namespace cccl_c::test {
namespace {

std::string fake_program(const jit::PrivateFolder& folder, const std::string& script) {
  folder.write("fake c++", "#!/bin/sh\n" + script);
  chmod(folder.path("fake c++").c_str(), S_IRWXU);
  return folder.path("fake c++");
}

std::string fake_library(const jit::PrivateFolder& folder, const std::string& functions) {
  const jit::Outcome outcome = jit::HostCompiler().compile(
      "extern \"C\" {" + functions + "}", {}, jit::HostCompiler::Output::shared_object, {});
  REQUIRE(outcome.succeeded);
  folder.write("libfake.so", outcome.output);
  return folder.path("libfake.so");
}

}  // namespace

TEST_CASE("a compiler that is missing or broken is named, and tried again next time") {
  const Compiler compiler("nvrtc");
  const jit::PrivateFolder folder;
  folder.write("text", "no code");
  const std::string path = folder.path(GENERATE("absent", "text"));
  const auto [variable, cc] = GENERATE(table<const char*, int>({{"CCCL_C_NVRTC_LIBRARY", kGpu},
                                                                {"CCCL_C_NVJITLINK_LIBRARY", 0},
                                                                {"CCCL_C_CXX", CCCL_CC_HOST}}));
  const Recipe recipe =
      cc == 0 ? recipe_of(kGpu, ltoir_of(kAdd), CCCL_OP_LTOIR) : recipe_of(cc, kAdd);
  {
    const Setting setting(variable, path.c_str());
    const Refusal refusal = refusal_of(recipe);
    CHECK(refusal.status == CCCL_ERROR_TOOLCHAIN);
    CHECK_THAT(refusal.message, ContainsSubstring(path));
    CHECK_THAT(refusal.hint, ContainsSubstring(variable));
    CHECK_THAT(jit::toolchain_report(), ContainsSubstring("fix: " + refusal.hint));
  }
  CHECK(refusal_of(recipe).status == CCCL_SUCCESS);
}

TEST_CASE("source needs no nvJitLink, and compiling leaves the process as it was") {
  const Compiler compiler("nvrtc");
  const Setting setting("CCCL_C_NVJITLINK_LIBRARY", "/absent");
  rlimit before{};
  rlimit after{};
  getrlimit(RLIMIT_STACK, &before);
  CHECK(compile(recipe_of(kGpu, "void op(int* a, int*, int*) { assert(*a); }")).throwers.size() ==
        1);
  getrlimit(RLIMIT_STACK, &after);
  CHECK(after.rlim_cur == before.rlim_cur);
}

TEST_CASE("a library of another version is refused with both versions") {
  const jit::PrivateFolder folder;
  const std::string path =
      fake_library(folder, "int nvrtcVersion(int* a, int* b) { *a = 12; *b = 3; return 0; }");
  const Setting setting("CCCL_C_NVRTC_LIBRARY", path.c_str());
  const Refusal refusal = refusal_of(recipe_of(kGpu, kAdd));
  CHECK(refusal.status == CCCL_ERROR_TOOLCHAIN);
  CHECK_THAT(refusal.message,
             ContainsSubstring(path) && ContainsSubstring("12.3, and 12.4 to 13.x"));
}

TEST_CASE("NVRTC out of memory keeps its native code") {
  const jit::PrivateFolder folder;
  const Setting setting("CCCL_C_NVRTC_LIBRARY",
                        fake_library(folder, R"(int nvrtcVersion(int*, int*) { return 1; }
      const char* nvrtcGetErrorString(int) { return "NVRTC_ERROR_OUT_OF_MEMORY"; })")
                            .c_str());
  const Refusal refusal = refusal_of(recipe_of(kGpu, kAdd));
  CHECK(refusal.status == CCCL_ERROR_OUT_OF_HOST_MEMORY);
  REQUIRE(refusal.native);
  CHECK(refusal.native->name == "NVRTC_ERROR_OUT_OF_MEMORY");
}

TEST_CASE("native codes are described, and unknown ones left bare") {
  const Compiler compiler("nvrtc");
  CHECK(jit::describe_code(CCCL_DOMAIN_NVRTC, 6).name == "NVRTC_ERROR_COMPILATION");
  CHECK(jit::describe_code(CCCL_DOMAIN_NVJITLINK, 4).name == "NVJITLINK_ERROR_PTX_COMPILE");
  CHECK(jit::describe_code(CCCL_DOMAIN_NVRTC, 9999).name.empty());
  CHECK(jit::describe_code(CCCL_DOMAIN_NVJITLINK, -1).name.empty());
}

TEST_CASE("an architecture that NVRTC lacks gets the supported list") {
  const Compiler compiler("nvrtc");
  const Refusal refusal = refusal_of(recipe_of(35, kAdd));
  CHECK(refusal.status == CCCL_ERROR_UNSUPPORTED);
  CHECK_THAT(refusal.message, ContainsSubstring("3.5") && ContainsSubstring("9.0, "));
}

TEST_CASE("libraries are sought in the caller's toolkit, then CUDA_HOME, then the loader's path") {
  const jit::PrivateFolder folder;
  for (const char* name : {"own/lib64/libx.so.1", "home/lib/libx.so.1", "path/libx.so.1"})
    folder.write(name, "x");
  const Setting loader("LD_LIBRARY_PATH", (":" + folder.path("path")).c_str());
  CHECK(jit::find_library("libx.so", 1, {}).path == folder.path("path/libx.so.1"));
  const Setting home("CUDA_HOME", folder.path("home").c_str());
  CHECK(jit::find_library("libx.so", 1, {}).path == folder.path("home/lib/libx.so.1"));
  CHECK(jit::find_library("libx.so", 1, std::array{folder.path("own/include/")}).path ==
        folder.path("own/lib64/libx.so.1"));
  CHECK(jit::find_library("libx.so", 2, {}).path.empty());
}

TEST_CASE("a host compiler that fails without a cause in the source is the toolchain's fault") {
  const jit::PrivateFolder folder;
  const auto [script, says] = GENERATE(table<const char*, const char*>({
      {"exit 0", "neither a result nor a message"},
      {"echo \"c++: error: unrecognized option '-std=c++20'\"; exit 1", "-std=c++20"},
      {"kill -KILL $$", "signal 9"},
      {"echo locale $LC_ALL; exit 1", "locale C"},
  }));
  const Setting setting("CCCL_C_CXX", fake_program(folder, script).c_str());
  const Refusal refusal = refusal_of(recipe_of(CCCL_CC_HOST, kAdd));
  CHECK(refusal.status == CCCL_ERROR_TOOLCHAIN);
  CHECK_THAT(refusal.message, ContainsSubstring(says));
}

TEST_CASE("the host compiler works with SIGCHLD ignored, and leaves no files") {
  const Compiler compiler(HOST_COMPILERS);
  const jit::PrivateFolder folder;
  folder.write("my $(temp) é/keep", "");
  const Setting setting("TMPDIR", folder.path("my $(temp) é").c_str());
  const auto old = std::signal(SIGCHLD, SIG_IGN);
  CHECK(refusal_of(recipe_of(CCCL_CC_HOST, kAdd)).status == CCCL_SUCCESS);
  CHECK(refusal_of(recipe_of(CCCL_CC_HOST, "#include <a/b>")).status == CCCL_ERROR_COMPILATION);
  std::signal(SIGCHLD, old);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path("my $(temp) é")), {}) == 1);
}

TEST_CASE("a thread cancelled while the host compiler runs leaves no files") {
  const jit::PrivateFolder folder;
  const jit::PrivateFolder temporary;
  const std::string started = folder.path("started");
  const Setting program("CCCL_C_CXX",
                        fake_program(folder, ": > '" + started + "'; sleep 60").c_str());
  const Setting setting("TMPDIR", temporary.path().c_str());
  pthread_t thread{};
  const auto build = [](void*) -> void* {
    refusal_of(recipe_of(CCCL_CC_HOST, kAdd));
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, nullptr, build, nullptr) == 0);
  while (!jit::is_file(started)) std::this_thread::yield();
  pthread_cancel(thread);
  void* result = nullptr;
  pthread_join(thread, &result);
  CHECK(result == PTHREAD_CANCELED);
  CHECK(std::filesystem::is_empty(temporary.path()));
}

}  // namespace cccl_c::test
