#include "error/object.hpp"

#include <algorithm>
#include <cstring>
#include <forward_list>

#include "error/format.hpp"
#include "error/spare.hpp"
#include "error/status.hpp"
#include "error/text.hpp"
#include "error/thread.hpp"

namespace cccl_c {
namespace {

const SharedError& shared(const cccl_error_t& error) {
  return static_cast<const SharedError&>(error);
}

// Owns everything that its base points to.
class HeapError : public SharedError {
 public:
  HeapError(cccl_status_t failure, const ErrorDetails& details, std::string_view entry_point,
            ErrorObject caused_by)
      : cause_(std::move(caused_by)) {
    status = failure;
    function = keep(entry_point);
    argument = keep(details.argument);
    message = keep(details.message);
    hint = keep(details.hint);
    log = keep(details.log);
    suppressed = details.suppressed;
    if (const auto& n = details.native) {
      native_ = {n->domain, n->code, keep(n->name), keep(n->explanation), n->context_lost};
      native = &native_;
    }
    if (const auto& at = details.location) {
      location_ = {keep(at->file),  at->line,    at->block, at->thread, at->index,
                   keep(at->array), at->segment, at->begin, at->end};
      location = &location_;
    }
    for (const ShownValue& value : details.values) {
      values_.push_back({keep(value.text), keep(value.hex), value.size});
    }
    values = values_;
    for (const Diagnostic& d : details.diagnostics) {
      diagnostics_.push_back(
          {d.severity, keep(d.file), d.line, d.column, keep(d.message), keep(d.source_line)});
    }
    diagnostics = diagnostics_;
    cause = cause_.get();
    finish();
  }

  // Borrows the other fields from the error that had no context, so that the steps between go.
  HeapError(const cccl_error_t& error, std::string line)
      : context_(error.context.begin(), error.context.end()),
        original_(share(error.context.empty()
                            ? &error
                            : static_cast<const HeapError&>(error).original_.get())) {
    static_cast<cccl_error_t&>(*this) = error;
    context_.push_back(std::move(line));
    context = context_;
    finish();
  }

 private:
  const char* keep(std::string_view bytes) {
    return bytes.empty() ? "" : strings_.emplace_front(clean_text(bytes, kMaxTextBytes)).c_str();
  }

  void finish() {
    on_heap = true;
    text = strings_.emplace_front(format_text(*this)).c_str();
    json = strings_.emplace_front(format_json(*this)).c_str();
  }

  std::forward_list<std::string> strings_;
  cccl_native_error_t native_{};
  cccl_location_t location_{};
  std::vector<cccl_shown_value_t> values_;
  std::vector<cccl_diagnostic_t> diagnostics_;
  std::vector<std::string> context_;
  ErrorObject original_;
  ErrorObject cause_;
};

// Keeps the innermost causes, which say what went wrong and need no new text, behind a mark.
ErrorObject within_limits(ErrorObject chain) {
  size_t length = 0;
  for (const cccl_error_t* at = chain.get(); at != nullptr; at = at->cause) ++length;
  const auto fits = [&](const cccl_error_t* rest, size_t room) {
    return length <= 1 || (length <= room && std::strlen(rest->json) <= kMaxCauseBytes);
  };
  if (fits(chain.get(), kMaxCauses)) return chain;

  const cccl_error_t* kept = chain.get();
  size_t cut = 0;
  for (; shared(*kept).causes_cut != 0 || !fits(kept, kMaxCauses - 1); --length) {
    cut += std::max<size_t>(shared(*kept).causes_cut, 1);
    kept = kept->cause;
  }
  const ErrorDetails details{.message =
                                 fmt::format("[... {} cause{} cut]", cut, cut == 1 ? "" : "s")};
  auto* mark = new HeapError(chain->status, details, "", share(kept));
  mark->causes_cut = cut;
  return share(mark);
}

}  // namespace

void ErrorDeleter::operator()(cccl_error_t* error) const noexcept {
  if (--shared(*error).owners == 0 && shared(*error).on_heap) delete static_cast<HeapError*>(error);
}

ErrorObject share(const cccl_error_t* error) noexcept {
  if (error != nullptr) ++shared(*error).owners;
  return ErrorObject(const_cast<cccl_error_t*>(error));
}

ErrorObject render(const Error& error, std::string_view function, ErrorObject cause) noexcept {
  try {
    if (const ErrorDetails* details = error.details()) {
      if (!cause && details->cause) cause = render(*details->cause, "");
      cause = within_limits(std::move(cause));
      return share(new HeapError(error.status(), *details, function, std::move(cause)));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a spare stands in
  }
  return spare_error(error.status());
}

ErrorObject make_error(cccl_status_t status, const char* function, const char* argument,
                       const char* message, const char* hint, ErrorObject cause) noexcept {
  if (!can_throw()) return spare_error(status);
  const auto text = [](const char* given) { return given != nullptr ? given : ""; };
  return render(Error(status, "{}", message != nullptr ? message : status_description(status))
                    .argument(text(argument))
                    .hint("{}", text(hint)),
                text(function), std::move(cause));
}

ErrorObject append_context(const cccl_error_t& error, std::string_view line) noexcept {
  if (error.context.size() > kMaxContextLines || !can_throw()) return nullptr;
  if (error.context.size() == kMaxContextLines) line = "[... more context cut]";
  try {
    return share(new HeapError(error, clean_text(line, kMaxContextLineBytes)));
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace cccl_c
