#include "algorithms/reduce/reduce.hpp"
#include "cpu/folds.hpp"

namespace cccl_c::reduce {

using namespace cpu;

size_t cpu_storage(const Spec& spec, const Call& call) {
  return reduce_all_storage(call.n, spec.init.size);
}

void run_on_cpu(const Code& code, const Call& call) {
  const Combiner fold(code, call, 0);
  const Port in(code, call, kIn);
  const Port out(code, call, kOut);
  const void* init = code.spec.init_kind != CCCL_NO_INIT ? call.init : nullptr;
  // Vector steps get through four times as much while a thread wakes.
  const bool is_quick = !code.spec.operators[0].function && in.array_or(0, nullptr) != nullptr &&
                        !(fold.type.facts().is_float && fold.size == 2);
  TaskGroup tasks(code, call, call.n * fold.size / (is_quick ? 4 : 1));
  reduce_all({fold, {in}, {out}, Segment::whole(call.n), init}, call.storage, tasks);
}

}  // namespace cccl_c::reduce
