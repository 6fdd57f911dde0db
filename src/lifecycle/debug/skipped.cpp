#include "lifecycle/debug/skipped.hpp"

#include <utility>

#include "error/log.hpp"
#include "error/object.hpp"
#include "error/thread.hpp"

namespace cccl_c::debug {

void note_skipped(uint32_t checks, std::string_view function, const Error* cause) {
  uint32_t& skipped = this_thread().skipped_checks;
  uint32_t fresh = checks & ~skipped;
  skipped |= checks;
  for (; fresh != 0; fresh &= fresh - 1) {
    log_line(fmt::format("{}: {}", function,
                         description_of(static_cast<cccl_skipped_check_t>(fresh & -fresh))));
    if (cause != nullptr) log_line(render(*cause, function)->text);
  }
}

uint32_t take_skipped() noexcept { return std::exchange(this_thread().skipped_checks, 0); }

const char* description_of(cccl_skipped_check_t check) noexcept {
  switch (check) {
    case CCCL_SKIPPED_LTOIR_TYPES:
      return "debug mode did not check the parameter types of LTO-IR or of a host function, which "
             "do not keep them; pass the function as source to have them checked";
    case CCCL_SKIPPED_SECOND_CALL:
      return "debug mode did not check whether a function reads its result first, or writes a "
             "result of 1 or 2 bytes: its state or its elements hold a pointer, or the code has "
             "atomics or prints, so a second call could repeat an effect";
    case CCCL_SKIPPED_STRUCT_MEMBERS:
      return "debug mode did not check the bytes of a struct that may be padding; to have every "
             "member checked, let source take pointers to a struct with no constructors or unions";
    case CCCL_SKIPPED_NO_CODE:
      return "debug mode made only strict mode's checks: a deserialized build holds no code to "
             "compile again; build from the source or LTO-IR for the others";
    case CCCL_SKIPPED_NO_COMPILER:
      return "debug mode made only strict mode's checks: it could not compile its own build; "
             "cccl_environment_report shows the compilers, and CCCL_C_LOG=stderr the failure";
    case CCCL_SKIPPED_CAPTURE:
      return "debug mode made only strict mode's checks: the stream was being captured into a "
             "graph; make the same call once outside the capture";
    case CCCL_SKIPPED_FLOAT_FOLD:
      return "debug mode could not tell whether a fold is associative: two groupings differed, as "
             "rounding can make them, and the operator rejected the slightly moved floats that "
             "would have shown it; run once without the operator's own checks";
  }
  return "not a check that this release of cccl_c knows";
}

}  // namespace cccl_c::debug
