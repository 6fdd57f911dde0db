// Writes and reads records as a flat list of 64-bit words and counted strings.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jit/compile.hpp"
#include "model/rules.hpp"

namespace cccl_c::blob {

static_assert(std::endian::native == std::endian::little);
inline constexpr size_t kWord = 8;

template <class... Args>
Error damaged(fmt::format_string<Args...> format, Args&&... args) noexcept {
  return refusal(CCCL_ERROR_INVALID_DATA, "buffer", format, std::forward<Args>(args)...)
      .hint("pass exactly the bytes that _serialize gave, copied in binary mode, or build again");
}

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// A Format has `static void fields(auto each, auto& record)`, which calls `each` with the record's
// members: one list for writing and reading alike.

// The records that every format so far stores alike.
template <class T>
void shared_fields(auto each, T& x) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Iterator>) {
    each(x.value, x.custom);
  } else if constexpr (std::is_same_v<Plain, Iterator::Custom>) {
    each(x.advance, x.dereference, x.state);
  } else if constexpr (std::is_same_v<Plain, Operator>) {
    each(x.kind, x.function, x.state);
  } else if constexpr (std::is_same_v<Plain, Function>) {
    each(x.name, x.argument, x.role, x.stateful, x.code_type, x.code_size, x.code_hash);
  } else if constexpr (std::is_same_v<Plain, Type>) {
    each(x.kind, x.size, x.alignment);
  } else if constexpr (std::is_same_v<Plain, StateLayout>) {
    each(x.size, x.alignment);
  } else if constexpr (std::is_same_v<Plain, Piece>) {
    each(x.name, x.argument, x.type, x.bytes);
  } else if constexpr (std::is_same_v<Plain, jit::StackNeeds>) {
    each(x.reserve, x.wanted);
  } else {
    static_assert(std::is_same_v<Plain, Thrower>);
    each(x.label, x.file, x.line);
  }
}

template <class Format>
struct Writer {
  std::string bytes;

  template <Number T>
  void visit(const T& number) {
    const auto word = static_cast<int64_t>(number);
    bytes.append(reinterpret_cast<const char*>(&word), kWord);
  }
  void visit(const std::string& text) {
    visit(text.size());
    bytes += text;
  }
  template <class T>
  void visit(const std::optional<T>& maybe) {
    visit(maybe.has_value());
    if (maybe) visit(*maybe);
  }
  template <class T>
  void visit(const std::vector<T>& list) {
    visit(list.size());
    for (const T& entry : list) visit(entry);
  }
  template <class T>
  void visit(const T& record) {
    Format::fields([&](auto&... members) { (visit(members), ...); }, record);
  }
};

template <class Format>
struct Reader {
  std::string_view rest;

  std::string_view take(uint64_t size) {
    if (size > rest.size()) throw damaged("has a field that runs past its end");
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
  void expect_end() const {
    if (!rest.empty()) throw damaged("has {} bytes after its last field", rest.size());
  }
  template <Number T>
  T next() {
    int64_t word = 0;
    std::memcpy(&word, take(kWord).data(), kWord);
    const auto number = static_cast<T>(word);
    if (static_cast<int64_t>(number) != word) throw damaged("has a number out of range: {}", word);
    return number;
  }

  template <Number T>
  void visit(T& number) {
    number = next<T>();
  }
  void visit(std::string& text) { text = take(next<uint64_t>()); }
  template <class T>
  void visit(std::optional<T>& maybe) {
    if (next<bool>()) visit(maybe.emplace(T{}));
  }
  template <class T>
  void visit(std::vector<T>& list) {
    for (auto left = next<uint64_t>(); left != 0; --left) visit(list.emplace_back());
  }
  template <class T>
  void visit(T& record) {
    Format::fields([&](auto&... members) { (visit(members), ...); }, record);
  }
};

}  // namespace cccl_c::blob
