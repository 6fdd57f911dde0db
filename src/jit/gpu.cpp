#include <fmt/format.h>

#include <algorithm>

#include "error/process.hpp"
#include "jit/diagnostics/explain.hpp"
#include "jit/diagnostics/linking.hpp"
#include "jit/probe/guards.hpp"
#include "jit/probe/throwers.hpp"
#include "jit/source/dialect.hpp"
#include "jit/source/rewrite.hpp"
#include "jit/source/unit.hpp"
#include "jit/targets.hpp"
#include "jit/text.hpp"
#include "jit/toolchain/nvjitlink.hpp"

namespace cccl_c::jit {
namespace {

bool is_debug_flag(const std::string& flag) { return flag == "-G" || flag == "--device-debug"; }

class GpuCompilation {
 public:
  GpuCompilation(const Source& source, std::span<const Piece> blobs)
      : recipe_(source.recipe), source_(source), nvrtc_(source_.flags.include_dirs) {
    require_architecture();
    for (const auto pieces : {std::span(recipe_.pieces), blobs}) {
      for (const Piece& piece : pieces) {
        const auto is_same = [&](const Piece* other) { return other->bytes == piece.bytes; };
        if (piece.type == CCCL_OP_LTOIR && std::ranges::none_of(ltoir_, is_same))
          ltoir_.push_back(&piece);
      }
    }
  }

  Compiled unlinked(const Body& body) const {
    (void)check_inputs();
    return {CCCL_PAYLOAD_LTOIR,
            compile_kernels(body, Checks::throws, {}, Nvrtc::Output::ltoir).output};
  }

  Compiled finished(const Body& body) const {
    const bool needs_linker = !ltoir_.empty() || has_ltoir(recipe_);
    Compiled compiled = needs_linker ? from_ltoir(body) : from_source(body);
    if (recipe_.is_debug() && compiled.throwers.empty()) compiled.throwers.emplace_back();
    return compiled;
  }

 private:
  void require_architecture() const {
    const std::vector<int> supported = nvrtc_.architectures();
    if (std::ranges::find(supported, recipe_.cc) != supported.end()) return;
    const auto spell = [](int cc) { return fmt::format("{}.{}", cc / 10, cc % 10); };
    Strings list;
    std::ranges::transform(supported, std::back_inserter(list), spell);
    throw Error(CCCL_ERROR_UNSUPPORTED,
                "compute capability {} is not supported; NVRTC {} at {} compiles for {}",
                spell(recipe_.cc), nvrtc_.version().text(), nvrtc_.path(), fmt::join(list, ", "))
        .argument("cc_major")
        .hint(
            "{}pass one of those as cc_major and cc_minor, CCCL_CC_CURRENT for this GPU, or "
            "CCCL_CC_HOST for the CPU",
            recipe_.cc >= 100 && nvrtc_.version() < Version{12, 8}
                ? "for Blackwell, install NVRTC 12.8 or later, and if that one is still taken, "
                  "name the new one in CCCL_C_NVRTC_LIBRARY; otherwise "
                : "");
  }

  [[nodiscard]] bool is_exact() const { return recipe_.spec.determinism == CCCL_GPU_TO_GPU; }

  Outcome compile(const std::string& unit, Nvrtc::Output output, Strings options) const {
    options.insert(options.end(),
                   {"--std=c++20", "--device-as-default-execution-space", "--device-int128"});
    // --minimal leaves out the runtime's declarations, and saves half of a small compilation.
    const auto name = source_.names.lower_bound("cuda");
    const bool uses_runtime = name != source_.names.end() && name->starts_with("cuda");
    if (!uses_runtime && !includes_libraries(source_.includes)) options.emplace_back("--minimal");
    if (is_exact()) options.emplace_back("--fmad=false");
    // CUDA 13's libcu++, which may be the only one installed, would include that version's headers
    // for FP8 and narrower, and only its own NVRTC can read those.
    const auto is_cuda_13s = [](const std::string& folder) { return folder.ends_with("/cccl"); };
    if (nvrtc_.version().major < 13 && std::ranges::any_of(source_.path.toolkit, is_cuda_13s)) {
      options.emplace_back("-DCCCL_DISABLE_NVFP8_SUPPORT");
    }
    for (const std::string& folder : source_.path.all()) options.push_back("-I" + folder);

    Outcome outcome = nvrtc_.compile(unit, dialect_headers(source_), recipe_.cc, output, options);
    if (!outcome.succeeded) throw explain_compilation(source_, outcome, nvrtc_.path());
    return outcome;
  }

