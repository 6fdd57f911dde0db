#include "workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

// Several times any GPU's cache.
constexpr size_t kRotationBytes = size_t{256} << 20;
constexpr size_t kAlignment = 256;

size_t aligned(size_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

// Lengths are floor(1 / u) for uniform u. With 21 bits of u, no one segment takes most of n, and
// the shape is the same at every large n.
const std::vector<int32_t>& power_law_offsets(uint32_t n) {
  constexpr uint32_t kLongest = 1 << 21;
  static std::map<uint32_t, std::vector<int32_t>> made;
  std::vector<int32_t>& offsets = made[n];
  if (offsets.empty()) {
    std::mt19937 random(1);
    for (uint32_t start = 0; start < n; start += kLongest / (random() % kLongest + 1)) {
      offsets.push_back(static_cast<int32_t>(start));
    }
    offsets.push_back(static_cast<int32_t>(n));
  }
  return offsets;
}

uint32_t count_segments(uint32_t n, uint32_t length) {
  if (n > INT32_MAX) throw std::invalid_argument("the offsets are int32, so n must be under 2^31");
  return length == Length::kPowerLaw ? power_law_offsets(n).size() - 1 : (n + length - 1) / length;
}

std::string element_in_hex(const void* data, size_t index, size_t size) {
  std::vector<uint8_t> bytes(size);
  check(cudaMemcpy(bytes.data(), static_cast<const char*>(data) + index * size, size,
                   cudaMemcpyDeviceToHost));
  return fmt::format("0x{:02x}", fmt::join(bytes.rbegin(), bytes.rend(), ""));
}

}  // namespace

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or CUB would report it again in the next case
  throw std::runtime_error(cudaGetErrorString(result));
}

char* Memory::at_least(size_t bytes) {
  if (bytes > size_) {
    size_ = 0;
    check(cudaFree(std::exchange(data_, nullptr)));
    check(cudaMalloc(&data_, bytes));
    size_ = bytes;
  }
  return static_cast<char*>(data_);
}

Workload::Workload(const Case& which, uint32_t n, Memory& memory)
    : case_(which),
      shape_(shape_of(which.algorithm)),
      length_(shape_.segments == Segments::none ? which.length.value
                                                : std::min(which.length.value, n)),
      n_(shape_.segments == Segments::equal ? n / length_ * length_ : n),
      segments_(shape_.segments == Segments::none ? 0 : count_segments(n_, length_)),
      element_bytes_(facts(which.element).type.size),
      offset_(which.unaligned ? element_bytes_ : 0),
      stride_(aligned(std::max(array_bytes(), longest_output() * output_element_bytes()) +
                      element_bytes_)),
      in_slices_(std::clamp<size_t>(kRotationBytes / stride_, 1, 4096)),
      out_slices_(std::max<size_t>(in_slices_, 2)) {
  if (which.element == Element::pairs) shape_.inputs = shape_.outputs = 2;
  const size_t slices = shape_.inputs * in_slices_ + shape_.outputs * out_slices_;
  char* next = memory.at_least(slices * stride_ + kAlignment + table_bytes());
  for (size_t i = 0; i < shape_.inputs; ++i, next += in_slices_ * stride_) in_.at(i) = next;
  for (size_t i = 0; i < shape_.outputs; ++i, next += out_slices_ * stride_) out_.at(i) = next;
  counts_ = reinterpret_cast<int64_t*>(next);
  table_ = reinterpret_cast<int32_t*>(next + kAlignment);
  fill_table();
  fill_inputs();
  fill_outputs(0);
}

size_t Workload::table_bytes() const {
  if (case_.algorithm == Algorithm::binary_search) return length_ * sizeof *table_;
  return shape_.segments == Segments::none ? 0 : (segments_ + 1) * sizeof *table_;
}

// Equal segments get offsets too, for the rivals that need them.
void Workload::fill_table() const {
  if (case_.algorithm == Algorithm::binary_search) {
    fill_steps(table_, length_, INT32_MIN, (int64_t{1} << 32) / length_, INT32_MAX);
  } else if (shape_.segments == Segments::none) {
    return;
  } else if (length_ == Length::kPowerLaw) {
    check(cudaMemcpy(table_, power_law_offsets(n_).data(), table_bytes(), cudaMemcpyHostToDevice));
  } else {
    fill_steps(table_, segments_ + 1, 0, length_, n_);
  }
}

