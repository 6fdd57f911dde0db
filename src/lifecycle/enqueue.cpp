#include "lifecycle/enqueue.hpp"

#include <algorithm>

#include "cuda/mailbox.hpp"
#include "lifecycle/deferred.hpp"
#include "lifecycle/history.hpp"

namespace cccl_c {
namespace {

bool has_custom_comparator(const Spec& spec) {
  return std::ranges::any_of(spec.operators, [](const Operator& op) {
    return op.function && op.function->role == Role::comparator;
  });
}

}  // namespace

void enqueue(const std::shared_ptr<Program>& program, const Call& call,
             const cuda::ContextScope& scope, const BuildTag& tag,
             const Callback<Launcher&>* instead) {
  const bool capturing = scope.is_capturing();
  const Image& image = program->image();
  const Spec& spec = image.spec();
  const bool strict = call.mode >= CCCL_CHECK_STRICT;
  const bool reports =
      image.can_throw() || can_fail_on_data(spec, call) || (strict && has_custom_comparator(spec));

  Arena arena(call);
  cccl_rt::Run run{.n = call.n, .nonce = fresh_nonce()};
  if (spec.description->takes_storage) run.failed = arena.take<cccl_rt::u64>(1);
  run.stack_bytes = program->provide_stack(scope);
  const auto launch = [&] {
    Launcher launcher(image, program->module(), scope.device(), call, run, capturing);
    if (reports) launcher.forget_stamps(run.failed, run.failed + 1);
    instead != nullptr ? (*instead)(launcher)
                       : program->algorithm().gpu.launch(image, arena, launcher);
    if (!capturing) history::note_run(spec, call);
  };
  const auto caller = [&] {
    return deferred::Caller{program, call.function, failure_state(spec, call)};
  };

  if (!capturing) deferred::note_run(scope);
  if (capturing) {
    deferred::capture({scope, tag, caller(), run, std::ref(launch)}, reports);
  } else if (!reports) {
    launch();
    if (strict) CCCL_C_CUDA(cuStreamSynchronize, call.stream);
  } else if (call.mode == CCCL_CHECK_DEFERRED) {
    deferred::defer({scope, tag, caller(), run, std::ref(launch)});
  } else {
    const cuda::Mailbox mailbox(scope);
    mailbox.attach(run);
    with_context(
        [&] {
          launch();
          CCCL_C_CUDA(cuStreamSynchronize, call.stream);
        },
        // No kernel may still be running when the mailbox goes to another call.
        [&](Error&) { cuda::driver().cuStreamSynchronize(call.stream); });
    const cccl_rt::Report* report = mailbox.report();
    if (report == nullptr) return;
    if (call.failure != nullptr) *call.failure = {*report, failure_state(spec, call)};
    throw caller().explain(*report);
  }
}

}  // namespace cccl_c
