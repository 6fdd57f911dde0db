#include "jit/probe/listing.hpp"

#include <set>

#include "jit/source/lexer.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

// The symbols, numbers and registers in a line.
std::vector<std::string_view> words_of(std::string_view line) {
  const auto belongs = [](char c) { return is_name_part(c) || contains(".%-", {&c, 1}); };
  std::vector<std::string_view> words;
  for (auto at = line.begin(); (at = std::find_if(at, line.end(), belongs)) != line.end();) {
    const auto end = std::find_if_not(at, line.end(), belongs);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

// {104, 105}
std::string from_byte_list(std::string_view list) {
  std::string text;
  for (const std::string_view word : words_of(list)) {
    const uint8_t byte = number_in<uint8_t>(word).value_or(0);
    if (byte == 0) break;
    text += static_cast<char>(byte);
  }
  return text;
}

// "h\303\251"
std::string from_quoted(std::string_view quoted) {
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size() && quoted[i] != '"'; ++i) {
    char c = quoted[i];
    if (c == '\\' && is_digit(quoted[++i])) {
      int code = 0;
      i += std::from_chars(&quoted[i], &quoted[std::min(i + 3, quoted.size() - 1)], code, 8).ptr -
           &quoted[i] - 1;
      c = static_cast<char>(code);
    } else if (c == '\\') {
      c = quoted[i] == 'n' ? '\n' : quoted[i] == 't' ? '\t' : quoted[i];
    }
    if (c == 0) break;
    text += c;
  }
  return text;
}

// Follows constants through PTX's registers. Host assembly names them in place.
void track_move(const std::vector<std::string_view>& words,
                std::map<std::string_view, std::string_view>& values) {
  if (words.size() != 3 || !(words[0].starts_with("mov.") || words[0].starts_with("cvta."))) return;
  const auto known = values.find(words[2]);
  values[words[1]] = known != values.end() ? known->second : words[2];
}

}  // namespace

Listing Listing::from_ptx(std::string_view text) {
  Listing listing;
  Node* node = nullptr;
  for (const std::string_view line : split(text, "\n")) {
    const bool is_function = contains(line, ".func ") || contains(line, ".entry ");
    if (line.starts_with('.') && is_function) {
      const std::string_view head = contains(line, "func_retval") ? after(line, ")") : line;
      const std::string_view name = words_of(before(head, "(")).back();
      node = &listing.nodes_[name];
      node->lines.clear();  // of its declaration
      if (line.starts_with(".extern")) {
        listing.undefined_.emplace_back(name);
        node = nullptr;
      }
    } else if (line.starts_with('.') && contains(line, " = ")) {
      node = &listing.nodes_[words_of(before(before(line, " = "), "[")).back()];
      if (contains(line, " .b8 ")) node->text = from_byte_list(after(line, " = "));
    }
    if (node != nullptr) node->lines.push_back(line);
    if (line == "}" || line == ";" || (line.starts_with('.') && line.ends_with(';')))
      node = nullptr;
  }
  return listing;
}

Listing Listing::from_assembly(std::string_view text) {
  Listing listing;
  Node* node = nullptr;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty()) continue;
    const std::string_view first = words[0];
    if (line.starts_with(first) && line.substr(first.size()).starts_with(':')) {
      if (node != nullptr && first.starts_with(".L")) node->next = first;
      node = &listing.nodes_[first];
    } else if (first == ".set" && words.size() == 3) {
      listing.nodes_[words[1]].next = words[2];
    } else if (node == nullptr) {
      continue;
    } else if (first == ".string" || first == ".asciz" || first == ".ascii") {
      node->text = node->text.value_or("") + from_quoted(trim(after(line, first)));
      if (first != ".ascii") node = nullptr;
    } else if (first == ".byte" && words.size() >= 2 && node->lines.empty()) {
      node->text = node->text.value_or("") + from_byte_list(words[1]);
    } else if (first == ".size") {
      node = nullptr;
    } else {
      node->lines.push_back(line);
    }
  }
  return listing;
}

std::optional<Listing::Signature> Listing::signature_of(std::string_view function) const {
  const auto node = nodes_.find(function);
  if (node == nodes_.end() || node->second.lines.empty()) return std::nullopt;
  Signature signature;
  for (const std::string_view line : node->second.lines) {
    if (line == "{") break;
    if (!contains(line, ".param ")) continue;
    const int bits = contains(line, "[") ? 1 : contains(line, "64 ") ? 64 : 32;
    if (contains(line, "func_retval")) {
      signature.result = bits;
    } else {
      signature.parameters.push_back(bits);
    }
  }
  return signature;
}

Listing::Site Listing::read_site(std::string_view operands, const Values& registers,
                                 std::string_view last_text) const {
  std::vector<std::string_view> values = split(before(operands, "*/"), "|");
  values.resize(6);
  for (std::string_view& value : values) {
    value = trim(value);
    if (const auto known = registers.find(value); known != registers.end()) value = known->second;
    if (!nodes_.contains(value)) value = trim(value, "$#");
  }
  const auto text = [&](std::string_view symbol) {
    const auto node = nodes_.find(symbol);
    return node != nodes_.end() ? node->second.text : std::nullopt;
  };
  const auto number = [](std::string_view value) -> std::optional<uint64_t> {
    if (const auto negative = number_in<int64_t>(value)) return static_cast<uint64_t>(*negative);
    return number_in<uint64_t>(value);
  };
  return {static_cast<cccl_rt::u32>(number(values[0]).value_or(0)),
          text(values[1]).value_or(""),
          static_cast<uint32_t>(number(values[2]).value_or(0)),
          text(values[3]).value_or(std::string(last_text)),
          {number(values[4]), number(values[5])}};
}

Listing::Paths Listing::paths_from(std::string_view symbol) const {
  Paths paths;
  std::set<const Node*> seen;
  std::vector<const Node*> waiting;
  // The host's standard exceptions copy their text, so a site there does not name it.
  std::string_view last_text;
  const auto visit = [&](std::string_view word) {
    auto found = nodes_.find(word);
    if (found == nodes_.end() && word.starts_with('$')) found = nodes_.find(word.substr(1));
    if (found == nodes_.end()) return;
    const Node& node = found->second;
    if (node.text) last_text = *node.text;
    if (seen.insert(&node).second) waiting.push_back(&node);
  };
  for (visit(symbol); !waiting.empty();) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    Values registers;
    for (const std::string_view line : node.lines) {
      if (contains(line, "cccl_rt_returns")) {
        paths.returns = true;
      } else if (contains(line, "cccl_rt_site ")) {
        paths.sites.push_back(
            read_site(after(line, "cccl_rt_site "), registers, registers.empty() ? last_text : ""));
        last_text = {};
      } else {
        const std::vector<std::string_view> words = words_of(line);
        track_move(words, registers);
        std::ranges::for_each(words, visit);
      }
    }
    visit(node.next);
  }
  return paths;
}

}  // namespace cccl_c::jit
