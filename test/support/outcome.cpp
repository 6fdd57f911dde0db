#include "support/outcome.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "support/process.hpp"
#include "support/text.hpp"

namespace cccl_test {
namespace {

class Redirection {
 public:
  Redirection(int from, int to) : from_(from), saved_(dup(from)) {
    flush();
    dup2(to, from);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    flush();
    dup2(saved_, from_);
    close(saved_);
  }

 private:
  static void flush() {
    std::cout.flush();
    std::fflush(nullptr);
  }

  int from_;
  int saved_;
};

}  // namespace

std::string printed_by(const std::function<void()>& action) {
  const MemoryFile file;
  {
    const Redirection out(STDOUT_FILENO, file.descriptor());
    const Redirection err(STDERR_FILENO, file.descriptor());
    action();
  }
  return file.contents();
}

Outcome::Outcome(cccl_status_t returned)
    : status(returned), error(cccl_error_take(), cccl_error_free) {}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  out << cccl_status_name(outcome.status) << ", argument \""
      << cccl_error_argument(outcome.error.get()) << "\"\n"
      << outcome.text().substr(0, 4000) << '\n';
  if (!outcome.printed.empty()) out << "and it printed: " << outcome.printed << '\n';
  return out;
}

Outcome attempt(const std::function<cccl_status_t()>& call) {
  cccl_clear_error();
  cccl_status_t status = CCCL_SUCCESS;
  std::string printed = printed_by([&] { status = call(); });
  Outcome outcome(status);
  outcome.printed = std::move(printed);
  return outcome;
}

Fails Fails::in(std::string function) const {
  Fails more = *this;
  more.function_ = std::move(function);
  return more;
}

Fails Fails::naming(std::string argument) const {
  Fails more = *this;
  more.argument_ = std::move(argument);
  return more;
}

Fails Fails::saying(const std::vector<std::string>& parts) const {
  Fails more = *this;
  more.parts_.insert(more.parts_.end(), parts.begin(), parts.end());
  return more;
}

bool Fails::match(const Outcome& outcome) const {
  const cccl_error_t* error = outcome.error.get();
  const std::string function = cccl_error_function(error);
  const std::string argument = cccl_error_argument(error);
  const std::string text = outcome.text();
  const bool explained = *cccl_error_message(error) != 0 &&
                         (*cccl_error_hint(error) != 0 || cccl_error_diagnostic_count(error) != 0);
  const bool named = argument_.empty() || argument == argument_ ||
                     argument.starts_with(argument_ + '.') || argument.starts_with(argument_ + '[');
  return outcome.status == status_ && cccl_error_status(error) == status_ &&
         outcome.printed.empty() && explained && named &&
         (function_.empty() ? function.starts_with("cccl_") : function == function_) &&
         std::ranges::all_of(parts_, [&](const std::string& part) { return contains(text, part); });
}

std::string Fails::describe() const {
  std::string text = fill_in("should be a silent $0 with a hint", {cccl_status_name(status_)});
  if (!function_.empty()) text += " from " + function_;
  if (!argument_.empty()) text += ", naming " + argument_;
  for (const std::string& part : parts_) text += ", saying \"" + part + '"';
  return text;
}

}  // namespace cccl_test