  std::string compile_probe(Nvrtc::Output output) const {
    Strings options = source_.flags.options;
    // Without the optimiser, every site would seem reachable and every function to return.
    std::erase_if(options, is_debug_flag);
    options.emplace_back(kMissingReturnIsError);
    return compile(probe_unit(source_), output, options).output;
  }

  Outcome compile_kernels(const Body& body, Checks checks, const Findings& found,
                          Nvrtc::Output output) const {
    Strings options = source_.flags.options;
    // Only the probe knows that a throw does not return, so it alone can judge such code.
    if (!might_throw(source_)) options.emplace_back(kMissingReturnIsError);
    const int threads = recipe_.spec.description->compiler_threads;
    const auto splits = [](std::string_view flag) {
      return flag.find("split-compile") != flag.npos;
    };
    if (threads > 1 && output == Nvrtc::Output::cubin && std::ranges::none_of(options, splits) &&
        can_start_threads(2 * threads)) {
      options.push_back(fmt::format("--split-compile={}", threads));
    }
    return compile(kernel_unit(source_, body(checks != Checks::none), checks, found), output,
                   options);
  }

  [[nodiscard]] Checks checks_for(const Findings& found) const {
    return found.throwers.empty() && !recipe_.is_debug() ? Checks::none : Checks::throws;
  }

  // The probe is a shortcut. What proves that kernels without checks cannot fail is their own PTX.
  [[nodiscard]] Compiled from_source(const Body& body) const {
    std::string probe;
    if (!source_.pieces.empty() &&
        (might_throw(source_) || is_long(source_) || recipe_.is_debug())) {
      probe = compile_probe(Nvrtc::Output::ptx);
    }
    Findings found = examine(probe);
    while (!needs_guards(probe)) {
      const Checks checks = checks_for(found);
      Outcome kernels =
          with_context([&] { return compile_kernels(body, checks, found, Nvrtc::Output::cubin); },
                       [&](const Error& error) {
                         if (probe.empty()) name_every_missing_function(error);
                       });
      if (!needs_guards(kernels.ptx)) {
        return {.payload = std::move(kernels.output), .throwers = std::move(found.throwers)};
      }
      if (checks == Checks::throws) break;
      if (probe.empty()) found = examine(probe = compile_probe(Nvrtc::Output::ptx));
      if (found.throwers.empty()) found.throwers.emplace_back();  // of no known function
    }
    return guarded(compile_kernels(body, Checks::guarded, found, Nvrtc::Output::ptx).output, found);
  }

  // The assembler stops at the first, and a probe shows them all.
  void name_every_missing_function(const Error& error) const {
    if (error.status() != CCCL_ERROR_LINK || error.details() == nullptr) return;
    with_context([&] { (void)examine(compile_probe(Nvrtc::Output::ptx)); },
                 [&](Error& fuller) {
                   fuller.log(error.details()->log).edit([&](ErrorDetails& details) {
                     details.native = error.details()->native;
                   });
                 });
  }

  [[nodiscard]] Compiled from_ltoir(const Body& body) const {
    const std::string probe_ltoir = check_inputs();
    const auto link_with = [&](const std::string& ours, NvJitLink::Output output) {
      std::vector<LinkInput> inputs{{"cccl_c", ours}};
      for (const Piece* piece : ltoir_) inputs.push_back({piece->argument, piece->bytes});
      return link(inputs, output).output;
    };
    const std::string probe = link_with(probe_ltoir, NvJitLink::Output::ptx);
    const Findings found = examine(probe);
    const Checks checks = needs_guards(probe) ? Checks::guarded : checks_for(found);
    const std::string kernels = compile_kernels(body, checks, found, Nvrtc::Output::ltoir).output;
    if (checks == Checks::guarded)
      return guarded(link_with(kernels, NvJitLink::Output::ptx), found);
    return {.payload = link_with(kernels, NvJitLink::Output::cubin), .throwers = found.throwers};
  }

