#include "jit/source/rewrite.hpp"

#include <algorithm>
#include <map>

#include "jit/source/dialect.hpp"
#include "jit/source/lexer.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

using Tokens = std::span<const Token>;

// Bounds the work for each "?".
constexpr size_t kLongestOperand = 1024;

bool touches(const Token& left, const Token& right) {
  return left.text.end() == right.text.begin();
}

// With "::" as one token, and an end token after each directive.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens(1);
  for (Lexer lexer(text); const Token token = lexer.next();) {
    Token& last = tokens.back();
    if (token == ":" && last == ":" && touches(last, token)) {
      last.text = {last.text.begin(), token.text.end()};
      continue;
    }
    if (token.starts_directive || token.in_directive != last.in_directive) tokens.emplace_back();
    tokens.push_back(token);
  }
  tokens.emplace_back();
  return tokens;
}

// The assignment-expression that `rest` starts with. Template arguments are told by their look.
Tokens operand_at(Tokens rest) {
  int brackets = 0;
  int angles = 0;
  int conditionals = 0;
  for (size_t i = 0; i < std::min(rest.size(), kLongestOperand); ++i) {
    const Token& token = rest[i];
    if (is_one_of(token.text, {"(", "[", "{"})) ++brackets;
    if (is_one_of(token.text, {")", "]", "}"})) --brackets;
    if (!token || brackets < 0) return rest.first(i);
    if (brackets > 0) continue;
    if (token == "<" && i != 0 && touches(rest[i - 1], token)) ++angles;
    if (token == ">" && angles != 0) --angles;
    if (token == "?") ++conditionals;
    if (token == ";" || (token == "," && angles == 0) || (token == ":" && conditionals-- == 0)) {
      return rest.first(i);
    }
  }
  return {};
}

class Rewriter {
 public:
  // Learns the macros that stand for a throw.
  void read_macros(std::string_view text) {
    const std::vector<Token> all = tokens_of(text);
    for (size_t i = 0; i + 3 < all.size(); ++i) {
      if (!all[i].starts_directive || all[i + 1] != "define") continue;
      Tokens body = Tokens(all).subspan(i + 3);
      if (body[0] == "(" && touches(all[i + 2], body[0])) {
        with_parameters_.emplace(all[i + 2].text);
        while (body[0] && body[0] != ")") body = body.subspan(1);
        body = body.subspan(body[0] ? 1 : 0);
      }
      if (is_throw(operand_at(body))) keywords_.emplace(all[i + 2].text);
    }
  }

  // Learns whether a throw is passed to a macro, where any parameter may then stand for one.
  void read_arguments(std::string_view text) {
    const std::vector<Token> all = tokens_of(text);
    for (size_t i = 0; i + 1 < all.size(); ++i) {
      if (all[i + 1] != "(" || !with_parameters_.contains(all[i].text)) continue;
      for (size_t at = i + 1; at == i + 1 || all[at] == ",";) {
        const Tokens argument = operand_at(Tokens(all).subspan(at + 1));
        passes_throws_ = passes_throws_ || is_throw(argument);
        at += argument.size() + 1;
      }
    }
  }

  // Puts `__cccl_as<T>{} =` before each throw that must have the type T.
  [[nodiscard]] std::string rewrite(std::string_view text) const {
    const std::vector<Token> all = tokens_of(text);
    std::map<const char*, std::string> insertions;
    Source::Names parameters;  // of the macro that is being defined
    for (size_t i = 0; i + 1 < all.size(); ++i) {
      const Tokens rest = Tokens(all).subspan(i + 1);
      if (!all[i]) parameters.clear();
      if (all[i].starts_directive && passes_throws_) parameters = parameters_of(rest);
      const bool is_whole = all[i] == "return" || (all[i] == "(" && all[i - 1] == "decltype");
      if (is_whole && is_throw(operand_at(rest)))
        insertions[rest[0].text.data()] += "__cccl_as<void>{} = ";
      if (all[i] != "?") continue;
      const auto [yes, no] = arms_of(rest);
      if (yes.empty() || no.empty()) continue;
      for (const auto& [arm, other] : {std::pair(yes, no), std::pair(no, yes)}) {
        if (is_throw(other)) continue;
        const Tokens bare = without_parentheses(arm);
        // An arm that ends a macro may go on after it, and must not be put in parentheses.
        const bool is_complete = bare.size() != arm.size() || (&arm.back())[1];
        if (is_throw(arm)) {
          insertions[arm[0].text.data()] += type_of(other) + " = ";
        } else if (is_complete && bare.size() == 1 && parameters.contains(bare[0].text)) {
          insertions[bare[0].text.data()].append("(").append(type_of(other)).append(", (");
          insertions[bare[0].text.end()] += "))";
        }
      }
    }
    std::string result;
    const char* copied = text.data();
    for (const auto& [place, insertion] : insertions) {
      result.append(std::exchange(copied, place), place).append(insertion);
    }
    return result.append(copied, text.end());
  }

