// An input is an operator's source, a form feed, and a compiler's log or listing.
#include <cstdlib>

#include "jit/diagnostics/explain.hpp"
#include "jit/probe/listing.hpp"
#include "jit/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cccl_c;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string log(jit::after(input, "\f"));
  std::string code(jit::before(input, "\f"));
  // Keeps the source from naming files on this machine.
  if (jit::contains(code, "include") || code.find('\0') != std::string::npos) return 0;

  (void)jit::Listing::from_ptx(log).paths_from("probe");
  (void)jit::Listing::from_assembly(log).paths_from("probe");
  for (const int cc : {90, int{CCCL_CC_HOST}}) {
    Recipe recipe{.cc = cc, .pieces = {{"op", "op.code", CCCL_OP_CPP_SOURCE, code}}};
    recipe.spec.operators = {
        {.function = Function{"op", "op", Role::fold, false, CCCL_OP_CPP_SOURCE, code.size()}}};
    try {
      const Error error = jit::explain_compilation(jit::Source(recipe), {.log = log}, "compiler");
      if (error.details()->message.empty() || error.details()->log != log) std::abort();
      for (const Diagnostic& diagnostic : error.details()->diagnostics) {
        if (diagnostic.file.starts_with('<')) std::abort();
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // Source that is refused before any compiler sees it.
    }
  }
  return 0;
}
