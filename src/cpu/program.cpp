#include "cpu/program.hpp"

#include <fmt/format.h>

#include "cpu/algorithms.hpp"
#include "cpu/exceptions.hpp"
#include "cpu/replacements.hpp"
#include "cpu/shared_object.hpp"
#include "jit/embedded.hpp"
#include "jit/glue.hpp"
#include "support/large_stack.hpp"

namespace cccl_c::host {
namespace {

// Statements that put the steps with the caller's code in them into `leaves`.
std::string custom_leaves(const Spec& spec) {
  std::string text;
  const auto add = [&](bool needed, std::string_view leaf, std::string_view value) {
    if (needed) text += fmt::format("  leaves->{} = {};\n", leaf, value);
  };
  const bool sorts = spec.algorithm == Algorithm::merge_sort;
  add(spec.op.function && !sorts, "fold", "Fold<Op, Operand>::kLeaves");
  add(spec.op.function && sorts, "order", "Merge<Op, Operand, Item>::kLeaves");
  add(spec.data.in.custom.has_value(), "read", "transfer<In, Pointer<Operand>>");
  add(spec.data.out.custom.has_value(), "write", "transfer<Pointer<Operand>, Out>");
  add(spec.items && spec.items->in.custom, "read_items", "transfer<InItems, Pointer<Item>>");
  add(spec.items && spec.items->out.custom, "write_items", "transfer<Pointer<Item>, OutItems>");
  return text;
}

void add_builtin_leaves(Code& code) {
  const Spec& spec = code.spec;
  rt::Leaves& leaves = code.leaves;
  if (!spec.op.function) {
    if (spec.algorithm == Algorithm::merge_sort) {
      code.digits = builtin_digits(spec.op.kind, spec.operand);
    } else {
      leaves.fold = builtin_fold(spec.op.kind, spec.operand);
    }
  }
  if (!spec.data.in.custom) leaves.read = builtin_conversion(spec.data.in.value, spec.operand);
  if (!spec.data.out.custom) leaves.write = builtin_conversion(spec.operand, spec.data.out.value);
  if (spec.items && !spec.items->out.custom) {
    leaves.write_items = builtin_conversion(spec.items->in.value, spec.items->out.value);
  }
}

class LoadedProgram final : public Program {
 public:
  LoadedProgram(const Spec& spec, const jit::Compiled& compiled) : code_{spec, compiled.throwers} {
    add_builtin_leaves(code_);
    if (is_precompiled(spec)) return;
    object_ = SharedObject(compiled.payload, replacement_for);
    if (void* entry = object_.find(rt::kEntryName)) {
      reinterpret_cast<rt::Entry>(entry)(fail_by_throw, &code_.leaves);
    } else if (void* old = object_.find(rt::kJumpingEntryName)) {
      reinterpret_cast<rt::Entry>(old)(fail_by_jump, &code_.leaves);
    } else {
      throw Error(CCCL_ERROR_TOOLCHAIN, "the compiled CPU code does not export {}", rt::kEntryName)
          .hint("remove any compiler flag that hides or renames symbols");
    }
    cccl_rt::Report report;
    if (!try_task([&] { object_.initialise(); }, report)) throw initialiser_failure(report, spec);
  }

  [[nodiscard]] size_t storage_bytes(uint64_t n) const override {
    switch (code_.spec.algorithm) {
      case Algorithm::reduce: return reduce_storage(code_.spec, n);
      case Algorithm::merge_sort: return sort_storage(code_.spec, n);
      case Algorithm::scan: break;
    }
    return 1;
  }

  void run(const Call& call) const override {
    // Tiles and the unwinder take half of this, which leaves the rest to the caller's code.
    constexpr size_t kLeastStackBytes = 128 << 10;
    if (stack_left() >= kLeastStackBytes) return dispatch(call);
    on_large_stack([&] { dispatch(call); });
  }

 private:
  void dispatch(const Call& call) const {
    switch (code_.spec.algorithm) {
      case Algorithm::reduce: return reduce(code_, call);
      case Algorithm::scan: return scan(code_, call);
      case Algorithm::merge_sort: return sort(code_, call);
    }
  }

  SharedObject object_;
  Code code_;
};

// The weak imports are all that a plain throw needs of the C++ library, and loading replaces them.
// Linking that library would add a third to the time of the build.
constexpr std::string_view kEntry = R"(
asm(".weak __gxx_personality_v0, __cxa_allocate_exception, __cxa_free_exception");
namespace cccl_rt::host {{
static Fail fail_hook;
extern "C" __attribute__((visibility("default"))) void {}(Fail fail, Leaves* leaves) {{
  fail_hook = fail;
{}}}
}}
CCCL_RT_INLINE void cccl_rt::fail(u32 what, const char* file, u32 line, const char* message,
                                  u64 first, u64 second) {{
  host::fail_hook(what, file, line, message, first, second);
}}
)";

}  // namespace

bool is_precompiled(const Spec& spec) { return spec.functions().empty(); }

std::string body(const Spec& spec) {
  const char* steps = spec.algorithm == Algorithm::merge_sort ? "cpu/merge.cuh" : "cpu/fold.cuh";
  return jit::glue(spec) + jit::embedded_source({"cpu/transfer.cuh", steps}) +
         fmt::format(kEntry, rt::kEntryName, custom_leaves(spec));
}

std::unique_ptr<Program> load(const Spec& spec, const jit::Compiled& compiled) {
  return std::make_unique<LoadedProgram>(spec, compiled);
}

}  // namespace cccl_c::host
