#include "model/rules.hpp"

#include <algorithm>
#include <bit>

#include "model/host_memory.hpp"
#include "model/limits.hpp"

namespace cccl_c {
namespace {

void check_layout(uint64_t size, uint64_t alignment, size_t limit, std::string_view argument,
                  std::string_view what) {
  if (!std::has_single_bit(alignment)) {
    throw invalid(argument, "has {} alignment {}, which is no power of two", what, alignment)
        .hint("set size and alignment from sizeof and alignof");
  }
  if (size % alignment != 0) {
    throw invalid(argument, "has {} size {}, which is no multiple of its alignment {}", what, size,
                  alignment)
        .hint("set size and alignment from sizeof and alignof; the size includes padding");
  }
  if (size > limit) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, argument, "has {} size {}, but the limit is {} bytes",
                  what, size, limit)
        .hint("keep the bulk of the data in an array, and pass a pointer or an index to it");
  }
  if (alignment > limits::kAlignment) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, argument, "has {} alignment {}, but the limit is {}",
                  what, alignment, limits::kAlignment)
        .hint("lower the struct's alignas");
  }
}

}  // namespace

void require(const void* pointer, std::string_view argument, std::string_view expected) {
  if (pointer == nullptr) throw invalid(argument, "is NULL").hint("pass {}", expected);
}

void require_address(const void* pointer, std::string_view argument, std::string_view expected) {
  require(pointer, argument, expected);
  if (!host_can_read(pointer)) {
    throw invalid(argument, "({}) is not an address in host memory", pointer)
        .hint("pass {}", expected);
  }
}

const char* read_string(const char* text, std::string_view argument) {
  require(text, argument, "a string");
  check_host_bytes(text, 1, argument);
  return text;
}

void check_enum(int value, int last, std::string_view argument, std::string_view enum_name) {
  if (value < 0 || value > last) {
    throw invalid(argument, "is {}, which is no {} (0 to {})", value, enum_name, last)
        .hint("use a named constant, and check that the value was initialised");
  }
}

void check_item_count(uint64_t n, std::string_view argument, bool in_memory) {
  if (n <= limits::kItems) return;
  if (static_cast<int64_t>(n) < 0) {
    throw invalid(argument, "is {}, which overflows any size and looks like {}", n,
                  static_cast<int64_t>(n))
        .hint("pass a number of elements that is not negative");
  }
  if (in_memory && n >> 48 != 0) {
    throw invalid(argument, "is {}, and so many elements overflow the address space", n)
        .hint("pass the number of elements, and check that it was initialised");
  }
  throw refusal(CCCL_ERROR_UNSUPPORTED, argument, "is {}, but the limit is {}", n, limits::kItems)
      .hint("split the job into parts");
}

void check_type(const Type& type, std::string_view argument) {
  check_enum(type.kind, CCCL_BFLOAT16, argument, "cccl_type_enum");
  if (!type.is_struct()) {
    if (type == Type::primitive(type.kind)) return;
    throw invalid(argument, "is {} with size {} and alignment {}, but both must be {}", type,
                  type.size, type.alignment, type.facts().size)
        .hint("cccl_make_type fills them in");
  }
  if (type.size == 0) {
    throw invalid(argument, "is a struct of size 0")
        .hint("describe it with cccl_make_struct_type(sizeof(T), alignof(T))");
  }
  check_layout(type.size, type.alignment, limits::kElementBytes, argument, "struct");
}

void check_state(const StateLayout& state, std::string_view argument) {
  check_layout(state.size, state.alignment, limits::kStateBytes, argument, "state");
}

void check_name(std::string_view name, std::string_view argument) {
  if (name.size() > limits::kNameBytes) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, argument, "is longer than the limit of {} bytes",
                  limits::kNameBytes)
        .hint("pass the function's name here, and its source in code");
  }
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_allowed = [&](char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_allowed)) {
    throw invalid(argument, "is \"{}\", which is no C identifier", name)
        .hint("pass the function's bare name: ASCII letters, digits and underscores");
  }
}

}  // namespace cccl_c
