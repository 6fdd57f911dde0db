// The arguments of one run, in a form that suits every algorithm, ours and CUB's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

struct CUstream_st;

namespace bench {

// With `pairs`, keys and items are both int32.
enum class Element : uint8_t { int8, int32, int64, float32, float64, wide, pairs };

// Arithmetic and equality go field by field, and order by `first` alone.
struct Wide {
  int64_t first;
  int64_t second;
};

// The first predicate is `x < kFirstBound`, and a partition's second is `x < kSecondBound`.
constexpr int kFirstBound = 40;
constexpr int kSecondBound = 80;
// A histogram's bins run from 0 to this. It is no power of two, so neither side can just shift.
constexpr int32_t kUpperLevel = (1 << 30) - 1;

// Without `storage`, a run only sets `storage_bytes`. Flags are bytes, and `for` works on out[0].
// A search finds the n values of in[0] in in[1], as int64. A histogram's counters are int32.
struct Job {
  void* storage;
  size_t* storage_bytes;
  std::array<const void*, 2> in;
  std::array<void*, 3> out;
  int64_t* counts;
  uint32_t n;
  CUstream_st* stream;
  const int32_t* offsets;  // segments + 1 of them
  uint32_t segments;
  uint32_t length;  // of equal segments, of a histogram, or of the data to search
  int* selector;    // lets a radix sort overwrite its inputs
  uint32_t inner;   // of equal segments, whose `segments` is then the outer extent; 0 means 1
};

}  // namespace bench
