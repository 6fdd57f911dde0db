#include "cpu/program.hpp"

#include <fmt/format.h>

#include "cpu/exceptions.hpp"
#include "cpu/host_operator.hpp"
#include "cpu/replacements.hpp"
#include "cpu/simd/steps.hpp"
#include "jit/embedded.hpp"
#include "jit/glue.hpp"
#include "model/inspections.hpp"
#include "support/large_stack.hpp"
#include "support/static_runtime.hpp"
#include "support/thread_stack.hpp"

namespace cccl_c::cpu {
namespace {

// Our frames and the unwinder take under half of this, which leaves the rest to the caller's code.
constexpr size_t kRunStackBytes = 128 << 10;

bool has_segments(const Spec& spec) { return spec.description->has_segments; }

// Statements that fill in a custom operator's steps.
std::string custom_step(const Spec& spec, Slot slot) {
  const OperatorParameter& parameter = spec.description->operators[slot];
  const Signature signature = spec.signature(slot);
  const std::string operand = jit::spell(signature.operands.front());
  const std::string own = fmt::format("steps->operators[{}]", slot);
  if (parameter.role == Role::fold) {
    const std::string types = fmt::format("type_of::{}, {}", parameter.name, operand);
    return fmt::format("{}.fold = SerialFold<{}>::kSteps;", own, types) +
           (has_segments(spec) ? fmt::format("steps->segments = LineFold<{}>::kSteps;", types)
                               : "");
  }
  if (parameter.role == Role::comparator) {
    const std::string merge = fmt::format("Merge<TypedPairs<type_of::{}, {}, {}>>", parameter.name,
                                          operand, jit::spell(item_type(spec, parameter.operand)));
    return fmt::format("{}.order = {}::kSteps;", own, merge) +
           (has_segments(spec) ? fmt::format("steps->segments.sort = {}::sort_lines;", merge) : "");
  }
  std::string types = facts_of(parameter.role).gives_truth ? "u8"
                      : signature.result                   ? jit::spell(*signature.result)
                                                           : "void";
  for (const Type& type : signature.operands) types += ", " + jit::spell(type);
  return fmt::format("{}.map = serial_map<type_of::{}, {}>;", own, parameter.name, types);
}

// Statements that put the steps with the caller's code in them into `steps`. The library has steps
// for host functions, but not with debug mode's checks.
std::string custom_steps(const Recipe& recipe) {
  const Spec& spec = recipe.spec;
  const auto needs_steps = [&](const Function& function) {
    return !function.is_host() || recipe.is_debug();
  };
  std::string text;
  for (const Slot slot : slots_of(spec.operators)) {
    const auto& function = spec.operators[slot].function;
    if (!function || !needs_steps(*function)) continue;
    text += fmt::format("  {}\n", custom_step(spec, slot));
  }
  for (const Slot slot : slots_of(spec.iterators)) {
    const auto& custom = spec.iterators[slot].custom;
    if (!custom || !(needs_steps(custom->advance) || needs_steps(custom->dereference))) continue;
    const IteratorParameter& parameter = spec.description->iterators[slot];
    std::string from = fmt::format("type_of::{}", parameter.name);
    std::string to = fmt::format("Pointer<{}>", jit::spell(spec.working_type(slot)));
    if (parameter.access == Access::write) from.swap(to);
    text += fmt::format("  steps->transfers[{}] = transfer<{}, {}>;\n", slot, from, to);
  }
  return text;
}

void add_builtin_steps(Code& code) {
  const Spec& spec = code.spec;
  for (const Slot slot : slots_of(spec.operators)) {
    const Operator& op = spec.operators[slot];
    const OperatorParameter& parameter = spec.description->operators[slot];
    if (op.function || parameter.role == Role::comparator) continue;
    const Type& operand = spec.working_type(parameter.operand);
    if (parameter.role == Role::fold) {
      rt::FoldSteps& fold = code.steps.operators[slot].fold;
      fold = builtin_fold(op.kind, operand);
      if (has_segments(spec)) code.steps.segments = builtin_segment_fold(op.kind, operand);
      if (const simd::Steps* vectors = simd::chosen_steps()) {
        vectors->improve_fold(op.kind, operand.kind, fold, code.steps.segments);
      }
    } else if (parameter.role == Role::search) {
      code.steps.operators[slot].map = builtin_comparison(op.kind, operand);
    } else {
      code.steps.operators[slot].map = builtin_map(op.kind, operand);
    }
  }
  for (const Slot slot : slots_of(spec.iterators)) {
    const Iterator& iterator = spec.iterators[slot];
    if (iterator.custom) continue;
    code.steps.transfers[slot] = spec.description->iterators[slot].access == Access::write
                                     ? builtin_conversion(spec.working_type(slot), iterator.value)
                                     : builtin_conversion(iterator.value, spec.working_type(slot));
  }
}

void add_old_steps(void* entry, rt::Fail fail, Code& code) {
  rt::OldSteps old{};
  reinterpret_cast<rt::OldEntry>(entry)(fail, &old);
  const Spec& spec = code.spec;
  if (!spec.operators.empty() && spec.operators[0].function) {
    code.steps.operators[0] = {old.fold, old.order};
  }
  std::array<size_t, 2> columns{};  // inputs and outputs seen so far
  for (const Slot slot : slots_of(spec.iterators)) {
    const size_t side = spec.description->iterators[slot].access == Access::write ? 1 : 0;
    const size_t column = columns.at(side)++ % 2;
    if (spec.iterators[slot].custom) code.steps.transfers[slot] = old.transfers[column][side];
  }
}

// The weak imports are all that a plain throw needs of the C++ library, and loading replaces them.
// Linking that library would add a third to the time of the build.
constexpr std::string_view kEntry = R"(
asm(".weak __gxx_personality_v0, __cxa_allocate_exception, __cxa_free_exception");
namespace cccl_rt::host {{
static Fail fail_hook;
static const Steps* all_steps;
extern "C" __attribute__((visibility("default"))) void {}(Fail fail, Steps* steps) {{
  fail_hook = fail;
  all_steps = steps;
  find_trail = steps->trail;
{}}}
}}
CCCL_RT_INLINE void cccl_rt::fail(u32 what, const char* file, u32 line, const char* message,
                                  u64 first, u64 second) {{
  host::fail_hook(what, file, line, message, first, second);
}}
void cccl_rt::call_host(u32 index, void* const* arguments) {{
  host::all_steps->call_host(*host::all_steps, index, arguments);
}}
CCCL_RT_INLINE void cccl_rt::count_call() {{
  if (__builtin_expect(--host::current_trail()->countdown == 0, 0)) host::all_steps->pause(0);
}}
)";

void call_host(const rt::Steps& steps, cccl_rt::u32 index, void* const* arguments) {
  static_cast<const HostFunction*>(steps.host_functions)[index].call_as_declared(arguments);
}

}  // namespace

