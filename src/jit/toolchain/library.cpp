#include "jit/toolchain/library.hpp"

#include <fmt/format.h>

#include "jit/toolchain/perform.hpp"

namespace cccl_c::jit {

Library::Library(const Tool& tool, const Found& found, Explain explain)
    : tool_(&tool), explain_(explain), path_(found.path) {
  if (path_.empty()) throw not_found(tool, found);
  const Reply reply =
      call({&tool == &kNvrtc ? Job::Kind::nvrtc_version : Job::Kind::linker_version});
  version_ = {reply.numbers.at(0), reply.numbers.at(1)};
  if (version_ < Version{12, 4} || version_.major > 13) {
    throw unusable(tool, path_,
                   fmt::format("it is version {}, and 12.4 to 13.x is needed", version_.text()));
  }
}

Reply Library::call(Job job) const {
  job.tool = path_;
  const auto suggest_update = [&](Error& error) {
    const bool has_crashed =
        error.status() == CCCL_ERROR_COMPILATION || error.status() == CCCL_ERROR_LINK;
    if (!has_crashed || version_ >= Version{12, 8}) return;
    error.edit([&](ErrorDetails& details) {
      details.hint +=
          fmt::format("; or install {} 12.8 or later, which has fewer such faults", tool_->title);
    });
  };
  Reply reply = with_context([&] { return perform(*tool_, std::move(job)); }, suggest_update);
  if (reply.end != Reply::End::finished) throw explain_(reply, path_);
  return reply;
}

}  // namespace cccl_c::jit
