// Host arrays of any element type, and arithmetic on them that shares no code with the library.
#pragma once

#include <array>
#include <string>

#include "support/buffer.hpp"

namespace cccl_test {

// SplitMix64: the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t operator()() {
    uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }
  uint64_t below(uint64_t limit) { return (*this)() % limit; }

 private:
  uint64_t state_;
};

inline constexpr std::array kPrimitives{
    CCCL_INT8,   CCCL_INT16,   CCCL_INT32,   CCCL_INT64,   CCCL_UINT8,   CCCL_UINT16,  CCCL_UINT32,
    CCCL_UINT64, CCCL_FLOAT16, CCCL_FLOAT32, CCCL_FLOAT64, CCCL_BOOLEAN, CCCL_BFLOAT16};
inline constexpr std::array kFloats{CCCL_FLOAT16, CCCL_BFLOAT16, CCCL_FLOAT32, CCCL_FLOAT64};

inline cccl_type_info type(cccl_type_enum primitive) { return cccl_make_type(primitive); }
inline cccl_type_info record(size_t size, size_t alignment) {
  return cccl_make_struct_type(size, alignment);
}

bool is_float(cccl_type_enum type);
std::string name_of(cccl_type_info type);

// Holds every value of every primitive type exactly.
using Number = long double;

Number load(cccl_type_enum type, const void* element);
// Rounds to a float type, and wraps into an integer one.
void store(cccl_type_enum type, void* element, Number value);
// Of a whole number, in two's complement.
uint64_t bits_of(Number value);

struct Array {
  Array(cccl_type_info element, size_t n) : type(element), bytes(n * element.size) {}

  [[nodiscard]] size_t size() const { return bytes.size() / type.size; }
  uint8_t* operator[](size_t i) { return bytes.data() + i * type.size; }
  const uint8_t* operator[](size_t i) const { return bytes.data() + i * type.size; }
  [[nodiscard]] ByteView slice(size_t first, size_t n) const {
    return {(*this)[first], n * type.size};
  }
  // Gives the new last element.
  uint8_t* grow() {
    bytes.resize(bytes.size() + type.size);
    return bytes.data() + bytes.size() - type.size;
  }

  cccl_type_info type;
  Bytes bytes;
};

// Any bit pattern, but only 0 and 1 for bool.
Array random_array(cccl_type_info type, size_t n, Random& random);
// The type's extremes and neighbours of zero. For floats also zeros, infinities and NaNs of both
// signs, quiet and signalling.
Array special_values(cccl_type_enum type);
Array drawn_from(const Array& pool, size_t n, Random& random);

// As the library promises: a C cast, but floats saturate into integers and NaN becomes 0.
Array converted(const Array& from, cccl_type_info to);

// Empty if the bytes are the same, else where and how they differ.
std::string difference(cccl_type_info type, ByteView actual, ByteView expected,
                       bool nans_are_alike = false);

}  // namespace cccl_test
