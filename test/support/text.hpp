// Text for messages and generated source. Cheaper to compile than a formatting library.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace cccl_test {

// CHECK(text == kNothing) shows the text when it fails, which CHECK(text.empty()) would not.
inline constexpr const char* kNothing = "";

struct Shown {
  Shown(const char* value) : text(value) {}
  Shown(std::string value) : text(std::move(value)) {}
  template <class Number>
  requires std::is_integral_v<Number> Shown(Number value) : text(std::to_string(value)) {}

  std::string text;
};

// Puts the values in place of $0 to $9.
std::string fill_in(std::string_view pattern, std::initializer_list<Shown> values);

// A copy that lives as long as the process, for descriptors to point to.
const char* keep(std::string text);

}  // namespace cccl_test
