#include "jit/diagnostics/explain.hpp"

namespace cccl_c::jit {

Error explain_compilation(const Source&, const Outcome& outcome, std::string_view compiler) {
  return Error(CCCL_ERROR_COMPILATION, "{} refused the code:\n{}", compiler, outcome.log)
      .log(outcome.log)
      .edit([&](ErrorDetails& details) { details.native = outcome.native; });
}

}  // namespace cccl_c::jit