bool is_precompiled(const Spec& spec) {
  return std::ranges::all_of(spec.functions(), &Function::is_host);
}

std::string body(const Recipe& recipe) {
  const Spec& spec = recipe.spec;
  std::string text = jit::embedded_source({"cpu/transfer.cuh"}) + jit::glue(recipe);
  for (const OperatorParameter& parameter : spec.description->operators) {
    text += jit::embedded_source({parameter.role == Role::fold         ? "cpu/fold.cuh"
                                  : parameter.role == Role::comparator ? "cpu/merge.cuh"
                                                                       : "cpu/map.cuh"});
  }
  if (has_segments(spec)) text += jit::embedded_source({"cpu/line_fold.cuh"});
  std::string steps = custom_steps(recipe);
  if (recipe.is_debug()) {
    for (const Inspection& inspection : inspections_of(spec)) {
      steps += fmt::format("  steps->inspections[{0}] = inspect{0};\n",
                           static_cast<int>(inspection.kind));
    }
  }
  return text + jit::inspections(recipe) + fmt::format(kEntry, rt::kEntryName, steps);
}

Program::Program(const Spec& spec, const jit::Compiled& compiled) : code_{spec, compiled.throwers} {
  for (const Function* function : spec.functions()) {
    functions_.emplace_back(*function, functions_.size());
  }
  add_builtin_steps(code_);
  if (compiled.kind != CCCL_PAYLOAD_HOST_BUILTIN) load(compiled);
  add_host_functions();
  find_system_runtime();
}

void Program::load(const jit::Compiled& compiled) {
  code_.steps.trail = Tracker::trail;
  code_.steps.pause = Tracker::pause;
  code_.steps.call_host = call_host;
  code_.steps.host_functions = functions_.data();
  object_ = SharedObject(compiled.payload, replacement_for);
  if (void* entry = object_.find(rt::kEntryName)) {
    reinterpret_cast<rt::Entry>(entry)(fail_by_throw, &code_.steps);
  } else if (void* old = object_.find(rt::kOldEntryName)) {
    add_old_steps(old, fail_by_throw, code_);
  } else if (void* jumping = object_.find(rt::kJumpingEntryName)) {
    add_old_steps(jumping, fail_by_jump, code_);
  } else {
    throw Error(CCCL_ERROR_TOOLCHAIN, "the compiled CPU code does not export {}", rt::kEntryName)
        .hint("remove any compiler flag that hides or renames symbols");
  }
  cccl_rt::Report report;
  if (!try_task([&] { object_.initialise(); }, report)) {
    throw initialiser_failure(report, code_.spec);
  }
}

// Wherever the compiled code has left a step out.
void Program::add_host_functions() {
  const Spec& spec = code_.spec;
  const HostFunction* next = functions_.data();
  for (const Slot slot : slots_of(spec.operators)) {
    const auto& function = spec.operators[slot].function;
    if (!function) continue;
    const rt::OperatorSteps& steps = code_.steps.operators[slot];
    if (function->is_host() && steps.fold.reduce == nullptr && steps.order.merge == nullptr &&
        steps.map == nullptr) {
      add_host_steps(spec, slot, code_.steps);
      host_operators_.at(slot) = next;
    }
    ++next;
  }
  for (const Slot slot : slots_of(spec.iterators)) {
    const auto& custom = spec.iterators[slot].custom;
    if (!custom) continue;
    if (custom->advance.is_host() && code_.steps.transfers[slot] == nullptr) {
      code_.host_iterators.at(slot).emplace(spec, slot, next[0], next[1]);
    }
    next += 2;
  }
}

void Program::run(const Backend& backend, const Call& call) const {
  const bool has_host_operator =
      std::ranges::any_of(host_operators_, [](const auto* each) { return each != nullptr; });
  const auto start = [&] {
    has_host_operator ? run_bound(backend, call) : backend.run(code_, call);
  };
  const TileStack tiles;
  stack_left() >= kRunStackBytes ? start() : on_large_stack(start);
}

void Program::run_bound(const Backend& backend, Call call) const {
  TileFrame frame;
  auto& bound = frame.make<std::array<std::optional<HostOperator>, kMostOperators>>();
  for (const Slot slot : slots_of(code_.spec.operators)) {
    if (const HostFunction* function = host_operators_.at(slot)) {
      const void*& state = call.operators.at(slot);
      state = &bound.at(slot).emplace(code_.spec, slot, *function, state);
    }
  }
  backend.run(code_, call);
}

}  // namespace cccl_c::cpu
