#include "options.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr std::array<std::string_view, 3> kParts{"run", "call", "build"};

template <class Table>
std::vector<std::string_view> names_in(const Table& table) {
  std::vector<std::string_view> names(table.size());
  std::ranges::transform(table, names.begin(), &Table::value_type::name);
  return names;
}

[[noreturn]] void refuse(std::string_view argument) {
  throw std::invalid_argument(fmt::format(
      "\"{}\" is not understood. Options take lists with commas, and names may have a *:\n"
      "  --part       {}\n"
      "  --algorithm  {}\n"
      "  --type       {}\n"
      "  --case       text in a case's name, such as half\n"
      "  --sizes      such as 2^26,10x2^26,5000, in place of each case's own\n"
      "  --quick      leaves out the rivals, and so does not check results\n"
      "  --timeout    seconds after which a measurement fails\n"
      "  --list       names the cases, and measures nothing",
      argument, fmt::join(kParts, ","), fmt::join(names_in(kShapes), ","),
      fmt::join(names_in(kElements), ",")));
}

bool matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

std::vector<std::string> split(const char* list, std::span<const std::string_view> allowed = {}) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) {
    const auto is_meant = [&](std::string_view name) { return matches(item, name); };
    if (!allowed.empty() && std::ranges::none_of(allowed, is_meant)) refuse(item);
    items.push_back(item);
  }
  return items;
}

uint32_t parse_number(std::string_view text) {
  if (const size_t times = text.find('x'); times != text.npos) {
    const uint64_t product =
        uint64_t{parse_number(text.substr(0, times))} * parse_number(text.substr(times + 1));
    if (product > UINT32_MAX) refuse(text);
    return product;
  }
  const bool is_power = text.starts_with("2^");
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin() + (is_power ? 2 : 0), text.end(), number);
  if (error != std::errc{} || end != text.end() || (is_power ? number > 31 : number == 0)) {
    refuse(text);
  }
  return is_power ? 1U << number : number;
}

bool admits(const std::vector<std::string>& list, std::string_view item) {
  return list.empty() || std::ranges::any_of(list, [&](const std::string& pattern) {
           return matches(pattern, item);
         });
}

}  // namespace

Options::Options(std::span<char* const> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view option = arguments[i];
    const auto value = [&] {
      if (++i == arguments.size()) refuse(option);
      return arguments[i];
    };
    if (option == "--list") {
      list = true;
    } else if (option == "--quick") {
      quick = true;
    } else if (option == "--timeout") {
      timeout_seconds = parse_number(value());
    } else if (option == "--part") {
      parts = split(value(), kParts);
    } else if (option == "--algorithm") {
      algorithms = split(value(), names_in(kShapes));
    } else if (option == "--type") {
      types = split(value(), names_in(kElements));
    } else if (option == "--case") {
      names = split(value());
    } else if (option == "--sizes") {
      for (const std::string& size : split(value())) sizes.push_back(parse_number(size));
    } else {
      refuse(option);
    }
  }
}

// A filter asks about kernels, so it leaves out the other parts unless they are named.
bool Options::wants(std::string_view part) const {
  const bool is_filtered =
      !algorithms.empty() || !types.empty() || !names.empty() || !sizes.empty();
  return parts.empty() && is_filtered ? part == "run" : admits(parts, part);
}

bool Options::wants(const Case& which) const {
  const std::string name = which.name();
  const auto is_in_name = [&](const std::string& text) { return name.find(text) != name.npos; };
  return admits(algorithms, which.suite()) && admits(types, facts(which.element).name) &&
         (names.empty() || std::ranges::any_of(names, is_in_name));
}

}  // namespace bench
