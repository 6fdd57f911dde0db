// Element types.
#pragma once

#include <cccl/c/types.h>
#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace cccl_c {

struct TypeFacts {
  const char* name;     // in messages
  const char* spelled;  // in generated code; see device/values.cuh
  uint64_t size;
  bool is_float;
};

// Indexed by cccl_type_enum.
inline constexpr std::array<TypeFacts, CCCL_BFLOAT16 + 1> kTypeFacts{{
    {"int8", "i8", 1, false},
    {"int16", "i16", 2, false},
    {"int32", "i32", 4, false},
    {"int64", "i64", 8, false},
    {"uint8", "u8", 1, false},
    {"uint16", "u16", 2, false},
    {"uint32", "u32", 4, false},
    {"uint64", "u64", 8, false},
    {"float16", "f16", 2, true},
    {"float32", "float", 4, true},
    {"float64", "double", 8, true},
    {"struct", "", 0, false},
    {"bool", "Bool", 1, false},
    {"bfloat16", "bf16", 2, true},
}};

// GPU kernels pass elements by value up to the first size, and keep a wide fold's total in
// registers up to the second.
inline constexpr uint64_t kWidestByValue = 32;
inline constexpr uint64_t kWidestInRegisters = 512;

struct Type {
  cccl_type_enum kind = CCCL_INT8;
  uint64_t size = 1;
  uint64_t alignment = 1;

  static constexpr Type primitive(cccl_type_enum kind) {
    return {kind, kTypeFacts.at(kind).size, kTypeFacts.at(kind).size};
  }

  [[nodiscard]] const TypeFacts& facts() const { return kTypeFacts.at(kind); }
  [[nodiscard]] bool is_struct() const { return kind == CCCL_STORAGE; }
  [[nodiscard]] bool is_integer() const { return kind <= CCCL_UINT64; }
  [[nodiscard]] bool is_signed_integer() const { return kind <= CCCL_INT64; }
  // Of an integer.
  [[nodiscard]] uint64_t greatest() const {
    return UINT64_MAX >> (64 - 8 * size + (is_signed_integer() ? 1 : 0));
  }
  // Whether the bytes of one are a value of the other.
  [[nodiscard]] bool same_bytes_as(const Type& other) const {
    return kind == other.kind && size == other.size;
  }
  bool operator==(const Type&) const = default;
};

}  // namespace cccl_c

// "int32" or "12-byte struct".
template <>
struct fmt::formatter<cccl_c::Type> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  // Not inline, or every file would compile the whole of {fmt}'s formatter.
  static format_context::iterator format(const cccl_c::Type& type, format_context& context);
};
