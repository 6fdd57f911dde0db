#include "jit/embedded.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <stdexcept>

namespace cccl_c::jit {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

// Such a literal knows its length. Counting that would pass Clang's limit for a constant.
using std::string_view_literals::operator""sv;

constexpr std::array kFiles{
#include "embedded_files.inc"
};

using Seen = std::bitset<kFiles.size()>;

void expand(std::string_view name, Seen& seen, std::string& out) {
  const auto* file = std::ranges::find(kFiles, name, &File::name);
  if (file == kFiles.end()) throw std::logic_error(fmt::format("{} is not embedded", name));
  const auto index = static_cast<size_t>(file - kFiles.begin());
  if (seen[index]) return;
  seen[index] = true;

  out += fmt::format("#ifndef CCCL_RT_FILE_{0}\n#define CCCL_RT_FILE_{0}\n", index);
  constexpr std::string_view kInclude = "#include \"";
  for (std::string_view rest = file->text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line.starts_with(kInclude)) {
      expand(line.substr(kInclude.size(), line.rfind('"') - kInclude.size()), seen, out);
    } else if (line != "#pragma once") {
      out.append(line).push_back('\n');
    }
  }
  out += "#endif\n";
}

}  // namespace

std::string embedded_source(std::initializer_list<std::string_view> files) {
  Seen seen;
  std::string out;
  for (const std::string_view name : files) expand(name, seen, out);
  return out;
}

}  // namespace cccl_c::jit
