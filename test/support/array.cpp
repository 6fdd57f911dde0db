#include "support/array.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "support/text.hpp"

namespace cccl_test {
namespace {

template <class T>
T read(const void* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  return value;
}

template <class T>
void write(void* element, T value) {
  std::memcpy(element, &value, sizeof value);
}

bool is_signed_integer(cccl_type_enum type) { return type <= CCCL_INT64; }

Number saturated(Number value, cccl_type_info to) {
  const bool is_signed = is_signed_integer(to.type);
  const Number end = std::ldexp(1.0L, static_cast<int>(8 * to.size) - (is_signed ? 1 : 0));
  return std::isnan(value) ? 0 : std::clamp(std::trunc(value), is_signed ? -end : 0, end - 1);
}

std::string show(cccl_type_info type, const uint8_t* element) {
  std::array<char, 64> text{};
  std::string shown;
  if (type.type != CCCL_STORAGE) {
    std::snprintf(text.data(), text.size(), "%.20Lg ", load(type.type, element));
    shown = text.data();
  }
  shown += '<';
  for (size_t i = 0; i < std::min<size_t>(type.size, 16); ++i) {
    std::snprintf(text.data(), text.size(), "%02x", element[i]);
    shown += text.data();
  }
  return shown + (type.size > 16 ? "...>" : ">");
}

}  // namespace

bool is_float(cccl_type_enum type) { return std::ranges::count(kFloats, type) != 0; }

std::string name_of(cccl_type_info type) {
  static constexpr std::array kNames{"int8",    "int16",  "int32",  "int64",   "uint8",
                                     "uint16",  "uint32", "uint64", "float16", "float32",
                                     "float64", "",       "bool",   "bfloat16"};
  if (type.type != CCCL_STORAGE) return kNames.at(type.type);
  return fill_in("struct(size $0, alignment $1)", {type.size, type.alignment});
}

Number load(cccl_type_enum type, const void* element) {
  switch (type) {
    case CCCL_INT8: return read<int8_t>(element);
    case CCCL_INT16: return read<int16_t>(element);
    case CCCL_INT32: return read<int32_t>(element);
    case CCCL_INT64: return read<int64_t>(element);
    case CCCL_UINT8: return read<uint8_t>(element);
    case CCCL_UINT16: return read<uint16_t>(element);
    case CCCL_UINT32: return read<uint32_t>(element);
    case CCCL_UINT64: return read<uint64_t>(element);
    case CCCL_FLOAT16: return __half2float(read<__half>(element));
    case CCCL_BFLOAT16: return __bfloat162float(read<__nv_bfloat16>(element));
    case CCCL_FLOAT32: return read<float>(element);
    case CCCL_FLOAT64: return read<double>(element);
    default: return read<uint8_t>(element) != 0 ? 1 : 0;
  }
}

uint64_t bits_of(Number value) {
  return value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
}

void store(cccl_type_enum type, void* element, Number value) {
  switch (type) {
    case CCCL_INT8:
    case CCCL_UINT8: return write(element, static_cast<uint8_t>(bits_of(value)));
    case CCCL_INT16:
    case CCCL_UINT16: return write(element, static_cast<uint16_t>(bits_of(value)));
    case CCCL_INT32:
    case CCCL_UINT32: return write(element, static_cast<uint32_t>(bits_of(value)));
    case CCCL_INT64:
    case CCCL_UINT64: return write(element, bits_of(value));
    case CCCL_FLOAT16: return write(element, __double2half(static_cast<double>(value)));
    case CCCL_BFLOAT16: return write(element, __double2bfloat16(static_cast<double>(value)));
    case CCCL_FLOAT32: return write(element, static_cast<float>(value));
    case CCCL_FLOAT64: return write(element, static_cast<double>(value));
    default: return write(element, value != 0);
  }
}

Array random_array(cccl_type_info type, size_t n, Random& random) {
  Array array(type, n);
  const size_t size = array.bytes.size();
  const uint64_t mask = type.type == CCCL_BOOLEAN ? 0x0101010101010101 : ~uint64_t{0};
  for (size_t i = 0; i < size; i += 8) {
    const uint64_t bits = random() & mask;
    std::memcpy(&array.bytes[i], &bits, std::min<size_t>(8, size - i));
  }
  return array;
}

Array special_values(cccl_type_enum primitive) {
  const cccl_type_info element = type(primitive);
  const uint64_t sign = uint64_t{1} << (8 * element.size - 1);
  std::vector<uint64_t> patterns{0, 1};
  if (is_float(primitive)) {
    uint64_t infinity = 0;
    store(primitive, &infinity, INFINITY);
    const uint64_t least_normal = infinity & -infinity;
    patterns.insert(patterns.end(), {least_normal, infinity - 1, infinity, infinity + 1,
                                     infinity + least_normal / 2, infinity + least_normal / 2 + 5});
  }
  if (primitive != CCCL_BOOLEAN) {
    patterns.push_back(sign - 1);
    for (size_t i = patterns.size(); i-- > 0;) patterns.push_back(patterns[i] | sign);
  }
  Array array(element, patterns.size());
  for (size_t i = 0; i < patterns.size(); ++i) std::memcpy(array[i], &patterns[i], element.size);
  return array;
}

Array drawn_from(const Array& pool, size_t n, Random& random) {
  Array array(pool.type, n);
  for (size_t i = 0; i < n; ++i) {
    std::memcpy(array[i], pool[random.below(pool.size())], pool.type.size);
  }
  return array;
}

Array converted(const Array& from, cccl_type_info to) {
  if (from.type.type == to.type) return from;
  const bool saturates = is_float(from.type.type) && !is_float(to.type) && to.type != CCCL_BOOLEAN;
  Array array(to, from.size());
  for (size_t i = 0; i < array.size(); ++i) {
    const Number value = load(from.type.type, from[i]);
    store(to.type, array[i], saturates ? saturated(value, to) : value);
  }
  return array;
}

std::string difference(cccl_type_info type, ByteView actual, ByteView expected,
                       bool nans_are_alike) {
  if (actual.size() != expected.size()) {
    return fill_in("$0 bytes instead of $1", {actual.size(), expected.size()});
  }
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0) return "";

  const Bytes unwritten(type.size, Buffer::kFill);
  std::string first;
  size_t wrong = 0;
  size_t missing = 0;
  size_t last = 0;
  for (size_t i = 0; i < actual.size() / type.size; ++i) {
    const uint8_t* got = &actual[i * type.size];
    const uint8_t* wanted = &expected[i * type.size];
    if (std::memcmp(got, wanted, type.size) == 0) continue;
    if (nans_are_alike && std::isnan(load(type.type, got)) && std::isnan(load(type.type, wanted))) {
      continue;
    }
    if (wrong++ < 3) {
      first += fill_in("\n  [$0] is $1, not $2", {i, show(type, got), show(type, wanted)});
    }
    if (std::memcmp(got, unwritten.data(), type.size) == 0) ++missing;
    last = i;
  }
  if (wrong == 0) return "";
  return fill_in("$0 of $1 wrong ($2 look unwritten), the last at $3, the first:$4",
                 {wrong, actual.size() / type.size, missing, last, first});
}

}  // namespace cccl_test
