#include "jit/probe/throwers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "jit/source/lexer.hpp"
#include "jit/source/unit.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

using cccl_rt::Fault;
using Site = Listing::Site;

// A call costs about as much as 30 instructions, and compiling dozens of copies of a function above
// this size takes seconds. The assembler spends as long on a site as on many instructions.
constexpr size_t kMostInlined = 200;
constexpr size_t kInstructionsPerSite = 28;
constexpr size_t kCallsInDebug = 4;  // in place of each one

// The kernels that fold wide elements have few calls, and inlining keeps their totals in registers.
size_t most_inlined(const Recipe& recipe) {
  if (recipe.is_debug()) return kMostInlined / kCallsInDebug;
  const Spec& spec = recipe.spec;
  for (const Slot slot : slots_of(spec.operators)) {
    if (spec.description->operators[slot].role != Role::fold) continue;
    const Type operand = spec.signature(slot).operands.front();
    if (operand.size <= kWidestByValue) continue;
    return kMostInlined + 2 * std::min(operand.size, kWidestInRegisters);
  }
  return kMostInlined;
}

Fault fault_of(const Site& site) { return static_cast<Fault>(site.what & 0xFF); }
bool is_assertion(const Site& site) { return fault_of(site) == Fault::assertion; }
bool has_no_place(const Site& site) { return fault_of(site) >= Fault::library; }

// A number that is known only at run time stays "{}".
std::string message_of(const Site& site) {
  if (site.message.empty()) return "its message is known only at run time";
  cccl_rt::Report report{.what = site.what & 0xFF};
  site.message.copy(report.message, sizeof report.message);
  for (int i = 0; i < 2 && site.numbers[i]; ++i) {
    report.what |= site.what & 0xFFU << (8 * (i + 1));
    report.numbers[i] = *site.numbers[i];
  }
  return cccl_c::message_of(report);
}

Diagnostic diagnose(const Source& source, const Site& site) {
  Diagnostic diagnostic{
      .file = site.file,
      .line = site.line,
      .message = fmt::format("{}: {}", is_assertion(site) ? "assertion fails" : "throws",
                             message_of(site))};
  const std::string_view line = source.line(site.file, site.line);
  diagnostic.source_line = line;
  diagnostic.column = column_of(line, line.find(is_assertion(site) ? "assert" : "throw") + 1);
  return diagnostic;
}

Error unavoidable(const Source& source, const Function& function, std::span<const Site> sites) {
  const Site& first = sites.front();
  return Error(CCCL_ERROR_COMPILATION, "{} always {}{}: {}", function.label(),
               is_assertion(first) ? "fails an assertion" : "throws",
               first.file.empty() ? "" : fmt::format(" at {}:{}", first.file, first.line),
               message_of(first))
      .argument(function.argument)
      .hint("no input lets it return; put the {} under a condition, or remove it",
            is_assertion(first) ? "assert" : "throw")
      .edit([&](ErrorDetails& details) {
        for (const Site& site : sites) details.diagnostics.push_back(diagnose(source, site));
      });
}

}  // namespace

bool Findings::can_fail(const Function& function) const {
  return std::ranges::any_of(throwers, [&](const Thrower& thrower) {
    return thrower.label.empty() || thrower.label == function.label();
  });
}

Findings read_probe(const Source& source, const Listing& listing) {
  Findings found;
  std::set<std::string> refused;
  Problems problems;
  const std::vector<const Function*> functions = source.recipe.spec.functions();
  for (size_t i = 0; i < functions.size(); ++i) {
    Listing::Paths paths = listing.paths_from(probe_entry(i));
    std::vector<Site>& sites = paths.sites;
    if (paths.own_instructions + kInstructionsPerSite * paths.own_sites >
        most_inlined(source.recipe)) {
      found.large_functions.insert(i);
    }
    if (std::erase_if(sites, has_no_place) != 0 || paths.can_fail_elsewhere) {
      found.throwers.push_back({functions[i]->label()});
    }
    const auto place = [](const Site& site) { return std::tie(site.file, site.line); };
    std::ranges::sort(sites, {}, place);
    const auto is_same = [&](const Site& a, const Site& b) { return place(a) == place(b); };
    sites.erase(std::unique(sites.begin(), sites.end(), is_same), sites.end());
    for (const Site& site : sites) {
      found.throwers.push_back({functions[i]->label(), site.file, site.line});
    }
    for (const Site& site : paths.divisions) {
      found.throwers.push_back({functions[i]->label(), site.file, site.line});
    }
    if (!paths.returns && !sites.empty() && refused.insert(functions[i]->name).second) {
      problems.add(unavoidable(source, *functions[i], sites));
    }
  }
  problems.raise_if_any();
  return found;
}

}  // namespace cccl_c::jit
