#include <sys/stat.h>

#include <thread>

#include "jit/harness.hpp"

namespace cccl_c::test {

using jit::environment_fingerprint;

TEST_CASE("the fingerprint follows the contents of headers") {
  const jit::PrivateFolder folder;
  folder.write("second/a.h",
               "#if 0\n#include \"sub/../b.h\"\n#endif\n#if __has_include(<c.h>)\n#endif");
  folder.write("second/sub/unused.h", "");
  folder.write("second/b.h", "#include \"sub/../a.h\"\n1");
  Recipe recipe = recipe_of(GENERATE(kGpu, int{CCCL_CC_HOST}), " # /**/ include <a.h>");
  recipe.include_dirs = {folder.path("first"), folder.path("second")};
  // Only a scan of files that have come to rest is remembered.
  if (GENERATE(false, true)) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const std::optional<std::string> original = environment_fingerprint(recipe);
  REQUIRE(original);
  CHECK(environment_fingerprint(recipe) == original);

  SECTION("an edit of the same size, at once") {
    folder.write("second/b.h", "#include \"sub/../a.h\"\n2");
    CHECK(environment_fingerprint(recipe) != original);
    folder.write("second/b.h", "#include \"sub/../a.h\"\n1");
    CHECK(environment_fingerprint(recipe) == original);
  }
  SECTION("a new header that shadows, or that is asked about") {
    folder.write(GENERATE("first/a.h", "second/c.h"), "");
    CHECK(environment_fingerprint(recipe) != original);
  }
  SECTION("a header that nothing includes") {
    folder.write("second/sub/unused.h", "new");
    CHECK(environment_fingerprint(recipe) == original);
  }
  SECTION("a computed include") {
    folder.write("second/b.h", "#include NAME");
    CHECK(!environment_fingerprint(recipe));
  }
}

TEST_CASE("the toolkit's own computed includes leave the fingerprint known") {
  CHECK(environment_fingerprint(recipe_of(kGpu, "#include <cub/cub.cuh>")));
}

TEST_CASE("the fingerprint follows the compiler, without running it") {
  const jit::PrivateFolder folder;
  const bool on_host = GENERATE(false, true);
  const Recipe recipe = recipe_of(on_host ? CCCL_CC_HOST : kGpu, kAdd);
  const Setting setting(on_host ? "CCCL_C_CXX" : "CCCL_C_NVRTC_LIBRARY",
                        folder.path("tool").c_str());
  folder.write("tool", "one");
  chmod(folder.path("tool").c_str(), S_IRWXU);
  const std::optional<std::string> original = environment_fingerprint(recipe);
  folder.write("tool", "another");
  CHECK(environment_fingerprint(recipe) != original);
}

}  // namespace cccl_c::test
