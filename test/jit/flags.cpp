#include "jit/harness.hpp"

namespace cccl_c::test {

TEST_CASE("macros from flags reach the caller's source, and only that") {
  const Compiler compiler(BOTH_TARGETS);
  Recipe recipe = recipe_of(compiler.cc(), R"(
    #ifdef GONE
    #error
    #endif
    void op(int* a, int* b, int* r) { *r = TWICE(*a) + T + Op + left; })");
  recipe.flags = {"-DT=10",          "-D",       "Op",     "--define-macro=TWICE(x)=2 * (x)",
                  "-Dleft=100",      "-DGONE",   "-UGONE", "-std=c++20",
                  "--use_fast_math", "-lineinfo"};
  const jit::Compiled compiled = compile(recipe);
  if (compiler.cc() == CCCL_CC_HOST) CHECK(run(compiled, 4, 0) == "119");
}

TEST_CASE("the library's own switches reach the kernels") {
  const Compiler compiler(BOTH_TARGETS);
  Recipe recipe = recipe_of(compiler.cc(), kAdd);
  recipe.flags = {"-DCCCL_C_PORTABLE"};
  CHECK_NOTHROW(jit::compile(recipe, [&](bool checked) {
    return "static_assert(CCCL_C_PORTABLE == 1);\n" + body_of(recipe)(checked);
  }));
}

TEST_CASE("a bad flag is refused by its place") {
  const Compiler compiler(EVERY_COMPILER);
  Recipe recipe = recipe_of(compiler.cc(), kAdd);
  const std::string flag = GENERATE("--no-such-flag", "O3", "-arch=sm_80", "-std=c++14", "-D",
                                    "-D1X", "-DX=\n#error", "-DX=/*", "-ffast-math", "-o");
  recipe.flags = {"-DFINE", flag};
  const Refusal refusal = refusal_of(recipe);
  CHECK(refusal.status == CCCL_ERROR_INVALID_ARGUMENT);
  CHECK(refusal.argument == "config.extra_compile_flags[1]");
  CHECK_THAT(refusal.message, ContainsSubstring(flag));
}

TEST_CASE("headers are found in folders with spaces and accents") {
  const Compiler compiler(EVERY_COMPILER);
  const jit::PrivateFolder folder;
  folder.write("mes en-têtes/lib/a.h", "#include \"b.h\"\r\n");
  folder.write("mes en-têtes/lib/b.h", "constexpr int kB = 7; // \xE9\n");
  folder.write("first.h", "constexpr int kFirst = 10;");
  Recipe recipe = recipe_of(
      compiler.cc(), "#include <lib/a.h>\nvoid op(int*, int*, int* r) { *r = kB + kFirst; }");
  recipe.include_dirs = {folder.path("unused"), folder.path("mes en-têtes")};
  recipe.flags = {"-include", folder.path("first.h")};
  const jit::Compiled compiled = compile(recipe);
  if (compiler.cc() == CCCL_CC_HOST) CHECK(run(compiled, 0, 0) == "17");
}

TEST_CASE("a header with a byte order mark works") {
  const Compiler compiler(EVERY_COMPILER);
  const jit::PrivateFolder folder;
  folder.write("op.h", "\xEF\xBB\xBF" + std::string(kAdd));
  Recipe recipe = recipe_of(compiler.cc(), "#include \"op.h\"");
  recipe.include_dirs = {folder.path()};
  CHECK(refusal_of(recipe).text.empty());
}

TEST_CASE("a missing header lists the folders searched") {
  const Compiler compiler(EVERY_COMPILER);
  Recipe recipe = recipe_of(compiler.cc(), "#include \"LICENSE\"\n" + std::string(kAdd));
  recipe.include_dirs = {"/no/such folder"};
  const Refusal refusal = refusal_of(recipe);
  CHECK(refusal.status == CCCL_ERROR_COMPILATION);
  CHECK_THAT(refusal.text, ContainsSubstring("\"LICENSE\"; searched: /no/such folder") &&
                               ContainsSubstring("/no/such folder is not a folder that exists"));
}

TEST_CASE("CCCL_GPU_TO_GPU changes how a product and a sum are compiled") {
  const Compiler compiler("nvrtc");
  const std::string source =
      "extern \"C\" __device__ void op(float* a, float* b, float* r) { *r = *a * *b + *a; }";
  Recipe recipe = GENERATE(true, false) ? recipe_of(kGpu, source)
                                        : recipe_of(kGpu, ltoir_of(source), CCCL_OP_LTOIR);
  const std::string fused = compile(recipe).payload;
  recipe.spec.determinism = CCCL_GPU_TO_GPU;
  CHECK(compile(recipe).payload != fused);
  recipe.flags = {"--fmad=false"};
  CHECK(refusal_of(recipe).text.empty());
  recipe.flags = {"--fmad=true"};
  CHECK(refusal_of(recipe).status == CCCL_ERROR_INVALID_ARGUMENT);
}

}  // namespace cccl_c::test