  // Adds the guards to the kernels' PTX, and assembles it.
  [[nodiscard]] Compiled guarded(const std::string& kernels, const Findings& found) const {
    const GuardedPtx ptx(kernels);
    const LinkInput input{"cccl_c.ptx", {ptx.text().c_str(), ptx.text().size() + 1}};
    Strings options{"-Xptxas=-v"};
    if (std::ranges::any_of(source_.flags.options, is_debug_flag)) options.emplace_back("-g");
    Outcome outcome = link({&input, 1}, NvJitLink::Output::cubin, std::move(options));
    const std::optional<StackNeeds> stack = ptx.stack_needs(outcome.log);
    if (!stack) {
      throw unusable(kNvJitLink, linker().path(), "it does not say how much stack recursion takes")
          .log(outcome.log);
    }
    Compiled compiled{
        .payload = std::move(outcome.output), .throwers = found.throwers, .stack = *stack};
    if (compiled.throwers.empty()) compiled.throwers.emplace_back();  // of no known function
    return compiled;
  }

  [[nodiscard]] NvJitLink& linker() const {
    return linker_ ? *linker_ : linker_.emplace(nvrtc_, source_.flags.include_dirs);
  }

  [[nodiscard]] Outcome link(std::span<const LinkInput> inputs, NvJitLink::Output output,
                             Strings options = {}) const {
    const Strings& callers = source_.flags.link_options;
    options.insert(options.end(), callers.begin(), callers.end());
    if (is_exact()) options.emplace_back("-fma=0");
    Outcome outcome = linker().link(inputs, recipe_.cc, output, options);
    if (!outcome.succeeded) throw explain_link(source_, linker(), outcome, ltoir_);
    return outcome;
  }

  // Reports bad source and bad LTO-IR together. Gives the probe, as LTO-IR.
  [[nodiscard]] std::string check_inputs() const {
    Problems problems;
    std::string probe;
    problems.check([&] { probe = compile_probe(Nvrtc::Output::ltoir); });
    for (const Piece* piece : ltoir_) problems.check([&] { require_ltoir(*piece); });
    problems.raise_if_any();
    return probe;
  }

  [[nodiscard]] Findings examine(const std::string& probe_ptx) const {
    const Listing listing = Listing::from_ptx(probe_ptx);
    Findings found;
    Problems problems;
    problems.check([&] { require_functions(source_, listing); });
    problems.check([&] { found = read_probe(source_, listing); });
    problems.raise_if_any();
    found.has_effects = contains_any(probe_ptx, {"\tatom.", "\tred.", "vprintf", "%clock"});
    return found;
  }

  static constexpr const char* kMissingReturnIsError = "--diag-error=940,117";

  const Recipe& recipe_;
  const Source& source_;
  Nvrtc nvrtc_;
  mutable std::optional<NvJitLink> linker_;  // opened on first use
  std::vector<const Piece*> ltoir_;
};

}  // namespace

bool has_ltoir(const Recipe& recipe) {
  return std::ranges::any_of(recipe.pieces,
                             [](const Piece& piece) { return piece.type == CCCL_OP_LTOIR; }) ||
         std::ranges::any_of(recipe.spec.functions(),
                             [](const Function* function) { return is_linked(*function); });
}

Compiled compile_for_gpu(const Recipe& recipe, const Body& body,
                         std::optional<std::span<const Piece>> blobs) {
  Source source(recipe);
  const GpuCompilation compilation(source, blobs.value_or(std::span<const Piece>()));
  const bool waits = !blobs && std::ranges::any_of(recipe.spec.functions(), &Function::lacks_code);
  return with_throws_rewritten(
      source, [&] { return waits ? compilation.unlinked(body) : compilation.finished(body); });
}

}  // namespace cccl_c::jit