 private:
  // `rest` follows the "#" of a directive.
  static Source::Names parameters_of(Tokens rest) {
    Source::Names names;
    if (rest.size() < 3 || rest[0] != "define" || rest[2] != "(" || !touches(rest[1], rest[2]))
      return names;
    for (size_t i = 3; rest[i] && rest[i] != ")"; ++i) {
      names.emplace(rest[i] == "." ? "__VA_ARGS__" : rest[i].text);
    }
    return names;
  }

  [[nodiscard]] std::string type_of(Tokens operand) const {
    return "__cccl_as<decltype((" + spell(value_of(operand)) + "))>{}";
  }

  // `rest` follows a "?".
  static std::pair<Tokens, Tokens> arms_of(Tokens rest) {
    const Tokens yes = operand_at(rest);
    if (rest[yes.size()] != ":") return {};
    return {yes, operand_at(rest.subspan(yes.size() + 1))};
  }

  // The inside of parentheses that hold the whole operand, and no comma operator.
  static Tokens without_parentheses(Tokens operand) {
    while (operand.size() > 2 && operand[0] == "(" &&
           operand_at(operand.subspan(1)).size() == operand.size() - 2) {
      operand = operand.subspan(1, operand.size() - 2);
    }
    return operand;
  }

  [[nodiscard]] bool is_throw(Tokens operand) const {
    return !operand.empty() && keywords_.contains(without_parentheses(operand)[0].text);
  }

  // A conditional with one arm that throws has the type of the other arm.
  [[nodiscard]] Tokens value_of(Tokens operand) const {
    operand = without_parentheses(operand);
    int brackets = 0;
    for (size_t i = 0; i < operand.size(); ++i) {
      if (is_one_of(operand[i].text, {"(", "[", "{"})) ++brackets;
      if (is_one_of(operand[i].text, {")", "]", "}"})) --brackets;
      if (brackets != 0 || operand[i] != "?") continue;
      // The token after an operand always exists, and ends its last arm.
      const auto [yes, no] = arms_of({&operand[i] + 1, operand.size() - i});
      if (yes.empty() || no.empty() || is_throw(yes) == is_throw(no)) break;
      operand = without_parentheses(is_throw(yes) ? no : yes);
      i = ~size_t{0};
    }
    return operand;
  }

  // On one line, without comments.
  static std::string spell(Tokens tokens) {
    std::string text;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (i != 0 && !touches(tokens[i - 1], tokens[i])) text += ' ';
      text += tokens[i].text;
    }
    return text;
  }

  Source::Names keywords_{"throw"};
  Source::Names with_parameters_;
  bool passes_throws_ = false;
};

}  // namespace

bool rewrite_throws(Source& source) {
  if (!source.mentions_any({"throw"})) return false;
  Rewriter rewriter;
  for (const auto read : {&Rewriter::read_macros, &Rewriter::read_arguments}) {
    (rewriter.*read)(source.flags.directives);
    for (const auto* files : {&source.headers, &source.pieces}) {
      for (const SourceFile& file : *files) (rewriter.*read)(file.text);
    }
  }
  // The host's compilers get real throws, which have the right type already.
  const auto rewrite = [&](const std::string& text) {
    return source.recipe.on_host() ? text : rewriter.rewrite(text);
  };

  bool changed = false;
  for (SourceFile& piece : source.pieces) {
    piece.rewritten = rewrite(piece.text);
    changed = changed || piece.rewritten != piece.text;
  }
  for (auto& [path, text] : source.includes.own) {
    std::string lowered = lower(source, rewrite(text));
    if (lowered == text) continue;
    changed = true;
    text = std::move(lowered);
    // The compiler reads a copy, which could not find its neighbours otherwise.
    if (source.includes.marked.insert(path).second) source.path.own.emplace_back(folder_of(path));
  }
  return changed;
}

}  // namespace cccl_c::jit
