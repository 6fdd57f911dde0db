// Keeps the errors that are mistakes of their own, and hides those that only follow from one.
#pragma once

#include "jit/diagnostics/log.hpp"
#include "jit/diagnostics/outline.hpp"

namespace cccl_c::jit {

struct Cause {
  Diagnostic error;
  std::vector<Diagnostic> notes;
  std::string hint;
};

bool is_in_toolkit(const Source& source, std::string_view file);

// `where` is completed with the folders that were searched.
Cause missing_include(const Source& source, const LogError& error, Diagnostic where);

// The caller's files in the order in which they are read, and what is known to be wrong in them.
class Causes {
 public:
  Causes(const Source& source, std::vector<LogError> errors);

  // In source order.
  [[nodiscard]] const std::vector<Cause>& kept() const { return kept_; }
  [[nodiscard]] size_t hidden() const { return total_ - std::min(total_, kept_.size()); }

 private:
  using Index = Outline::Index;

  // An error, at a token of the caller's.
  struct Located {
    const Outline* outline;
    Index at;
    LogError error;
  };

  [[nodiscard]] const Outline* outline_of(std::string_view file) const;
  [[nodiscard]] bool follows_imbalance(const Outline& outline, Index at) const;
  [[nodiscard]] bool has_error_in(const Outline& outline, Outline::Range range) const;
  [[nodiscard]] bool follows_from_another(const Located& located) const;
  void judge(const Located& located);
  bool explain_stray_text(const Located& located);
  bool explain_open_struct(const Located& located);
  void spread(const Located& located);
  void lose_variables_of(std::string_view type);
  [[nodiscard]] Cause describe(const Located& located) const;
  [[nodiscard]] std::string suggestion_for(const Located& located) const;
  [[nodiscard]] std::vector<Diagnostic> callers_of(const Located& located) const;
  void judge_call(const Function& function);
  void keep_elsewhere(const LogError& error);

  const Source& source_;
  size_t total_;
  std::vector<Outline> outlines_;
  const Outline* unbalanced_ = nullptr;
  std::vector<Located> judged_;
  std::set<std::pair<const Outline*, uint32_t>> garbled_lines_;
  std::set<const Token*> open_structs_;
  std::set<std::string_view> undefined_;
  std::set<std::string_view> doubtful_;  // declared where there is an error
  std::set<std::string_view> broken_;    // declared with a type that the compiler did not get
  std::vector<Cause> kept_;
};

}  // namespace cccl_c::jit
