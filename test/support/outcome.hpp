// What a call returned, left in the slot and printed, and a matcher for failures:
//
//   CHECK_THAT(attempt([&] { return ...; }),
//              Fails(CCCL_ERROR_INVALID_ARGUMENT).naming("d_in").saying({"NULL"}));
#pragma once

#include <cccl/c/error.h>

#include <catch2/matchers/catch_matchers.hpp>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace cccl_test {

// All that the process writes to stdout and stderr during the action.
std::string printed_by(const std::function<void()>& action);

struct Outcome {
  // Takes this thread's error. Unlike attempt(), this suits threads that run side by side.
  explicit Outcome(cccl_status_t returned);

  [[nodiscard]] std::string text() const { return cccl_error_text(error.get()); }

  cccl_status_t status;
  std::shared_ptr<cccl_error_t> error;
  std::string printed;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

Outcome attempt(const std::function<cccl_status_t()>& call);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Besides what it is told, asks of every failure that it is silent, that the slot has the same
// status, and that it has an entry point, a message, and a hint or diagnostics.
class Fails : public Catch::Matchers::MatcherBase<Outcome> {
 public:
  explicit Fails(cccl_status_t status) : status_(status) {}

  [[nodiscard]] Fails in(std::string function) const;
  // The argument itself or one of its fields: "op" also matches "op.name".
  [[nodiscard]] Fails naming(std::string argument) const;
  // Each is somewhere in the complete text.
  [[nodiscard]] Fails saying(const std::vector<std::string>& parts) const;

  bool match(const Outcome& outcome) const override;
  std::string describe() const override;

 private:
  cccl_status_t status_;
  std::string function_;
  std::string argument_;
  std::vector<std::string> parts_;
};

}  // namespace cccl_test
