// One case's arrays on the GPU.
#pragma once

#include "cases.hpp"

namespace bench {

void check(cudaError_t result);

// Grows as needed and is kept between cases, which saves most of the benchmark's time.
class Memory {
 public:
  char* at_least(size_t bytes);

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

// Each array is many slices of n elements. Runs rotate through them to stay out of the cache.
class Workload {
 public:
  Workload(const Case& which, uint32_t n, Memory& memory);

  // Slice numbers wrap around. The job has no storage or stream yet.
  [[nodiscard]] Job job(size_t in_slice, size_t out_slice) const;
  [[nodiscard]] size_t array_bytes() const { return n_ * element_bytes_; }
  [[nodiscard]] size_t input_bytes() const;

  // Throws unless runs on job(0, 0) and job(0, 1) gave the same counts and bytes.
  void require_agreement() const;

 private:
  void fill_inputs(const Case& which) const;
  void fill_outputs() const;

  Algorithm algorithm_;
  Shape shape_;
  uint32_t n_;
  size_t element_bytes_;
  size_t offset_;
  size_t stride_;
  size_t in_slices_;
  size_t out_slices_;
  std::array<char*, 2> in_{};
  std::array<char*, 3> out_{};
  int64_t* counts_;  // two for even output slices, and two for odd ones
};

}  // namespace bench
