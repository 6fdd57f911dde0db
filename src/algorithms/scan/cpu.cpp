#include "algorithms/scan/scan.hpp"
#include "cpu/folds.hpp"

namespace cccl_c::scan {

using namespace cpu;

void run_on_cpu(const Code& code, const Call& call) {
  if (call.n == 0) return;
  const Combiner fold(code, call, 0);
  const Port in(code, call, kIn);
  const Port out(code, call, kOut);
  const bool has_init = code.spec.init_kind != CCCL_NO_INIT;
  TaskGroup tasks(code, call, call.n * fold.size);
  scan_all({fold, {in}, {out}, Segment::whole(call.n), has_init ? call.init : nullptr},
           has_init && code.spec.options != kInclusive, tasks);
}

}  // namespace cccl_c::scan