void Workload::fill_inputs() const {
  const size_t period = stride_ / element_bytes_;
  const size_t count = in_slices_ * period;
  const double share = case_.kept.share;
  // What the first predicate refuses goes in equal parts to a partition's other two outputs, unless
  // almost none is to be kept.
  const Range refused{share < 0.01 ? kSecondBound : kFirstBound, 2 * kSecondBound - kFirstBound};
  switch (case_.algorithm) {
    case Algorithm::select_if:
    case Algorithm::partition:
      fill_mixture(case_.element, in_[0], count, share, {0, kFirstBound}, refused);
      break;
    case Algorithm::unique_by_key:
    case Algorithm::reduce_by_key:
      fill_runs(case_.element, in_[0], count, std::lround(1 / share));
      break;
    case Algorithm::histogram: {
      const Range samples = case_.pattern == Pattern::equal
                                ? Range{kUpperLevel / 3, kUpperLevel / 3 + 1}
                                : Range{0, kUpperLevel};
      fill_mixture(case_.element, in_[0], count, 1, samples, samples);
      break;
    }
    default: fill_pattern(case_.element, in_[0], count, case_.pattern, period, 1);
  }
  if (case_.algorithm == Algorithm::select_flagged) {
    fill_mixture(Element::int8, in_[1], in_slices_ * stride_, share, {1, 2}, {0, 1});
  } else if (in_[1]) {
    fill_pattern(case_.element, in_[1], count, Pattern::random, period, 1ULL << 40);
  }
  check(cudaDeviceSynchronize());
}

void Workload::fill_outputs(size_t slice) const {
  const int byte = slice == 0 ? 0xAA : 0x55;
  check(cudaMemset(counts_ + 2 * slice, byte, 2 * sizeof *counts_));
  for (size_t i = 0; i < shape_.outputs; ++i) {
    char* const out = out_.at(i) + slice * stride_;
    check(case_.algorithm == Algorithm::for_each
              ? cudaMemcpy(out, in_[0], stride_, cudaMemcpyDeviceToDevice)
              : cudaMemset(out, byte, stride_));
  }
  check(cudaDeviceSynchronize());
}

void Workload::copy_inputs_to_outputs(size_t out_slice) const {
  const Job arrays = job(0, out_slice);
  for (size_t i = 0; i < shape_.outputs; ++i) {
    check(cudaMemcpy(arrays.out.at(i), arrays.in.at(i), array_bytes(), cudaMemcpyDeviceToDevice));
  }
}

Job Workload::job(size_t in_slice, size_t out_slice) const {
  Job job{.counts = counts_ + out_slice % 2 * 2,
          .n = n_,
          .offsets = table_,
          .segments = segments_,
          .length = shape_.segments == Segments::offsets ? 0 : length_};
  if (case_.algorithm == Algorithm::binary_search) job.in[1] = table_;
  for (size_t i = 0; i < shape_.inputs; ++i) {
    job.in.at(i) = in_.at(i) + in_slice % in_slices_ * stride_ + offset_;
  }
  for (size_t i = 0; i < shape_.outputs; ++i) {
    job.out.at(i) = out_.at(i) + out_slice % out_slices_ * stride_ + offset_;
  }
  return job;
}

size_t Workload::input_bytes() const {
  return case_.algorithm == Algorithm::select_flagged ? array_bytes() + n_
                                                      : shape_.inputs * array_bytes();
}

size_t Workload::traffic_bytes() const {
  size_t bytes = input_bytes() + (shape_.segments == Segments::equal ? 0 : table_bytes());
  for (const size_t length : output_lengths()) bytes += length * output_element_bytes();
  return bytes;
}

size_t Workload::output_element_bytes() const {
  return case_.algorithm == Algorithm::binary_search ? sizeof(int64_t) : element_bytes_;
}

size_t Workload::longest_output() const {
  switch (case_.algorithm) {
    case Algorithm::reduce: return 1;
    case Algorithm::segmented_reduce:
    case Algorithm::equal_segmented_reduce: return segments_;
    case Algorithm::histogram: return length_;
    default: return n_;
  }
}

std::array<int64_t, 4> Workload::read_counts() const {
  std::array<int64_t, 4> counts{};
  check(cudaMemcpy(counts.data(), counts_, sizeof counts, cudaMemcpyDeviceToHost));
  return counts;
}

std::array<size_t, 3> Workload::output_lengths() const {
  const std::array<int64_t, 4> counts = read_counts();
  std::array<size_t, 3> lengths{};
  std::fill_n(lengths.begin(), shape_.outputs, shape_.counts == 0 ? longest_output() : counts[0]);
  if (case_.algorithm == Algorithm::partition) {
    lengths[1] = counts[1];
    lengths[2] = n_ - counts[0] - counts[1];
  }
  return lengths;
}

std::string Workload::difference() const {
  const std::array<int64_t, 4> counts = read_counts();
  for (size_t i = 0; i < shape_.counts; ++i) {
    if (counts.at(i) == counts.at(2 + i)) continue;
    return fmt::format("count {} is {}, not {}", i, counts.at(i), counts.at(2 + i));
  }
  const Job ours = job(0, 0);
  const Job theirs = job(0, 1);
  const std::array<size_t, 3> lengths = output_lengths();
  const size_t size = output_element_bytes();
  for (size_t i = 0; i < shape_.outputs; ++i) {
    const size_t index = mismatch(ours.out.at(i), theirs.out.at(i), lengths.at(i) * size) / size;
    if (index == lengths.at(i)) continue;
    return fmt::format("out[{}][{}] is {}, not {}", i, index,
                       element_in_hex(ours.out.at(i), index, size),
                       element_in_hex(theirs.out.at(i), index, size));
  }
  return "";
}

}  // namespace bench
