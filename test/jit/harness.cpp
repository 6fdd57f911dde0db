#include "jit/harness.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "algorithms/reduce/reduce.hpp"
#include "cpu/exceptions.hpp"
#include "cpu/replacements.hpp"
#include "cpu/shared_object.hpp"
#include "jit/glue.hpp"
#include "jit/toolchain/nvrtc.hpp"

namespace cccl_c::test {
namespace {

constexpr const char* kGpuKernel = R"(
CCCL_RT_INLINE void cccl_rt::mark_element(u64) {}
extern "C" __global__ void cccl_rt_test(cccl_rt::type_of::d_in in, int* out) {
  *out = cccl_rt::type_of::op{}(in.read(0), in.read(1));
}
)";
constexpr const char* kGpuFail = R"(
__device__ const char* volatile cccl_rt_message;
CCCL_RT_INLINE void cccl_rt::fail(u32, const char*, u32, const char* message, u64, u64) {
  cccl_rt_message = message;
  asm volatile("exit;");
}
)";
constexpr const char* kHostKernel = R"(
static decltype(&cccl_rt::fail) cccl_rt_hook;
extern "C" __attribute__((visibility("default")))
int cccl_rt_test(int a, int b, decltype(cccl_rt_hook) hook) {
  cccl_rt_hook = hook;
  return cccl_rt::type_of::op{}(a, b);
}
CCCL_RT_INLINE void cccl_rt::fail(u32 what, const char* file, u32 line, const char* message,
                                  u64 first, u64 second) {
  cccl_rt_hook(what, file, line, message, first, second);
}
CCCL_RT_INLINE void cccl_rt::count_call() {}
)";

Function function_of(const char* name, const char* argument, Role role, const Piece& piece) {
  return {name, argument, role, false, piece.type, piece.bytes.size()};
}

}  // namespace

Setting::Setting(const char* name, const char* value) : name_(name) {
  if (const char* old = std::getenv(name)) old_ = old;
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

Setting::~Setting() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

Compiler::Compiler(const std::string& name)
    : cc_(name == "nvrtc" ? kGpu : CCCL_CC_HOST),
      setting_("CCCL_C_CXX", name == "nvrtc" ? nullptr : name.c_str()) {
  const jit::Found found = cc_ == kGpu ? jit::find_nvrtc({}) : jit::find_host_compiler();
  if (found.path.empty()) SKIP(name << " is not installed");
}

Recipe recipe_of(int cc, std::string code, cccl_op_code_type type) {
  Recipe recipe{.cc = cc, .pieces = {{"op", "op.code", type, std::move(code)}}};
  Spec& spec = recipe.spec;
  const Type int32 = Type::primitive(CCCL_INT32);
  spec = {.description = &reduce::algorithm.description,
          .iterators = {{int32}, {int32}},
          .operators = {{.function = function_of("op", "op", Role::fold, recipe.pieces[0])}},
          .init = int32};
  if (recipe.pieces[0].bytes.empty()) recipe.pieces.clear();
  return recipe;
}

void add_iterator(Recipe& recipe, std::string advance, std::string dereference) {
  const Piece step{"step", "d_in.advance.code", CCCL_OP_CPP_SOURCE, std::move(advance)};
  const Piece fetch{"fetch", "d_in.dereference.code", CCCL_OP_CPP_SOURCE, std::move(dereference)};
  recipe.pieces.insert(recipe.pieces.end(), {step, fetch});
  recipe.spec.iterators[0].custom = {function_of("step", "d_in.advance", Role::advance, step),
                                     function_of("fetch", "d_in.dereference", Role::read, fetch),
                                     {16, 8}};
}

jit::Body body_of(const Recipe& recipe) {
  return [&recipe](bool checked) {
    const bool on_host = recipe.on_host();
    return jit::glue(recipe) + (on_host ? kHostKernel : kGpuKernel) +
           (checked && !on_host ? kGpuFail : "");
  };
}

jit::Compiled compile(const Recipe& recipe) {
  try {
    return jit::compile(recipe, body_of(recipe));
  } catch (const Error& error) {
    UNSCOPED_INFO(refusal_of(error).text);
    throw;
  }
}

Refusal refusal_of(const Error& error) {
  Refusal refusal{*error.details(), error.status(), error.what()};
  for (const Diagnostic& each : refusal.diagnostics) {
    refusal.text += fmt::format("\n{}:{}:{}: {}", each.file, each.line, each.column, each.message);
  }
  refusal.text += "\nhint: " + refusal.hint;
  return refusal;
}

Refusal refusal_of(const Recipe& recipe) {
  try {
    (void)jit::compile(recipe, body_of(recipe));
    return {};
  } catch (const Error& error) {
    return refusal_of(error);
  }
}

std::string run(const jit::Compiled& compiled, int a, int b) {
  const cpu::SharedObject object(compiled.payload, cpu::replacement_for);
  auto* entry = reinterpret_cast<int (*)(int, int, decltype(&cpu::fail_by_throw))>(
      object.find("cccl_rt_test"));
  int result = 0;
  cccl_rt::Report report;
  if (cpu::try_task([&] { result = entry(a, b, cpu::fail_by_throw); }, report)) {
    return std::to_string(result);
  }
  return fmt::format("{}:{}: {}", report.file, report.line, message_of(report));
}

std::string ltoir_of(const std::string& source, int cc) {
  const jit::Outcome outcome =
      jit::Nvrtc({}).compile(source, {}, cc, jit::Nvrtc::Output::ltoir, {});
  INFO(outcome.log);
  REQUIRE(outcome.succeeded);
  return outcome.output;
}

}  // namespace cccl_c::test
