#include "jit/diagnostics/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace cccl_c::jit {
namespace {

// Edits that turn one into the other, whatever their case. Swapping two neighbours is one edit.
size_t distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) { return (a[i - 1] | 0x20) == (b[j - 1] | 0x20); };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> last = row;
  std::vector<size_t> second_last = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    second_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], second_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr size_t kLongestName = 64;
  if (name.size() > kLongestName) return {};
  std::string_view best;
  size_t limit = name.size() / 3 + 1;
  for (const std::string_view candidate : candidates) {
    const auto [shorter, longer] = std::minmax({name.size(), candidate.size()});
    if (candidate == name || longer - shorter >= limit) continue;
    if (const size_t edits = distance(name, candidate); edits < limit) {
      best = candidate;
      limit = edits;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean \"{}\"?", best);
}

std::string signature_of(const Function& function) {
  return fmt::format("extern \"C\" __device__ void {}({}{})", function.name,
                     function.stateful ? "State* state, " : "", facts_of(function.role).parameters);
}

std::string signature_hint(const Function& function) {
  if (function.arity() == 1) return "return void, and take one pointer, to the element";
  return fmt::format("return void, and take {} with the {} last",
                     counted(function.arity(), "pointer"),
                     function.role == Role::visitor ? "element" : "result");
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace cccl_c::jit
