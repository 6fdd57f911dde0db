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

// Without `storage`, a run only sets `storage_bytes`. Flags are bytes, and `for` works on out[0].
struct Job {
  void* storage;
  size_t* storage_bytes;
  std::array<const void*, 2> in;
  std::array<void*, 3> out;
  int64_t* counts;
  uint32_t n;
  CUstream_st* stream;
};

}  // namespace bench
