#include "lifecycle/debug/run.hpp"

#include "lifecycle/debug/blame.hpp"
#include "lifecycle/debug/data.hpp"
#include "lifecycle/debug/overflow.hpp"
#include "lifecycle/debug/skipped.hpp"
#include "lifecycle/debug/types.hpp"

namespace cccl_c::debug {
namespace {

// The caller's build works, so a compiler that fails on ours is no reason to refuse the run.
template <class Check>
void unless_compiler_fails(const Call& call, Check check) {
  try {
    check();
  } catch (const Error& error) {
    const cccl_status_t status = error.status();
    if (status != CCCL_ERROR_TOOLCHAIN && status != CCCL_ERROR_COMPILATION &&
        status != CCCL_ERROR_LINK && status != CCCL_ERROR_UNSUPPORTED) {
      throw;
    }
    note_skipped(CCCL_SKIPPED_NO_COMPILER, call.function, &error);
  }
}

void check_before_run(const Target& target, const Program& program, const Recipe& recipe,
                      const Call& call, std::optional<Watched>& watched) {
  if (!inspections_of(program.spec()).empty()) {
    unless_compiler_fails(call, [&] { watched.emplace(target, program, call); });
  }
  if (watched) {
    note_skipped(watched->skipped(), call.function);
    check_types(recipe, watched->facts());
    check_offsets(*watched);
    check_order(*watched);
  }
  unless_compiler_fails(call, [&] {
    check_sums(target, program, call, [&](uint64_t element) {
      return watched ? segment_of(*watched, element) : std::nullopt;
    });
    check_counters(target, program, call);
  });
}

}  // namespace

void run(const std::shared_ptr<Program>& program, const Call& call, const cuda::ContextScope* scope,
         const BuildTag& tag) {
  const Target target{scope, tag};
  const std::optional<Ingredients>& ingredients = program->ingredients();
  std::optional<Watched> watched;
  if (scope != nullptr && scope->is_capturing()) {
    note_skipped(CCCL_SKIPPED_CAPTURE, call.function);
  } else if (ingredients) {
    check_before_run(target, *program, ingredients->recipe, call, watched);
  } else {
    note_skipped(CCCL_SKIPPED_NO_CODE, call.function);
  }

  if (watched && !watched->facts().empty()) {
    if (const auto failure = watched->run())
      throw watched->explain(blame_element(*watched, *failure));
    if (const auto failure = watched->judge_postponed()) throw watched->explain(*failure);
  } else if (const auto failure = target.run(program, call)) {
    const DebugFacts none;
    throw run_failure(*failure, program->spec(), program->image().compiled.throwers,
                      scope == nullptr, &none);
  }
}

}  // namespace cccl_c::debug
