#include "jit/probe/listing.hpp"

#include <span>
#include <utility>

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

// The C library's, on the host.
bool calls_div(const std::vector<std::string_view>& words) {
  return words.size() >= 2 && is_one_of(words[0], {"call", "callq", "jmp", "bl", "b"}) &&
         is_one_of(words[1], {"div", "ldiv", "lldiv", "imaxdiv"});
}

bool computes(std::string_view line) {
  const std::string_view operation = before(trim(line), ".");
  return line.ends_with(';') && !is_one_of(operation, {"", "ld", "st", "mov", "cvta"});
}

}  // namespace

std::string_view function_named_in(std::string_view line) {
  if (!line.starts_with('.') || !contains_any(line, {".func ", ".entry "})) return {};
  const std::string_view head = contains(line, "func_retval") ? after(line, ")") : line;
  const std::vector<std::string_view> words = words_of(before(head, "("));
  return words.empty() ? "" : words.back();
}

size_t find_instruction(std::string_view line, std::string_view name) {
  line = before(before(line, "//"), "\"");
  for (size_t at = 0; (at = line.find(name, at)) != std::string_view::npos; at += name.size()) {
    const std::string_view left = line.substr(0, at);
    const std::string_view right = trim(line.substr(at + name.size()));
    const bool is_word = left.empty() || contains(" \t;{}:/", left.substr(at - 1));
    const bool is_operand = trim(left).ends_with(',');
    if (is_word && !is_operand && (right.starts_with(';') || right.starts_with(".u"))) return at;
  }
  return std::string_view::npos;
}

Listing Listing::from_ptx(std::string_view text) {
  Listing listing;
  Node* node = nullptr;
  bool in_assembly = false;
  for (const std::string_view line : split(text, "\n")) {
    if (const std::string_view name = function_named_in(line); !name.empty()) {
      node = &listing.nodes_[name];
      node->kind = contains(line, ".entry ") ? Node::Kind::kernel : Node::Kind::function;
      node->lines.clear();  // of its declaration
      if (line.starts_with(".extern")) {
        listing.undefined_.emplace_back(name);
        node = nullptr;
      }
    } else if (line.starts_with('.') && contains(line, " = ")) {
      node = &listing.nodes_[words_of(before(before(line, " = "), "[")).back()];
      if (contains(line, " .b8 ")) node->text = from_byte_list(after(line, " = "));
    }
    if (node == nullptr) continue;
    node->lines.push_back(line);
    node->traps = node->traps || find_instruction(line, "trap") != std::string_view::npos;
    // Inline assembly may put a brace or a directive at the start of a line too.
    in_assembly = contains(line, "// begin inline asm") ||
                  (in_assembly && !contains(line, "// end inline asm"));
    if (in_assembly) continue;
    if (line == "}" || line == ";" || (line.starts_with('.') && line.ends_with(';')))
      node = nullptr;
  }
  listing.find_unbounded_functions();
  return listing;
}

// Takes leaves off the call graph until only cycles, and what leads to them, are left. An indirect
// call leads to a node of its own, which calls every function whose address is taken.
void Listing::find_unbounded_functions() {
  constexpr std::string_view kIndirect = "(indirect)";
  std::map<std::string_view, std::set<std::string_view>> callees{{kIndirect, {}}};
  std::map<std::string_view, std::vector<std::string_view>> callers;
  const auto add_call = [&](std::string_view from, std::string_view to) {
    if (callees[from].insert(to).second) callers[to].push_back(from);
  };
  for (const auto& [name, node] : nodes_) {
    const bool is_code = node.kind != Node::Kind::other;
    if (is_code) callees.try_emplace(name);
    bool in_call = false;
    for (const std::string_view line :
         std::span(node.lines).subspan(is_code && !node.lines.empty())) {
      in_call = in_call || contains(line, "call");
      if (is_code && contains_any(line, {".callprototype", ".calltargets"}))
        add_call(name, kIndirect);
      if (find_instruction(line, "alloca") != std::string_view::npos) add_call(name, name);
      if (is_code && !in_call && !contains(line, "mov.")) continue;
      for (const std::string_view word : words_of(before(line, "//"))) {
        const auto found = nodes_.find(word);
        if (found == nodes_.end() || found->second.kind != Node::Kind::function) continue;
        add_call(is_code && !contains(line, "mov.") ? name : kIndirect, word);
      }
      in_call = in_call && !contains(line, ";");
    }
  }
  std::vector<std::string_view> leaves;
  for (const auto& [name, called] : callees) {
    if (called.empty()) leaves.push_back(name);
  }
  for (size_t i = 0; i < leaves.size(); ++i) {
    for (const std::string_view caller : callers[leaves[i]]) {
      callees[caller].erase(leaves[i]);
      if (callees[caller].empty()) leaves.push_back(caller);
    }
  }
  for (const auto& [name, called] : callees) {
    if (!called.empty()) unbounded_.insert(name);
  }
}

