#include "jit/diagnostics/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "jit/source/unit.hpp"
#include "jit/text.hpp"

namespace cccl_c::jit {
namespace {

using Kind = LogError::Kind;

// Past this many, the rest are only counted.
constexpr size_t kMostJudged = 1000;

bool is_undefined(const LogError& error) {
  return error.kind == Kind::undefined_name || error.kind == Kind::undefined_member;
}

// NVRTC's complaint about a call whose argument has an error of its own.
bool has_lost_operand(const LogError& error) { return contains(error.text, "<error-type>"); }

// The text of a static_assert may hold a line that looks like an error.
bool is_quotation(const Source& source, const LogError& error) {
  return std::ranges::any_of(source.pieces, [&](const SourceFile& piece) {
    return contains(piece.text, "\\n" + error.heading);
  });
}

}  // namespace

Causes::Causes(const Source& source, std::vector<LogError> errors) : source_(source) {
  total_ = errors.size();
  errors.resize(std::min(total_, kMostJudged));
  total_ -=
      std::erase_if(errors, [&](const LogError& error) { return is_quotation(source, error); });
  for (const auto* files : {&source.headers, &source.pieces}) {
    for (const SourceFile& file : *files) outlines_.emplace_back(file);
  }

  std::vector<Located> in_source;
  std::set<uint32_t> failed_calls;
  std::vector<LogError> elsewhere;
  for (LogError& error : errors) {
    // An error inside a library, or in our own code, is shown where the caller's text led to it.
    error.chain.insert(error.chain.begin(), error.place);
    const auto call = std::ranges::find(error.chain, kCallsFile, &Place::file);
    const uint32_t call_line = call != error.chain.end() ? call->line : 0;
    std::erase_if(error.chain, [&](const Place& place) { return !outline_of(place.file); });
    if (error.chain.empty()) {
      if (call_line != 0) {
        failed_calls.insert(call_line);
      } else {
        elsewhere.push_back(std::move(error));
      }
      continue;
    }
    if (error.place != error.chain.front()) error.kind = Kind::other;
    error.place = error.chain.front();
    error.chain.erase(error.chain.begin());
    const Outline* outline = outline_of(error.place.file);
    const Index at = outline->token_at(error.place.line, error.place.column);
    // NVRTC's words for an unknown name that starts a declaration.
    if (error.text.starts_with("this declaration has no storage class") &&
        (*outline)[at].kind == Token::Kind::name && (*outline)[at + 1].kind == Token::Kind::name) {
      error.kind = Kind::undefined_name;
      error.name = (*outline)[at].text;
    }
    in_source.push_back({outline, at, std::move(error)});
  }

  // Braces under #if may look unbalanced, so it also takes a compiler that lost its way.
  const bool lost = !elsewhere.empty() || !failed_calls.empty();
  for (const Outline& outline : outlines_) {
    const auto& imbalance = outline.imbalance();
    if (!imbalance || unbalanced_ != nullptr) continue;
    if (lost || outline[imbalance->at].kind == Token::Kind::unfinished ||
        std::ranges::any_of(in_source, [&](const Located& located) {
          return located.error.kind == Kind::syntax &&
                 std::tie(located.outline, located.at) >=
                     std::tuple(&outline, std::min(imbalance->at, imbalance->from));
        })) {
      unbalanced_ = &outline;
      kept_.push_back({outline.diagnostic(imbalance->at, imbalance->message)});
      const Token& token = outline[imbalance->at];
      if (token.kind == Token::Kind::unfinished) garbled_lines_.emplace(&outline, token.line);
    }
  }

  // Within a statement, an undefined name is the best account of whatever else is said about it.
  std::ranges::stable_sort(in_source, {}, [](const Located& located) {
    return std::tuple(located.outline, located.outline->statement(located.at).begin,
                      !is_undefined(located.error), has_lost_operand(located.error), located.at);
  });
  for (const Located& located : in_source) judge(located);

  const std::vector<const Function*> functions = source.recipe.spec.functions();
  std::set<std::string_view> names;
  for (const uint32_t line : failed_calls) {
    if (line - 1 < functions.size() && names.insert(functions[line - 1]->name).second) {
      judge_call(*functions[line - 1]);
    }
  }
  // These are the end of the unit, or a library upset by the caller's mistake, if there is one.
  for (const LogError& error : elsewhere) {
    if (kept_.empty() || error.kind == Kind::missing_include) keep_elsewhere(error);
  }

  std::ranges::stable_sort(kept_, {}, [&](const Cause& cause) {
    const Outline* outline = outline_of(cause.error.file);
    return std::tuple(outline == nullptr, outline, cause.error.line, cause.error.column);
  });
}

const Outline* Causes::outline_of(std::string_view file) const {
  const SourceFile* found = source_.file(file);
  const auto outline =
      std::ranges::find(outlines_, found, [](const Outline& each) { return &each.file(); });
  return outline != outlines_.end() ? &*outline : nullptr;
}

bool Causes::follows_imbalance(const Outline& outline, Index at) const {
  if (unbalanced_ == nullptr) return false;
  const Index from = unbalanced_->imbalance()->from;
  // A compiler that reaches the end of the file complains at the last token.
  return &outline > unbalanced_ ||
         (&outline == unbalanced_ && at >= std::min(from, outline.size() - 1));
}

bool Causes::has_error_in(const Outline& outline, Outline::Range range) const {
  return std::ranges::any_of(judged_, [&](const Located& other) {
    return other.outline == &outline && range.holds(other.at);
  });
}

void Causes::judge(const Located& located) {
  if (!explain_stray_text(located) && !explain_open_struct(located) &&
      !follows_from_another(located)) {
    kept_.push_back(describe(located));
  }
  judged_.push_back(located);
  spread(located);
}

// Characters that are not C++, and unclosed quotes, garble the rest of their line.
bool Causes::explain_stray_text(const Located& located) {
  const Outline& outline = *located.outline;
  const Outline::Range line = outline.line_of(located.at);
  for (Index i = outline.statement(line.begin).begin; i < line.end; ++i) {
    const Token& token = outline[i];
    const bool is_open_quote = token.kind == Token::Kind::unfinished &&
                               !token.text.starts_with("/*") && !token.in_directive;
    // Letters outside ASCII may be parts of names; punctuation and symbols may not.
    const bool is_stray =
        token.kind == Token::Kind::foreign &&
        (token.text < "\u00C0" || token.text == "\u00D7" ||
         (token.text >= "\u2000" && token.text < "\u3040") || token.text >= "\uFF00");
    if (!is_open_quote && !is_stray) continue;
    if (!garbled_lines_.emplace(&outline, token.line).second) return true;

    const bool is_quote = token.text >= "\u2018" && token.text <= "\u201F";
    kept_.push_back(
        {outline.diagnostic(i, is_open_quote ? "this quote is never closed"
                               : is_quote    ? fmt::format("{} is a typographic (smart) quote; "
                                                              "type a plain one",
                                                           token.text)
                                             : fmt::format("{} is not ASCII, and not C++; "
                                                              "type the plain character",
                                                           token.text))});
    return true;
  }
  return false;
}

// Compilers blame the declaration after it, which may be in the next piece.
bool Causes::explain_open_struct(const Located& located) {
  const Outline* outline = located.outline;
  Index close =
      (*outline)[located.at] == "}" ? located.at : outline->statement(located.at).begin - 1;
  if (close + 1 == 0 && outline != outlines_.data()) close = (--outline)->size() - 1;
  if (is_undefined(located.error) || !outline->lacks_semicolon(close)) return false;
  const Token& token = (*outline)[close];
  if (open_structs_.insert(&token).second) {
    kept_.push_back({outline->diagnostic(token.line, token.column + 1,
                                         "expected a \";\" after the definition of a type")});
  }
  return true;
}

bool Causes::follows_from_another(const Located& located) const {
  const Outline& outline = *located.outline;
  const LogError& error = located.error;
  const Outline::Range statement = outline.statement(located.at);
  if (outline.is_in_handler(located.at)) return true;

  if (is_undefined(error)) {
    if (undefined_.contains(error.name) || doubtful_.contains(error.name)) return true;
    if (error.kind == Kind::undefined_member && broken_.contains(outline[located.at - 2].text))
      return true;
    if (outline[located.at - 1] == ":" && undefined_.contains(outline[located.at - 3].text))
      return true;
    if (outline[located.at - 3] == ">" && has_error_in(outline, statement)) return true;
    if (!follows_imbalance(outline, located.at)) return false;
    // Past a lost brace, only a name that nothing declares is sure to be a mistake.
    return std::ranges::any_of(outlines_, [&](const Outline& any) {
      for (Index i = 0; i < any.size(); ++i) {
        if (any[i] == error.name && any.is_declared(i)) return true;
        if (any[i].kind == Token::Kind::unfinished && contains(any[i].text, error.name))
          return true;
      }
      return false;
    });
  }
  if (follows_imbalance(outline, located.at)) return true;
  if (unbalanced_ != nullptr && error.text.ends_with("at end of input")) return true;

  const Outline::Function* function = outline.function_around(located.at);
  const auto earlier = [&](auto&& matches) {
    return std::ranges::any_of(
        judged_, [&](const Located& other) { return other.outline == &outline && matches(other); });
  };
  if (error.kind == Kind::missing_return) {
    // The compiler may have skipped the return while it looked for a place to go on.
    return earlier([&](const Located& other) {
      if (other.error.kind == Kind::missing_return) return other.at == located.at;
      const Outline::Range around = outline.statement(other.at);
      if (function != nullptr && around.holds(function->name)) return true;
      return function != nullptr && function->body.holds(other.at) &&
             (outline.find(around, "return") || outline.find(around, "throw") ||
              (other.error.kind == Kind::syntax && outline.find({other.at, located.at}, "return")));
    });
  }
  if (has_error_in(outline, statement)) return true;
  for (Index i = statement.begin; i < statement.end; ++i) {
    if (broken_.contains(outline[i].text) || undefined_.contains(outline[i].text)) return true;
  }
  // After a misread statement, the next on the line or the one just after it is often misread too.
  return error.kind == Kind::syntax && earlier([&](const Located& other) {
           const Outline::Range failed = outline.statement(other.at);
           // An unmatched parenthesis makes the compiler skip braces too.
           const Outline::Range line = outline.line_of(other.at);
           if (outline.open_parentheses(line) != 0 && outline[line.end - 1] == "{" &&
               function == outline.function_around(other.at))
             return true;
           const bool opens_block = outline[failed.end - 1] == "{";
           const bool in_parentheses = outline[failed.begin] == "for";
           return (other.error.kind == Kind::syntax || opens_block || in_parentheses) &&
                  (outline[other.at].line == outline[located.at].line ||
                   (opens_block && !is_undefined(other.error) && failed.end == statement.begin));
         });
}

void Causes::spread(const Located& located) {
  const Outline& outline = *located.outline;
  const LogError& error = judged_.back().error;
  const Outline::Range statement = outline.statement(located.at);
  const std::optional<Index> name =
      is_undefined(error) ? outline.find(statement, error.name) : std::nullopt;
  if (is_undefined(error)) {
    const auto known = source_.names.find(error.name);
    if (known != source_.names.end() && undefined_.insert(*known).second) lose_variables_of(*known);
  }
  const bool type_is_lost =
      outline.find(statement, "auto") || (name && !outline.find({statement.begin, *name}, "="));
  for (Index i = statement.begin; i < statement.end; ++i) {
    if (!outline.is_declared(i)) continue;
    if (error.kind == Kind::syntax) doubtful_.insert(outline[i].text);
    // Of two names in a row, the first is a type.
    if (outline.is_declared(i + 1)) continue;
    doubtful_.insert(outline[i].text);
    if (type_is_lost) broken_.insert(outline[i].text);
  }
  // The head of a loop is three statements to us.
  if (const Outline::Range line = outline.line_of(located.at); outline[line.begin] == "for") {
    for (Index i = line.begin; i < located.at; ++i) {
      if (outline.is_declared(i)) doubtful_.insert(outline[i].text);
    }
  }
}

// Compilers name an undefined type once, and then take its variables for undefined too.
void Causes::lose_variables_of(std::string_view type) {
  for (const Outline& outline : outlines_) {
    bool in_declaration = false;
    for (Index i = 0; i < outline.size(); ++i) {
      if (in_declaration && outline.is_declared(i)) {
        doubtful_.insert(outline[i].text);
        broken_.insert(outline[i].text);
      }
      if (outline[i] == type) {
        Index next = i + 1;
        while (is_one_of(outline[next].text, {"*", "&", "const"})) ++next;
        in_declaration = outline.is_declared(next);
      }
      if (outline[i] == ";" || (outline[i] == "{" && outline[i - 1] == ")")) in_declaration = false;
    }
  }
}

void Causes::keep_elsewhere(const LogError& error) {
  const bool is_ours = error.place.file.starts_with('<');
  Cause cause{{.file = is_ours ? "" : error.place.file,
               .line = is_ours ? 0 : error.place.line,
               .message = error.text}};
  if (error.kind == Kind::missing_include) {
    // On the host, a header of ours may stand between the caller's line and the missing file.
    for (const Outline& outline : outlines_) {
      for (Index i = 0; i < outline.size(); ++i) {
        if (outline[i] != "include" || !outline[i].in_directive) continue;
        Diagnostic there = outline.diagnostic(i + 1, "");
        if (contains(there.source_line, error.name)) cause.error = std::move(there);
      }
    }
    cause = missing_include(source_, error, cause.error);
  } else if (is_in_toolkit(source_, error.place.file)) {
    cause.hint =
        "correct the source; if it is right, the toolkit's headers do not suit the compiler, and "
        "cccl_environment_report shows where each comes from";
  }
  kept_.push_back(std::move(cause));
}

}  // namespace cccl_c::jit
