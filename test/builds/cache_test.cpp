// What the cache keeps, where, and for how long.
#include "builds/cache.hpp"

#include <latch>
#include <thread>

#include "support/code.hpp"
#include "support/outcome.hpp"

using namespace cccl_test;
namespace fs = std::filesystem;

TARGET_TEST("a build is compiled once, then comes from memory or disk", "[cache]") {
  FreshCache cache;
  for (const Algorithm algorithm : affordable(target, builds_with_operators())) {
    Sample sample(target, algorithm);
    use_source(sample.call);
    const auto events_of_build = [&] {
      sample.run_and_verify(Build(sample.call));
      return cache.events();
    };
    CHECK(events_of_build() == "miss write");
    CHECK(events_of_build() == "memory");
    const Build live(sample.call);
    cache.events();
    cccl_cache_clear_memory();
    CHECK(events_of_build() == "disk");
    CHECK(events_of_build() == "memory");
    sample.run_and_verify(live);
  }
}

TARGET_TEST("a build from disk still reports its throws", "[cache]") {
  FreshCache cache;
  Sample sample(target, Algorithm::reduce);
  sample.call.op =
      sample_op(Algorithm::reduce, "if (*a < 0 || *b < 0) throw std::range_error(\"in debt\");");
  sample.run_and_verify(Build(sample.call));
  cccl_cache_clear_memory();
  const Build build(sample.call);
  CHECK(cache.events() == "disk miss write");
  sample.set(500, -1000000);
  const Buffer storage(target, build.storage_bytes(sample.call));
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"\"add\"", "add.cu:2", "in debt"}));
}

TEST_CASE("another process builds from disk without loading a compiler", "[cache]") {
  const TempFolder folder;
  const std::vector<std::string> settings{"CCCL_C_CACHE=on", "CCCL_C_CACHE_DIR=" + folder.path()};
  for (const bool is_first : {true, false}) {
    in_child(is_first ? "first" : "second", settings, [&] {
      Job(kGpuMajor).build();
      Job(CCCL_CC_HOST).build();
      uint64_t hits = 0;
      must(cccl_cache_get_counter(CCCL_CACHE_DISK_HITS, &hits));
      CHECK(hits == (is_first ? 0 : 2));
      CHECK_FALSE(contains(read_file("/proc/self/maps"), "libnvrtc"));
    });
  }
}

TEST_CASE("the cache can be kept in memory, or turned off", "[cache]") {
  FreshCache cache;
  const Job job(EACH_COMPILER);
  for (const auto& [level, expected] : {std::pair{"off", "miss*2"}, {"memory", "memory miss"}}) {
    const Setting setting("CCCL_C_CACHE", level);
    job.build();
    job.build();
    CHECK(cache.events() == expected);
    CHECK(cache.files().empty());
  }
}

TEST_CASE("built-in operators on the CPU and failed builds leave no entry", "[cache]") {
  FreshCache cache;
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.run_and_verify(Build(sample.call));
  CHECK(cache.events() == "");

  sample.call.cc_major = EACH_COMPILER;
  sample.call.op = sample_op(Algorithm::reduce, "Flaot x;");
  for (int round = 0; round < 2; ++round) {
    BuildResult result;
    CHECK_THAT(attempt([&] { return try_compile(&result, sample.call); }),
               Fails(CCCL_ERROR_COMPILATION).saying({"Flaot"}));
    CHECK(cache.events() == "miss");
  }
  CHECK(cache.files().empty());
}

TEST_CASE("the folder follows XDG_CACHE_HOME and HOME, and is private", "[cache]") {
  const FreshCache cache;
  const std::string home = cache.folder.path() + "/my h\u00F6me";
  const bool has_xdg = GENERATE(false, true);
  const Setting own("CCCL_C_CACHE_DIR", nullptr);
  const Setting home_setting("HOME", home.c_str());
  const Setting xdg("XDG_CACHE_HOME", has_xdg ? (home + "/xdg").c_str() : "");
  Job(kGpuMajor).build();

  const fs::path folder = home + (has_xdg ? "/xdg/cccl_c" : "/.cache/cccl_c");
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  REQUIRE_FALSE(fs::is_empty(folder));
  CHECK(fs::directory_iterator(folder)->status().permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("the size cap removes the least recently used entries, and no other file", "[cache]") {
  FreshCache cache;
  const std::array jobs{Job(kGpuMajor, 0x5EED0001), Job(kGpuMajor, 0x5EED0002),
                        Job(kGpuMajor, 0x5EED0003)};
  const auto events_of = [&](size_t job) {
    // So that the order does not rest on the file system's clock.
    for (const fs::path& file : cache.files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::minutes(1));
    }
    cccl_cache_clear_memory();
    jobs.at(job).build();
    return cache.events();
  };
  CHECK(events_of(0) == "miss write");
  const size_t entry_bytes = fs::file_size(cache.files().at(0));
  const std::string notes = cache.folder.write("notes.txt", std::string(3 * entry_bytes, 'x'));
  const Setting cap("CCCL_C_CACHE_MAX_BYTES", std::to_string(entry_bytes * 5 / 2).c_str());
  CHECK(events_of(1) == "miss write");
  CHECK(events_of(0) == "disk");
  CHECK(events_of(2) == "miss write eviction");
  CHECK(events_of(0) == "disk");

  const Setting tiny_cap("CCCL_C_CACHE_MAX_BYTES", "100");
  CHECK(events_of(1) == "miss eviction*2");
  CHECK(cache.files() == std::vector<fs::path>{notes});
}

TEST_CASE("threads that ask for the same build compile it once", "[cache]") {
  FreshCache cache;
  const int cc_major = EACH_COMPILER;
  const Job job(cc_major);
  std::vector<std::string> payloads(8);
  std::latch start(std::ssize(payloads));
  std::vector<std::jthread> threads;
  for (std::string& payload : payloads) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      payload = payload_of(job.sample.call);
    });
  }
  threads.clear();
  CHECK(cache.events() == "memory*7 miss write");
  CHECK((payloads == std::vector(8, payloads[0])));
  job.build();
}

TEST_CASE("a binding's entries come back whole, or not at all", "[cache]") {
  FreshCache cache;
  const auto load = [](const char* key) {
    void* bytes = nullptr;
    size_t size = 0;
    must(cccl_cache_load(key, &bytes, &size));
    std::string text = bytes != nullptr ? std::string(static_cast<char*>(bytes), size) : "none";
    cccl_serialization_buffer_free(bytes);
    return text;
  };
  const std::string contents("a\0b", 3);
  must(cccl_cache_store("../any text", contents.data(), contents.size()));
  CHECK(load("../any text") == contents);
  CHECK(load("another") == "none");
  CHECK(cache.events() == "disk write");
  {
    const Setting off("CCCL_C_CACHE", "memory");
    CHECK(load("../any text") == "none");
  }
  const std::filesystem::path file = cache.files().at(0);
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  CHECK(load("../any text") == "none");
  CHECK(cache.events() == "error");
  CHECK(cccl_cache_store(nullptr, "", 0) == CCCL_ERROR_INVALID_ARGUMENT);
}
