#include "jit/harness.hpp"

namespace cccl_c::test {
namespace {

Recipe linked(std::string bytes) { return recipe_of(kGpu, std::move(bytes), CCCL_OP_LTOIR); }

Recipe linked_function(const std::string& rest) {
  return linked(ltoir_of("extern \"C\" __device__ " + rest));
}

void check_link_error(const Recipe& recipe, const std::string& says) {
  const Refusal refusal = refusal_of(recipe);
  CHECK(refusal.status == CCCL_ERROR_LINK);
  CHECK_THAT(refusal.text, ContainsSubstring(says));
  CHECK(!refusal.hint.empty());
}

}  // namespace

TEST_CASE("LTO-IR links, for this GPU or an older one") {
  const Compiler compiler("nvrtc");
  const jit::Compiled compiled = compile(linked(ltoir_of(kAdd, GENERATE(75, kGpu))));
  CHECK(compiled.kind == CCCL_PAYLOAD_CUBIN);
  CHECK_THAT(compiled.payload, ContainsSubstring("cccl_rt_test"));
  CHECK(compiled.throwers.empty());
}

TEST_CASE("a function with no code is linked later") {
  const Compiler compiler("nvrtc");
  const Recipe recipe = linked("");
  const jit::Compiled unlinked = compile(recipe);
  CHECK(unlinked.kind == CCCL_PAYLOAD_LTOIR);
  CHECK(unlinked.payload.starts_with("\xED\x43\x4E\x7F"));
  const Piece blob{"blob", "blobs[0]", CCCL_OP_LTOIR, ltoir_of(kAdd)};
  CHECK(jit::link(recipe, body_of(recipe), std::array{blob, blob}).kind == CCCL_PAYLOAD_CUBIN);
  CHECK_THROWS_WITH(jit::link(recipe, body_of(recipe), {}), ContainsSubstring("is not defined"));
}

TEST_CASE("source and LTO-IR call each other") {
  const Compiler compiler("nvrtc");
  Recipe recipe =
      recipe_of(kGpu, "int add(int, int); void op(int* a, int* b, int* r) { *r = add(*a, *b); }");
  recipe.pieces.push_back({"extra", "op.extra_ltoirs[0]", CCCL_OP_LTOIR,
                           ltoir_of("__device__ int add(int a, int b) { return a + b; }")});
  CHECK(compile(recipe).kind == CCCL_PAYLOAD_CUBIN);

  recipe =
      linked(ltoir_of("__device__ int add(int, int); extern \"C\" __device__ void "
                      "op(int* a, int* b, int* r) { *r = add(*a, *b); }"));
  recipe.pieces.push_back({"extra", "op.extra_ltoirs[0]", CCCL_OP_CPP_SOURCE,
                           "int add(int a, int b) { if (a < 0) throw 1; return a + b; }"});
  CHECK(compile(recipe).throwers.size() == 1);
}

TEST_CASE("an assert in LTO-IR is a throw site, and never the driver's") {
  const Compiler compiler("nvrtc");
  const jit::Compiled compiled =
      compile(linked_function("void op(int* a, int* b, int* r) {\n assert(*b); *r = *a / *b; }"));
  REQUIRE(compiled.throwers.size() == 1);
  CHECK(compiled.throwers[0].line == 2);
  CHECK_THAT(compiled.payload, !ContainsSubstring("__assertfail"));

  const Refusal always =
      refusal_of(linked_function("void op(int*, int*, int*) { assert(1 > 2); }"));
  CHECK(always.status == CCCL_ERROR_COMPILATION);
  CHECK_THAT(always.message, ContainsSubstring(":1: 1 > 2"));
}

TEST_CASE("a wrong signature in LTO-IR shows the right one") {
  const Compiler compiler("nvrtc");
  check_link_error(linked_function(GENERATE("void op(int* a, int* b) { *a += *b; }",
                                            "int op(int a, int b) { return a + b; }",
                                            "void op(int a, int b, int* r) { *r = a + b; }",
                                            "void op(int*, int*, int*, int* r) { *r = 0; }")),
                   "void op(const T* left, const T* right, T* result)");
}

TEST_CASE("every missing function is named") {
  const Compiler compiler(EVERY_COMPILER);
  const Recipe recipe =
      recipe_of(compiler.cc(),
                "int first(int);\nextern \"C\" int second(int);\n"
                "void op(int* a, int* b, int* r) { *r = first(*a) + second(*b); }");
  check_link_error(recipe, "op.cu:1:5: \"first(int)\"");
  check_link_error(recipe, "op.cu:2:16: \"second\"");
}

TEST_CASE("LTO-IR that lacks the function, or doubles it, is explained") {
  const Compiler compiler("nvrtc");
  check_link_error(linked(ltoir_of("__device__ void op(int*, int*, int*) {}")), "extern \"C\"");
  Recipe twice = linked(ltoir_of(kAdd));
  twice.pieces.push_back({"extra", "op.extra_ltoirs[0]", CCCL_OP_LTOIR, ltoir_of(kAdd, 75)});
  check_link_error(twice, "\"op\" is defined twice");
}

TEST_CASE("bad LTO-IR is told by what it looks like") {
  const Compiler compiler("nvrtc");
  const std::string whole = ltoir_of(kAdd);
  for (const size_t size : {size_t{4}, size_t{64}, whole.size() / 2, whole.size() - 16}) {
    check_link_error(linked(whole.substr(0, size)), "truncated");
  }
  check_link_error(linked(kAdd), "looks like C++ source");
  check_link_error(linked("//\n// Generated\n.version 9.0\n.target sm_90"), "looks like PTX");
  check_link_error(linked(compile(recipe_of(kGpu, kAdd)).payload), "looks like a cubin");
  check_link_error(linked(ltoir_of(kAdd, 100)), "newer GPU (sm_100) than this build's sm_90");
}

TEST_CASE("bad source and bad LTO-IR are reported together") {
  const Compiler compiler("nvrtc");
  Recipe recipe = recipe_of(kGpu, "void op(int*, int*, int* r) { *r = nope; }");
  recipe.pieces.push_back({"extra", "op.extra_ltoirs[0]", CCCL_OP_LTOIR, kAdd});
  CHECK_THAT(refusal_of(recipe).text,
             ContainsSubstring("\"nope\"") && ContainsSubstring("op.extra_ltoirs[0] is labelled"));
}

TEST_CASE("the CPU refuses LTO-IR") {
  const Refusal refusal = refusal_of(recipe_of(CCCL_CC_HOST, GENERATE("", "bytes"), CCCL_OP_LTOIR));
  CHECK(refusal.status == CCCL_ERROR_UNSUPPORTED);
  CHECK_THAT(refusal.hint, ContainsSubstring("CCCL_OP_CPP_SOURCE"));
}

}  // namespace cccl_c::test