bool Listing::has_trap() const {
  return std::ranges::any_of(nodes_, [](const auto& entry) { return entry.second.traps; });
}

bool Listing::is_kernel(std::string_view name) const {
  const auto node = nodes_.find(name);
  return node != nodes_.end() && node->second.kind == Node::Kind::kernel;
}

Listing Listing::from_assembly(std::string_view text) {
  Listing listing;
  listing.is_from_gcc_ = contains(text, "\t.ident\t\"GCC: ");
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

// The node may be a DivisionSite of jit/runtime/host_division.cuh: a file, a line, a column, a
// type.
std::optional<Listing::Site> Listing::read_division(const Node& node) const {
  if (node.lines.size() < 4) return std::nullopt;
  const auto field = [&](size_t index, std::initializer_list<std::string_view> directives) {
    const std::vector<std::string_view> words = words_of(node.lines[index]);
    return words.size() >= 2 && is_one_of(words[0], directives) ? words[1] : "";
  };
  const std::string_view type = field(3, {".quad", ".xword"});
  if (!type.starts_with(".Lubsan_type") && !type.starts_with(".L__unnamed_")) return std::nullopt;
  const auto file = nodes_.find(field(0, {".quad", ".xword"}));
  const auto line = number_in<uint32_t>(field(1, {".long", ".word"}));
  if (file == nodes_.end() || !file->second.text || !line) return std::nullopt;
  return Site{.file = *file->second.text, .line = *line};
}

// A check of a division or, since GCC leaves some to the assembler's guards, what those guard.
bool Listing::divides(std::string_view word) const {
  return word.starts_with("__ubsan_handle_divrem") ||
         (is_from_gcc_ &&
          is_one_of(word, {"divb", "divw", "divl", "divq", "idivb", "idivw", "idivl", "idivq",
                           "ud2", "__divti3", "__udivti3", "__modti3", "__umodti3", "__divmodti4",
                           "__udivmodti4"}));
}

Listing::Paths Listing::paths_from(std::string_view symbol) const {
  Paths paths;
  std::set<const Node*> seen;
  std::vector<const Node*> waiting;
  // The host's standard exceptions copy their text, so a site there does not name it.
  std::string_view last_text;
  bool may_divide = false;
  const auto visit = [&](std::string_view word) {
    may_divide = may_divide || divides(word);
    // On the host, the standard library throws through such functions.
    if (unbounded_.contains(word) || contains_any(word, {"__throw_", "__cxa_throw"})) {
      paths.can_fail_elsewhere = true;
    }
    auto found = nodes_.find(word);
    if (found == nodes_.end() && word.starts_with('$')) found = nodes_.find(word.substr(1));
    if (found == nodes_.end()) return;
    const Node& node = found->second;
    if (node.text) last_text = *node.text;
    if (seen.insert(&node).second) waiting.push_back(&node);
  };
  bool is_first = true;
  for (visit(symbol); !waiting.empty();) {
    const Node& node = *waiting.back();
    waiting.pop_back();
    if (std::optional<Site> division = read_division(node)) {
      paths.divisions.push_back(std::move(*division));
      continue;
    }
    Values registers;
    paths.can_fail_elsewhere = paths.can_fail_elsewhere || node.traps;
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
        paths.can_fail_elsewhere = paths.can_fail_elsewhere || calls_div(words);
        std::ranges::for_each(words, visit);
      }
    }
    if (std::exchange(is_first, false)) {
      paths.own_instructions = std::ranges::count_if(node.lines, computes);
      paths.own_sites = paths.sites.size();
    }
    visit(node.next);
  }
  if (may_divide && paths.divisions.empty()) paths.can_fail_elsewhere = true;
  return paths;
}

}  // namespace cccl_c::jit
