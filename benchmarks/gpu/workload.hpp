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
  // Equal segments take as many of the n elements as make whole segments.
  Workload(const Case& which, uint32_t n, Memory& memory);

  // Slice numbers wrap around. The job has no storage or stream yet.
  [[nodiscard]] Job job(size_t in_slice, size_t out_slice) const;
  [[nodiscard]] size_t array_bytes() const { return n_ * element_bytes_; }
  [[nodiscard]] size_t input_bytes() const;
  // What a run must read and write at the least. Call it after one on job(0, 0).
  [[nodiscard]] size_t traffic_bytes() const;

  void fill_inputs() const;
  // Slices 0 and 1 get different bytes, so that writing nothing is no agreement.
  void fill_outputs(size_t slice) const;
  // For a sort that ended in its inputs.
  void copy_inputs_to_outputs(size_t out_slice) const;

  // How the results of runs on job(0, 0) and job(0, 1) differ, or "" if they do not.
  [[nodiscard]] std::string difference() const;

 private:
  void fill_table() const;
  [[nodiscard]] size_t table_bytes() const;
  [[nodiscard]] size_t output_element_bytes() const;
  [[nodiscard]] size_t longest_output() const;
  [[nodiscard]] std::array<int64_t, 4> read_counts() const;
  [[nodiscard]] std::array<size_t, 3> output_lengths() const;

  Case case_;
  Shape shape_;
  uint32_t length_;
  uint32_t n_;
  uint32_t segments_;
  size_t element_bytes_;
  size_t offset_;
  size_t stride_;
  size_t in_slices_;
  size_t out_slices_;
  std::array<char*, 2> in_{};
  std::array<char*, 3> out_{};
  int64_t* counts_;  // two for even output slices, and two for odd ones
  int32_t* table_;   // the offsets, or the data to search
};

}  // namespace bench
