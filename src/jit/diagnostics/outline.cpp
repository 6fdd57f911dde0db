#include "jit/diagnostics/outline.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

bool is_name(const Token& token) { return token.kind == Token::Kind::name; }

// Words that an expression may follow, or whose parentheses hold no parameters.
bool is_control_word(const Token& token) {
  return is_one_of(
      token.text, {"return", "else", "throw", "case", "do", "if", "for", "while", "switch", "catch",
                   "sizeof", "alignas", "__align__", "__attribute__", "decltype", "static_assert",
                   "noexcept", "requires", "__launch_bounds__"});
}

bool is_type_word(const Token& token) {
  return is_one_of(token.text, {"void", "bool", "char", "short", "int", "long", "float", "double",
                                "const", "unsigned", "auto"});
}

}  // namespace

Outline::Outline(const SourceFile& file) : file_(&file), lines_(split(file.text, "\n")) {
  bool starts_statement = true;
  bool in_directive = false;
  for (Lexer lexer(file.text); const Token token = lexer.next();) {
    if (starts_statement || token.starts_directive || in_directive != token.in_directive) {
      statement_starts_.push_back(tokens_.size());
    }
    in_directive = token.in_directive;
    starts_statement = !in_directive && is_one_of(token.text, {";", "{", "}"});
    tokens_.push_back(token);
  }
  match_braces();
  find_functions();
}

const Token& Outline::operator[](Index index) const {
  static constexpr Token kEnd;
  return index < tokens_.size() ? tokens_[index] : kEnd;
}

void Outline::match_braces() {
  std::vector<size_t> open;
  std::optional<Index> unopened;
  for (Index i = 0; i < size(); ++i) {
    if (tokens_[i].in_directive) continue;
    if (tokens_[i] == "{") {
      open.push_back(blocks_.size());
      blocks_.push_back({i, size()});
    } else if (tokens_[i] == "}" && open.empty()) {
      unopened = unopened.value_or(i);
    } else if (tokens_[i] == "}") {
      Range& block = blocks_[open.back()];
      block.end = i + 1;
      open.pop_back();
      const Index head = statement(block.begin).begin;
      if (tokens_[head] == "catch") handlers_.push_back({head, block.end});
    }
  }
  std::vector<Index> unclosed(open.size());
  std::ranges::transform(open, unclosed.begin(),
                         [&](size_t block) { return blocks_[block].begin; });
  find_imbalance(unclosed, unopened);
}

uint32_t Outline::indent_of(Index index) const { return tokens_[line_of(index).begin].column; }

// Braces pair up from the inside, so the one left over is seldom the one at fault. Indentation
// shows which the author meant.
void Outline::find_imbalance(std::span<const Index> unclosed, std::optional<Index> unopened) {
  const Index last = size() - 1;
  const auto quote = std::ranges::find_if(tokens_, [](const Token& token) {
    return token.kind == Token::Kind::unfinished && contains_any(token.text, {"{", "}"});
  });
  if ((*this)[last].kind == Token::Kind::unfinished && tokens_[last].text.starts_with("/*")) {
    imbalance_ = {last, last, "this comment is never closed"};
  } else if (quote != tokens_.end() && (unopened || !unclosed.empty())) {
    const auto at = static_cast<Index>(quote - tokens_.begin());
    imbalance_ = {at, statement(at).begin, "this quote is never closed"};
  } else if (unopened) {
    imbalance_ = {*unopened, *unopened, "this \"}\" has no \"{\""};
    // The line above with the same indent may be a head that lacks its "{".
    Range head = line_of(*unopened);
    do {
      head = line_of(head.begin - 1);
    } while (head.begin != 0 && head.begin < head.end &&
             tokens_[head.begin].column > indent_of(*unopened));
    if (head.begin < head.end && !is_one_of(tokens_[head.end - 1].text, {"{", "}", ";"})) {
      imbalance_->from = statement(head.begin).begin;
      return;
    }
    for (const Range& block : blocks_) {
      const Index close = block.end - 1;
      if (close < *unopened && line_of(close).begin == close &&
          tokens_[close].column > indent_of(statement(block.begin).begin)) {
        imbalance_->at = imbalance_->from = close;
      }
    }
  } else if (!unclosed.empty()) {
    imbalance_ = {unclosed.back(), size(), "this \"{\" is never closed"};
    for (const Range& block : blocks_) {
      const Index first = line_of(block.begin).end;
      const uint32_t indent = indent_of(statement(block.begin).begin);
      if (block.begin < unclosed.front() || (*this)[first].column <= indent) continue;
      Index next = first;
      while (next < block.end && (tokens_[next].column > indent || tokens_[next].in_directive ||
                                  (*this)[next + 1] == ":")) {
        next = line_of(next).end;
      }
      const bool is_closed_there =
          next + 1 == block.end && tokens_[next] == "}" && tokens_[next].column == indent;
      // Of two blocks that end wrongly on the same line, the inner one is at fault.
      if (next < block.end && !is_closed_there && next <= imbalance_->from) {
        imbalance_->at = block.begin;
        imbalance_->from = next;
      }
    }
  }
}

