#include <fmt/format.h>

#include "jit/embedded.hpp"
#include "jit/harness.hpp"
#include "jit/source/decode.hpp"
#include "jit/toolchain/locate.hpp"

namespace cccl_c::test {

using namespace std::string_literals;

TEST_CASE("source is read as people save it") {
  const auto widened = [](std::u16string_view text, size_t width, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
      for (size_t i = 0; i < width; ++i) {
        bytes += static_cast<char>(uint32_t{unit} >> 8 * (big_endian ? width - 1 - i : i));
      }
    }
    return bytes;
  };
  const std::string plain = "int x; // é\nint y;\n";
  CHECK(jit::decode_source("\xEF\xBB\xBF" + plain) == plain);
  CHECK(jit::decode_source(plain + "\0\0"s) == plain);
  CHECK(jit::decode_source("int x; // \xE9\r\nint y;\r") == plain);
  CHECK(jit::decode_source("int\u00A0x; // é\nint\u2009y;\n") == plain);
  CHECK(jit::decode_source("\"\u00A0\" \x93") == "\"\u00A0\" “");
  CHECK(jit::decode_source(widened(u"//😀", 2, false)) == "//😀");
  for (const std::u16string mark : {u"", u"\uFEFF"}) {
    for (const size_t width : {2, 4}) {
      CHECK(jit::decode_source(widened(mark + u"int x; // é\r\nint y;\n", width, false)) == plain);
      CHECK(jit::decode_source(widened(mark + u"int x; // é\r\nint y;\n", width, true)) == plain);
    }
  }
}

TEST_CASE("a NUL inside source, or code that is no source, is named") {
  const Compiler compiler(BOTH_TARGETS);
  const Refusal nul = refusal_of(recipe_of(compiler.cc(), kAdd + "\n\0 more"s));
  CHECK(nul.status == CCCL_ERROR_COMPILATION);
  CHECK_THAT(nul.message, ContainsSubstring("NUL byte in line 2"));
  CHECK_THAT(refusal_of(recipe_of(compiler.cc(), "\xED\x43\x4E\x7F")).text,
             ContainsSubstring("looks like LTO-IR") && ContainsSubstring("CCCL_OP_LTOIR"));
}

TEST_CASE("any spelling of the right signature works") {
  const Compiler compiler(EVERY_COMPILER);
  const char* source = GENERATE(
      "void op(void* a, void* b, void* r) { *(int*)r = *(int*)a + *(int*)b; } // \\",
      "static inline void op(const int& a, const int& b, int& r) noexcept { r = a + b; }",
      "int op(int a, int b) { return a + b; }\n"
      "extern \"C\" __host__ __device__ void op(volatile int* __restrict__ a, int* b, int* r) {\n"
      "  *r = op(*a, *b); }",
      "typedef long long int64_t; typedef unsigned uint32_t;\n"
      "__device__ __forceinline__ void op(int* a, int* b, int* r) { *r = int64_t{*a} + *b; }\n"
      "#define call 1\n#define cccl_rt 2\n#define invoke 3\n#define a 4");
  const jit::Compiled compiled = compile(recipe_of(compiler.cc(), source));
  CHECK(compiled.throwers.empty());
  if (compiler.cc() == CCCL_CC_HOST) CHECK(run(compiled, 2, 3) == "5");
}

TEST_CASE("an operator may have the name of a library function, and call that") {
  const Compiler compiler(BOTH_TARGETS);
  const std::string name = GENERATE("max", "abs", "div");
  Recipe recipe =
      recipe_of(compiler.cc(), "extern \"C\" __device__ void " + name +
                                   "(int* a, int* b, int* r) { *r = max(abs(*a), *b); }");
  recipe.spec.operators[0].function->name = name;
  const jit::Compiled compiled = compile(recipe);
  if (compiler.cc() == CCCL_CC_HOST) CHECK(run(compiled, -5, 3) == "5");
}

TEST_CASE("a host with no toolkit still has 16-bit floats") {
  const Compiler compiler(HOST_COMPILERS);
  const Recipe recipe =
      recipe_of(compiler.cc(), jit::embedded_source({"jit/runtime/host_half.cuh"}) + R"(
    void op(int* a, int* b, int* r) {
      __half sum = __hadd(__float2half(*a), half(*b));
      sum *= __half(1.0f);
      *r = __half2float(sum) + (__hlt(sum, sum) ? 1 : 0) + __bfloat162float(nv_bfloat16(257));
    })");
  CHECK(run(compile(recipe), 2048, 1) == "2304");
}

TEST_CASE("a wrong signature or name shows the right one") {
  const Compiler compiler(EVERY_COMPILER);
  const auto [source, says] = GENERATE(table<const char*, const char*>({
      {"void op(int* a, int* b) {}", "wrong signature"},
      {"int op(int a, int b) { return a; }", "wrong signature"},
      {"void op(int a, int b, int* r) {}", "wrong signature"},
      {"void op(int* r, const int* a, const int* b) {}", "wrong signature"},
      {"void Op(int*, int*, int*) {}", "no function \"op\", as op.name asks; did you mean \"Op\"?"},
      {"void add(int*, int*, int*) {}", "it defines \"add\""},
  }));
  const Refusal refusal = refusal_of(recipe_of(compiler.cc(), source));
  CHECK(refusal.status == CCCL_ERROR_COMPILATION);
  CHECK(refusal.diagnostics.size() == 1);
  CHECK_THAT(refusal.text,
             ContainsSubstring(says) && ContainsSubstring("op.cu:1:") &&
                 ContainsSubstring("void op(const T* left, const T* right, T* result)"));
}

