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
  Reply reply = perform(*tool_, std::move(job));
  if (reply.end != Reply::End::finished) throw explain_(reply, path_);
  return reply;
}

}  // namespace cccl_c::jit
