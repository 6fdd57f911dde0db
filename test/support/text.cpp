#include "support/text.hpp"

#include <mutex>
#include <set>

namespace cccl_test {

std::string fill_in(std::string_view pattern, std::initializer_list<Shown> values) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const bool marked = pattern[i] == '$' && i + 1 < pattern.size();
    const size_t index = marked ? static_cast<size_t>(pattern[i + 1] - '0') : values.size();
    if (index < values.size()) {
      text += values.begin()[index].text;
      ++i;
    } else {
      text += pattern[i];
    }
  }
  return text;
}

const char* keep(std::string text) {
  static std::mutex mutex;
  static std::set<std::string> kept;
  const std::lock_guard lock(mutex);
  return kept.insert(std::move(text)).first->c_str();
}

}  // namespace cccl_test
