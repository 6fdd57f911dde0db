#include "model/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "device/values.cuh"
#include "support/bytes.hpp"

namespace cccl_c {
namespace {

constexpr size_t kMostShown = 16;  // bytes or members

std::string show_integer(const uint8_t* bytes, size_t size, bool is_signed) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, size);
  const size_t unused = 64 - 8 * size;
  return is_signed ? fmt::to_string(static_cast<int64_t>(bits << unused) >> unused)
                   : fmt::to_string(bits);
}

std::string show_number(const Type& type, const uint8_t* bytes) {
  switch (type.kind) {
    case CCCL_FLOAT16: return fmt::to_string(widen(read_as<cccl_rt::f16>(bytes)));
    case CCCL_BFLOAT16: return fmt::to_string(widen(read_as<cccl_rt::bf16>(bytes)));
    case CCCL_FLOAT32: return fmt::to_string(read_as<float>(bytes));
    case CCCL_FLOAT64: return fmt::to_string(read_as<double>(bytes));
    default: return show_integer(bytes, type.size, type.is_signed_integer());
  }
}

std::string show_members(std::string_view members, const uint8_t* bytes, bool is_cut) {
  std::vector<std::string> shown;
  size_t at = 0;
  while ((at = members.find_first_not_of("-.", at)) != members.npos && shown.size() < kMostShown) {
    const size_t size = std::min(members.find_first_not_of('-', at + 1), members.size()) - at;
    const char kind = members[at];
    shown.push_back(kind == cccl_rt::member_float    ? fmt::to_string(read_as<float>(bytes + at))
                    : kind == cccl_rt::member_double ? fmt::to_string(read_as<double>(bytes + at))
                    : size > sizeof(uint64_t)
                        ? "?"
                        : show_integer(bytes + at, size, kind == cccl_rt::member_signed));
    at += size;
  }
  if (at != members.npos || is_cut) shown.emplace_back("...");
  return fmt::format("{{{}}}", fmt::join(shown, ", "));
}

}  // namespace

ShownValue show_value(const Type& type, std::span<const uint8_t> bytes,
                      const cccl_rt::Pointee* pointee) {
  bytes = bytes.first(std::min<size_t>(bytes.size(), type.size));
  ShownValue value{.hex = fmt::format("{:02x}", fmt::join(bytes, "")), .size = type.size};
  if (!type.is_struct()) {
    value.text = show_number(type, bytes.data());
  } else if (pointee != nullptr && pointee->size == type.size &&
             pointee->members[0] != cccl_rt::member_unknown) {
    value.text =
        show_members({pointee->members, bytes.size()}, bytes.data(), bytes.size() < type.size);
  } else {
    const auto shown = bytes.first(std::min(bytes.size(), kMostShown));
    value.text = fmt::format("bytes {:02x}{}", fmt::join(shown, " "),
                             shown.size() < type.size ? " ..." : "");
  }
  return value;
}

}  // namespace cccl_c