void Outline::find_functions() {
  Index scope_end = 0;  // of the outermost namespace or class that we are in
  for (Index i = 0; i < size();) {
    const Range head = statement(i);
    i = head.end;
    if (tokens_[head.begin].in_directive) continue;
    const auto block = std::ranges::lower_bound(blocks_, i - 1, {}, &Range::begin);
    const Range body = block != blocks_.end() && block->begin == i - 1 ? *block : Range{};

    Index name = head.begin;
    while (
        name < head.end && tokens_[name] != "=" &&
        !(is_name(tokens_[name]) && !is_control_word(tokens_[name]) && (*this)[name + 1] == "(")) {
      ++name;
    }
    if (name < head.end && tokens_[name] != "=") {
      functions_.push_back({name, body, name >= scope_end});
      i = std::max(i, body.end);
    } else if (tokens_[head.begin] != "extern" && (*this)[i - 2] != "namespace") {
      scope_end = std::max(scope_end, body.end);
    }
  }
}

Outline::Index Outline::token_at(uint32_t line, uint32_t byte_column) const {
  const auto place = [](const Token& token) { return std::pair(token.line, token.column); };
  const auto next = static_cast<Index>(
      std::ranges::upper_bound(tokens_, std::pair(line, byte_column), {}, place) - tokens_.begin());
  return next > 0 && (tokens_[next - 1].line == line || next == size()) ? next - 1 : next;
}

Outline::Range Outline::statement(Index index) const {
  const auto next = std::ranges::upper_bound(statement_starts_, index);
  if (next == statement_starts_.begin()) return {};
  return {*(next - 1), next == statement_starts_.end() ? size() : *next};
}

Outline::Range Outline::line_of(Index index) const {
  const auto start_of = [&](uint32_t line) {
    return static_cast<Index>(std::ranges::lower_bound(tokens_, line, {}, &Token::line) -
                              tokens_.begin());
  };
  return {start_of((*this)[index].line), start_of((*this)[index].line + 1)};
}

std::optional<Outline::Index> Outline::find(Range range, std::string_view text) const {
  for (Index i = range.begin; i < range.end; ++i) {
    if ((*this)[i] == text) return i;
  }
  return std::nullopt;
}

int Outline::open_parentheses(Range range) const {
  int depth = 0;
  for (Index i = range.begin; i < range.end; ++i) {
    depth += static_cast<int>((*this)[i] == "(") - static_cast<int>((*this)[i] == ")");
  }
  return depth;
}

bool Outline::is_declared(Index index) const {
  if (!is_name((*this)[index]) || is_type_word((*this)[index])) return false;
  Index type = index - 1;
  while (is_one_of((*this)[type].text, {"*", "&"})) --type;
  const Token& token = (*this)[type];
  constexpr size_t kLongestDeclaration = 256;
  const Range start{statement(type).begin, type};
  if (!token || start.end - start.begin > kLongestDeclaration) return false;
  if (token == ">") return (*this)[type - 1] != "-" && find(start, "<");
  // The second of "T a, b", unless the comma parts arguments.
  if (token == ",") return open_parentheses(start) == 0;
  if (!is_name(token) || is_control_word(token)) return false;
  // "a * b" is a product if an operator comes before it.
  return type + 1 == index || !(*this)[type - 1] || (*this)[type - 1].in_directive ||
         (is_name((*this)[type - 1]) && !is_control_word((*this)[type - 1])) ||
         is_one_of((*this)[type - 1].text, {";", "{", "}", "(", ",", ":"});
}

bool Outline::lacks_semicolon(Index close) const {
  const auto block = std::ranges::find(blocks_, close + 1, &Range::end);
  if ((*this)[close] != "}" || block == blocks_.end()) return false;
  const Range head = statement(block->begin);
  const bool is_type =
      std::ranges::any_of(std::array{"struct", "class", "union", "enum"},
                          [&](const char* word) { return find(head, word).has_value(); });
  const Outline::Function* function = function_around(close);
  if (!is_type || (function != nullptr && function->body.end == close + 1)) return false;
  // One name may follow, as that of a variable or of a typedef.
  return (*this)[close + 1] != ";" && !is_one_of((*this)[close + 2].text, {";", ",", "=", "["}) &&
         (*this)[close + 1] != "__attribute__";
}

bool Outline::is_in_handler(Index index) const {
  return std::ranges::any_of(handlers_, [&](const Range& range) { return range.holds(index); });
}

const Outline::Function* Outline::function_around(Index index) const {
  const auto next = std::ranges::upper_bound(functions_, index, {}, &Function::name);
  return next != functions_.begin() && index < (next - 1)->body.end ? &*(next - 1) : nullptr;
}

Diagnostic Outline::diagnostic(uint32_t line, uint32_t byte_column, std::string message) const {
  constexpr size_t kLongestShown = 1000;
  const std::string_view text = line - 1 < lines_.size() ? lines_[line - 1] : "";
  return {.file = file_->name,
          .line = line,
          .column = column_of(text, byte_column),
          .message = std::move(message),
          .source_line = std::string(text.size() <= kLongestShown ? text : "")};
}

Diagnostic Outline::diagnostic(Index index, std::string message) const {
  return diagnostic((*this)[index].line, (*this)[index].column, std::move(message));
}

}  // namespace cccl_c::jit
