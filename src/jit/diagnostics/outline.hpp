// The shape of one of the caller's files, as far as tokens show it even when it does not parse.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "error/error.hpp"
#include "jit/source/lexer.hpp"
#include "jit/source/source.hpp"

namespace cccl_c::jit {

class Outline {
 public:
  using Index = size_t;  // of a token

  // Tokens from one of ; { } to the next, or one directive.
  struct Range {
    Index begin = 0;
    Index end = 0;
    [[nodiscard]] bool holds(Index index) const { return index >= begin && index < end; }
  };

  struct Function {
    Index name = 0;
    Range body;  // empty for a declaration
    bool is_global = false;
  };

  // A bracket or comment that is never closed, or never opened. From `from` on, the compiler and
  // the author no longer agree on the structure.
  struct Imbalance {
    Index at = 0;
    Index from = 0;
    const char* message = "";
  };

  explicit Outline(const SourceFile& file);

  [[nodiscard]] const SourceFile& file() const { return *file_; }
  // An end token for any index past either end.
  [[nodiscard]] const Token& operator[](Index index) const;
  [[nodiscard]] size_t size() const { return tokens_.size(); }

  // The token at that place, else the last before it on the line, else the next one.
  [[nodiscard]] Index token_at(uint32_t line, uint32_t byte_column) const;
  [[nodiscard]] Range statement(Index index) const;
  [[nodiscard]] Range line_of(Index index) const;
  [[nodiscard]] std::optional<Index> find(Range range, std::string_view text) const;
  [[nodiscard]] int open_parentheses(Range range) const;
  // Whether this name stands where a declaration would put it.
  [[nodiscard]] bool is_declared(Index index) const;
  // Whether this is the "}" of a struct or an enum that a new declaration follows with no ";".
  [[nodiscard]] bool lacks_semicolon(Index close) const;
  // From `catch` to the end of its handler.
  [[nodiscard]] bool is_in_handler(Index index) const;

  [[nodiscard]] std::span<const Function> functions() const { return functions_; }
  [[nodiscard]] const Function* function_around(Index index) const;
  [[nodiscard]] const std::optional<Imbalance>& imbalance() const { return imbalance_; }

  // With the source line, and the column in characters.
  [[nodiscard]] Diagnostic diagnostic(uint32_t line, uint32_t byte_column,
                                      std::string message) const;
  [[nodiscard]] Diagnostic diagnostic(Index index, std::string message) const;

 private:
  void match_braces();
  void find_functions();
  void find_imbalance(std::span<const Index> unclosed, std::optional<Index> unopened);
  [[nodiscard]] uint32_t indent_of(Index index) const;

  const SourceFile* file_;
  std::vector<std::string_view> lines_;
  std::vector<Token> tokens_;
  std::vector<Index> statement_starts_;
  std::vector<Range> blocks_;  // from each { to after its }, in order
  std::vector<Range> handlers_;
  std::vector<Function> functions_;
  std::optional<Imbalance> imbalance_;
};

}  // namespace cccl_c::jit
