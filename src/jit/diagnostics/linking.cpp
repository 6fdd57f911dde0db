#include "jit/diagnostics/linking.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "jit/diagnostics/outline.hpp"
#include "jit/diagnostics/wording.hpp"
#include "jit/source/decode.hpp"
#include "jit/source/unit.hpp"
#include "jit/text.hpp"
#include "support/driver_library.hpp"
#include "support/large_stack.hpp"

namespace cccl_c::jit {
namespace {

constexpr const char* kHowToMake =
    "make it with nvcc -dlto -ltoir, or with NVRTC's -dlto and nvrtcGetLTOIR";

template <class T>
T field_at(std::string_view bytes, size_t offset) {
  T value{};
  if (offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

// From the header, as 10 * major + minor.
int architecture_of(const Piece& piece) {
  constexpr size_t kOffset = 0x1A;
  return format_of(piece.bytes) == Format::ltoir ? field_at<uint16_t>(piece.bytes, kOffset) / 10
                                                 : 0;
}

// By the header's minor version, which is 0x40 in CUDA 12.9.
bool is_from_cuda_13(const Piece* piece) {
  constexpr size_t kOffset = 5;
  return format_of(piece->bytes) == Format::ltoir &&
         field_at<uint8_t>(piece->bytes, kOffset) > 0x40;
}

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  int status = 0;
  std::unique_ptr<char, void (*)(void*)> name(nullptr, std::free);
  // The demangler keeps all its work on the stack.
  on_large_stack(
      [&] { name.reset(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, &status)); });
  if (status == -1) throw std::bad_alloc();
  return name ? name.get() : symbol;
}

Error damaged(const Piece& piece) {
  return Error(CCCL_ERROR_LINK, "{} ({} bytes) starts as LTO-IR, but looks truncated or damaged",
               piece.argument, piece.bytes.size())
      .argument(piece.argument)
      .hint("pass its whole size: LTO-IR holds NUL bytes, so strlen does not give it");
}

Error undefined_function(const Source& source, const std::string& symbol) {
  for (const Function* function : source.recipe.spec.functions()) {
    if (function->name != symbol || !is_linked(*function)) continue;
    return Error(CCCL_ERROR_LINK, "{} is not defined in the LTO-IR", function->label())
        .argument(function->argument)
        .hint("check the name, and that the function is {}", signature_of(*function));
  }
  const std::string name = demangled(symbol);
  const std::string_view bare = before(before(name, "("), "<");
  const std::string_view last_part = bare.substr(bare.find_last_of(": ") + 1);
  const std::string message = fmt::format("\"{}\" is declared and used, but defined nowhere", name);
  Error error(CCCL_ERROR_LINK, "{}", message);
  error.hint("define it, or add its code to extra_ltoirs; C and C++ linkage must agree");
  for (const SourceFile& piece : source.pieces) {
    const Outline outline(piece);
    const auto at = outline.find({0, outline.size()}, last_part);
    if (!at) continue;
    return error.argument(piece.argument).edit([&](ErrorDetails& details) {
      details.diagnostics.push_back(
          outline.diagnostic(*at, fmt::format("\"{}\" has no definition", name)));
    });
  }
  return error;
}

Error explain(const Source& source, const NvJitLink& linker, const Outcome& outcome,
              std::span<const Piece* const> ltoir) {
  const std::string_view log = outcome.log;
  if (const Strings symbols = unresolved_in(log); !symbols.empty()) {
    return undefined_functions(source, symbols);
  }
  const auto named = std::ranges::find_if(ltoir, [&](const Piece* piece) {
    return contains(log, piece->argument + ':') || contains(log, ": " + piece->argument);
  });
  const Piece& piece = **(named != ltoir.end() ? named : ltoir.begin());
  if (contains(log, "multiply defined")) {
    return Error(CCCL_ERROR_LINK, "\"{}\" is defined twice; one definition is in {}",
                 demangled(std::string(before(after(log, "named '"), "'"))), piece.argument)
        .argument(piece.argument)
        .hint("remove one, or make a shared helper static or inline");
  }
  if (contains(log, "newer than target")) {
    const Piece& newest = **std::ranges::max_element(
        ltoir, {}, [](const Piece* each) { return architecture_of(*each); });
    const int cc = architecture_of(newest);
    return Error(CCCL_ERROR_LINK, "{} looks like LTO-IR for a newer GPU{} than this build's sm_{}",
                 newest.argument, cc > source.recipe.cc ? fmt::format(" (sm_{})", cc) : "",
                 source.recipe.cc)
        .argument(newest.argument)
        .hint("compile it for sm_{} or an older architecture", source.recipe.cc);
  }
  const std::string_view lines = trim(log, " \n");
  const std::string_view said = lines.substr(lines.rfind('\n') + 1);
  if (NvJitLink::is_too_old_for(outcome) || contains_any(log, {"version", "newer"})) {
    const int driver = driver_version(Loading::allowed);
    if (const auto newer = std::ranges::find_if(ltoir, is_from_cuda_13);
        newer != ltoir.end() && major_of(driver) == 12) {
      return Error(CCCL_ERROR_NO_DEVICE,
                   "the driver supports CUDA {}, but {} is LTO-IR from CUDA 13",
                   spell_cuda_version(driver), (*newer)->argument)
          .argument((*newer)->argument)
          .hint("compile it with CUDA 12, or install NVIDIA driver 580 or later");
    }
    return Error(CCCL_ERROR_LINK,
                 "{} looks like LTO-IR from another CUDA version than nvJitLink {} at {}: {}",
                 piece.argument, linker.version().text(), linker.path(), said)
        .argument(piece.argument)
        .hint("compile it with CUDA {} or older, or install an nvJitLink as new as its compiler{}",
              linker.version().text(),
              major_of(driver) == 12 ? "; LTO-IR from CUDA 13 also needs driver 580 or later" : "");
  }
  if ((named != ltoir.end() || ltoir.size() == 1) && !contains_any(log, {"link error", "ptxas"}))
    return damaged(piece);
  return Error(CCCL_ERROR_LINK, "the LTO-IR in {}{} does not link: {}", piece.argument,
               ltoir.size() > 1 ? " or a later piece" : "",
               said.empty() ? "the linker gave no reason" : said)
      .argument(piece.argument)
      .hint("check that it is whole and undamaged; {}", kHowToMake);
}

// The blobs of _link_ltoir have no code type, and extra code has its own list of them.
std::string hint_for_source(const Piece& piece) {
  if (piece.argument.starts_with("blobs[")) {
    return fmt::format("only LTO-IR can be linked later; {}", kHowToMake);
  }
  return fmt::format("set its code type to CCCL_OP_CPP_SOURCE{}",
                     contains(piece.argument, ".extra_ltoirs[") ? " in extra_code_types" : "");
}

}  // namespace

void require_ltoir(const Piece& piece) {
  constexpr size_t kSmallest = 64;
  const std::string_view bytes = piece.bytes;
  const Format format = format_of(bytes);
  if (format != Format::ltoir && format != Format::fatbin) {
    throw Error(CCCL_ERROR_LINK, "{} is labelled LTO-IR, but looks like {}", piece.argument,
                format_name(format))
        .argument(piece.argument)
        .hint("{}", format == Format::text ? hint_for_source(piece) : std::string(kHowToMake));
  }
  // The linker trusts a fatbin's own account of its size.
  if (bytes.size() < kSmallest ||
      (format == Format::fatbin &&
       (field_at<uint64_t>(bytes, 8) > bytes.size() ||
        field_at<uint64_t>(bytes, 8) + field_at<uint16_t>(bytes, 6) > bytes.size()))) {
    throw damaged(piece);
  }
}

void require_functions(const Source& source, const Listing& probe) {
  Problems problems;
  std::set<std::string_view> seen;
  for (const Function* function : source.recipe.spec.functions()) {
    const std::optional<Listing::Signature> found = probe.signature_of(function->name);
    if (!is_linked(*function) || !found || !seen.insert(function->name).second) continue;
    const size_t count = found->parameters.size();
    const bool takes_pointers =
        std::ranges::all_of(found->parameters, [](int bits) { return bits == 64; });
    // Numba's void functions return a null pointer.
    const bool returns_nothing = found->result == 0 || found->result == 64;
    if (takes_pointers && returns_nothing && count == static_cast<size_t>(function->arity()))
      continue;
    problems.add(
        Error(CCCL_ERROR_LINK, "{} has the wrong signature: it takes {}{}{}; it must be {}",
              function->label(), counted(count, "parameter"), takes_pointers ? "" : " by value",
              found->result != 0 ? " and returns a value" : "", signature_of(*function))
            .argument(function->argument)
            .hint("{}", signature_hint(*function)));
  }
  Strings missing = probe.undefined_functions();
  // The driver and the assembler supply these.
  std::erase_if(missing, [](std::string_view name) {
    return is_one_of(name, {"vprintf", "malloc", "free"}) || name.starts_with("__");
  });
  if (!missing.empty()) problems.add(undefined_functions(source, missing));
  problems.raise_if_any();
}

Error explain_link(const Source& source, const NvJitLink& linker, const Outcome& outcome,
                   std::span<const Piece* const> ltoir) {
  Error error = contains_any(outcome.log, {"out of memory", "OUT_OF_MEMORY"})
                    ? Error(CCCL_ERROR_OUT_OF_HOST_MEMORY, "nvJitLink ran out of memory")
                          .hint("free memory and retry")
                : ltoir.empty()
                    ? Error(CCCL_ERROR_LINK, "the link failed: {}", before(outcome.log, "\n"))
                          .hint("pass the LTO-IR of each function")
                    : explain(source, linker, outcome, ltoir);
  return error.log(outcome.log).edit([&](ErrorDetails& details) {
    details.native = outcome.native;
  });
}

Strings unresolved_in(std::string_view log) {
  Strings symbols;
  for (const std::string_view line : split(log, "\n")) {
    // Not an excerpt of the caller's source.
    if (line.starts_with(' ') || contains(line, "assert")) continue;
    for (const std::string_view mark :
         {"Unresolved extern function '", "Unresolved extern variable '",
          "Undefined reference to '", "undefined reference to `", "undefined reference to '",
          "undefined symbol: ", "undefined hidden symbol: "}) {
      const std::string symbol(before(after(line, mark), "'"));
      if (!symbol.empty() && std::ranges::find(symbols, symbol) == symbols.end()) {
        symbols.push_back(symbol);
      }
    }
  }
  return symbols;
}

Error undefined_functions(const Source& source, const Strings& symbols) {
  constexpr size_t kMostShown = 100;
  Problems problems;
  for (const std::string& symbol : std::span(symbols).first(std::min(symbols.size(), kMostShown))) {
    problems.add(undefined_function(source, symbol));
  }
  return *problems.first();
}

}  // namespace cccl_c::jit