TEST_CASE("device math, vector types and intrinsics need no include") {
  const Compiler compiler(EVERY_COMPILER);
  const jit::Compiled compiled = compile(recipe_of(compiler.cc(), R"(
    __constant__ int weights[] = {1, 2};
    struct __align__(8) Pair { uint8_t low; std::int64_t high; };
    void op(const int* a, const int* b, int* r) {
      static_assert(alignof(float4) == 16 && sizeof(uchar3) == 3 && INT32_MAX == INT_MAX);
      const float2 v = make_float2(*a, *b);
      const float length = fminf(sqrtf(v.x * v.x + v.y * v.y), INFINITY);
      float copy;
      memcpy(&copy, &length, sizeof copy);
      *r = max(copy, 1.0f) + std::abs(-10) + __popc(7) * weights[1] + isnan(NAN) + rsqrtf(0.25f) +
           __clz(1) + floor(M_PI) + abs(-0.5f) * 2;
    })"));
  if (compiler.cc() == CCCL_CC_HOST) CHECK(run(compiled, 3, 4) == "59");
}

TEST_CASE("the toolkit's headers, and some standard ones, can be included") {
  const Compiler compiler(BOTH_TARGETS);
  const jit::Compiled compiled = compile(recipe_of(compiler.cc(), R"(
    #include <cuda_fp16.h>
    #include <algorithm>
    #include <cuda/std/limits>
    #include <type_traits>
    void op(const int* a, const int* b, int32_t* r) {
      static_assert(std::is_same_v<int64_t, cuda::std::int64_t>);
      const __half sum = __hadd(__float2half(*a), __float2half(*b));
      *r = std::min<int>(__half2float(sum), cuda::std::numeric_limits<int8_t>::max());
    })"));
  if (compiler.cc() == CCCL_CC_HOST) CHECK(run(compiled, 100, 100) == "127");
}

TEST_CASE("CUB can be included on the GPU") {
  const Compiler compiler("nvrtc");
  const Recipe recipe = recipe_of(kGpu, R"(
    #include <cub/util_type.cuh>
    void op(const int* a, const int* b, int* r) { *r = cub::Log2<8>::VALUE + *a + *b; })");
  CHECK(compile(recipe).payload.starts_with("\177ELF"));
}

TEST_CASE("a header of the toolkit that is missing or unfit is not blamed on the include path") {
  const Compiler compiler("nvrtc");
  CHECK_THAT(refusal_of(recipe_of(kGpu, "#include <cuda/std/absent>")).hint,
             ContainsSubstring("nvidia-cuda-cccl") && (ContainsSubstring("nvidia-cuda-crt") ||
                                                       ContainsSubstring("nvidia-cuda-nvcc-cu12")));
  CHECK_THAT(refusal_of(recipe_of(kGpu, "#include <cooperative_groups/absent.h>")).hint,
             ContainsSubstring("install or upgrade CUDA Toolkit"));
  CHECK_THAT(refusal_of(recipe_of(kGpu, "#include <thrust/host_vector.h>")).hint,
             ContainsSubstring("not meant for NVRTC"));
}

TEST_CASE("each set of the toolkit's headers is missed on its own") {
  const jit::PrivateFolder folder;
  folder.write("runtime/cuda_fp16.h", "");
  folder.write("cccl/cuda/std/version", "");
  const jit::Strings folders{folder.path("runtime"), folder.path("cccl")};
  CHECK(jit::missing_toolkit_headers(folders) == jit::Strings{"crt/host_defines.h"});
  folder.write("runtime/crt/host_defines.h", "");
  CHECK(jit::missing_toolkit_headers(folders).empty());
}

TEST_CASE("a diagnostic has its column in characters, its callers, and the raw log") {
  const Compiler compiler(EVERY_COMPILER);
  const Refusal refusal =
      refusal_of(recipe_of(compiler.cc(),
                           "template <class T> T inner(T x) {\n"
                           "\t/* é */ return x + nope(x); }\n"
                           "int outer(int x) { return inner(x); }\n"
                           "void op(int* a, int*, int* r) { *r = outer(*a); }"));
  CHECK(refusal.message == "operator \"op\" has 1 error");
  CHECK(refusal.argument == "op");
  CHECK_THAT(refusal.log, ContainsSubstring("nope"));
  CHECK(refusal.native.has_value() == (compiler.cc() == kGpu));
  INFO(refusal.text);
  REQUIRE(refusal.diagnostics.size() == 3);
  CHECK(refusal.diagnostics[0].column == 21);
  CHECK(refusal.diagnostics[0].source_line == "\t/* é */ return x + nope(x); }");
  for (const uint32_t i : {1, 2}) {
    CHECK(refusal.diagnostics[i].severity == CCCL_SEVERITY_NOTE);
    CHECK(refusal.diagnostics[i].line == 2 + i);
  }
}

TEST_CASE("the text of a static_assert cannot pass for an error") {
  const Compiler compiler(EVERY_COMPILER);
  const Refusal refusal = refusal_of(recipe_of(compiler.cc(), kAdd + R"(
static_assert(sizeof(int) == 2, "x\nop.cu(1): error: fake\nop.cu:1:1: error: fake");)"s));
  REQUIRE(refusal.diagnostics.size() == 1);
  CHECK(refusal.diagnostics[0].line == 2);
  CHECK(refusal.suppressed == 0);
}

TEST_CASE("repeats of one mistake are counted") {
  const Compiler compiler("nvrtc");
  const Refusal refusal = refusal_of(recipe_of(
      kGpu, kAdd + "\nint g() { return f(); }\nint h() { return f(); }\nint i() { return f(); }"s));
  CHECK(refusal.diagnostics.size() == 1);
  CHECK(refusal.suppressed == 2);
}

}  // namespace cccl_c::test
