#include "builds/cache.hpp"

#include <cstdlib>
#include <utility>

#include "support/outcome.hpp"
#include "support/text.hpp"

namespace cccl_test {
namespace {

void set_variable(const char* name, const char* value) {
  value != nullptr ? setenv(name, value, 1) : unsetenv(name);
}

}  // namespace

Setting::Setting(const char* name, const char* value) : name_(name) {
  if (const char* old = std::getenv(name)) before_ = old;
  set_variable(name, value);
}

Setting::~Setting() { set_variable(name_, before_ ? before_->c_str() : nullptr); }

FreshCache::FreshCache() {
  cccl_cache_clear_memory();
  events();
}

std::string FreshCache::events() {
  static constexpr std::array kNames{"memory", "disk", "miss", "write", "error", "eviction"};
  std::string text;
  for (size_t i = 0; i < seen_.size(); ++i) {
    uint64_t now = 0;
    must(cccl_cache_get_counter(static_cast<cccl_cache_counter_t>(i), &now));
    const uint64_t rise = now - std::exchange(seen_[i], now);
    if (rise == 0) continue;
    text += fill_in(rise == 1 ? "$0$1" : "$0$1*$2", {text.empty() ? "" : " ", kNames.at(i), rise});
  }
  return text;
}

std::vector<std::filesystem::path> FreshCache::files() const {
  const std::filesystem::directory_iterator listing(folder.path());
  return {begin(listing), end(listing)};
}

std::string payload_of(const Call& call) {
  Build build(call.algorithm);
  must(try_compile(&build.result, call));
  return {static_cast<const char*>(build.result.reduce.payload), build.result.reduce.payload_size};
}

Job::Job(int cc_major, int answer) : answer_(answer) {
  sample.call.cc_major = cc_major;
  sample.call.op = sample_op(Algorithm::reduce, fill_in("*result = $0; return;", {answer}));
}

void Job::build() const {
  bool is_own = false;
  if (sample.call.cc_major == CCCL_CC_HOST) {
    sample.clear_output();
    Build(sample.call).run(sample.call);
    is_own = sample.out.read_as<int32_t>()[0] == answer_;
  } else {
    // An instruction holds the answer as it is.
    is_own = contains(payload_of(sample.call), {reinterpret_cast<const char*>(&answer_), 4});
  }
  if (!is_own) throw std::runtime_error("the build holds other code");
}

}  // namespace cccl_test
