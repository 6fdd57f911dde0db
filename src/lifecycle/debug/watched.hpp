// The build that watches each call of the caller's code, with one call's arguments in its form.
#pragma once

#include "lifecycle/debug/target.hpp"

namespace cccl_c::debug {

class Watched {
 public:
  // Compiles the build if this is the program's first run in debug mode.
  Watched(const Target& target, const Program& original, const Call& call);

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const Spec& spec() const { return build_.program->spec(); }
  [[nodiscard]] const Call& call() const { return call_; }
  [[nodiscard]] const DebugFacts& facts() const { return build_.facts; }
  // The cccl_skipped_check_t bits of what the run will not check.
  [[nodiscard]] uint32_t skipped() const { return skipped_; }
  // Whether inspections read a copy of the input from before the run.
  [[nodiscard]] bool has_kept_input() const { return input_.has_value(); }

  [[nodiscard]] std::optional<RunFailure> run() const;
  // After a run that succeeded: whether the differences that it left open prove a fold wrong.
  [[nodiscard]] std::optional<RunFailure> judge_postponed() const;
  [[nodiscard]] std::optional<RunFailure> inspect(cccl_rt::Inspection kind,
                                                  const cccl_rt::InspectionArgs& args) const;

  [[nodiscard]] Error explain(const RunFailure& failure) const;

 private:
  void prepare_doubts();
  void wrap_operator(Slot slot, const cccl_rt::FunctionFacts& facts);
  [[nodiscard]] bool elements_hold_pointer() const;
  void keep_input();
  void set_option(bool cccl_rt::DebugOptions::*option, bool value) const;

  const Target& target_;
  const Program& original_;
  const DebugBuild& build_;
  Call call_;
  std::optional<Memory> doubts_;     // of a fold
  std::optional<Memory> postponed_;  // their operands
  std::optional<Memory> input_;
  uint32_t skipped_ = 0;
};

}  // namespace cccl_c::debug
