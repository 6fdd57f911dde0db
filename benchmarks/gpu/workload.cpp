#include "workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

// Several times any GPU's cache.
constexpr size_t kRotationBytes = size_t{256} << 20;
constexpr size_t kAlignment = 256;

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
    : algorithm_(which.algorithm),
      shape_(shape_of(algorithm_)),
      n_(n),
      element_bytes_(facts(which.element).type.size),
      offset_(which.unaligned ? element_bytes_ : 0),
      stride_((array_bytes() + element_bytes_ + kAlignment - 1) / kAlignment * kAlignment),
      in_slices_(std::clamp<size_t>(kRotationBytes / stride_, 1, 4096)),
      out_slices_(std::max<size_t>(in_slices_, 2)) {
  if (which.element == Element::pairs) shape_.inputs = shape_.outputs = 2;
  const size_t slices = shape_.inputs * in_slices_ + shape_.outputs * out_slices_;
  char* next = memory.at_least(slices * stride_ + kAlignment);
  for (size_t i = 0; i < shape_.inputs; ++i, next += in_slices_ * stride_) in_.at(i) = next;
  for (size_t i = 0; i < shape_.outputs; ++i, next += out_slices_ * stride_) out_.at(i) = next;
  counts_ = reinterpret_cast<int64_t*>(next);
  fill_inputs(which);
  fill_outputs();
  check(cudaDeviceSynchronize());
}

void Workload::fill_inputs(const Case& which) const {
  const size_t period = stride_ / element_bytes_;
  const size_t count = in_slices_ * period;
  const double share = which.kept.share;
  // What the first predicate refuses goes in equal parts to a partition's other two outputs, unless
  // almost none is to be kept.
  const Range refused{share < 0.01 ? kSecondBound : kFirstBound, 2 * kSecondBound - kFirstBound};
  switch (algorithm_) {
    case Algorithm::select_if:
    case Algorithm::partition:
      fill_mixture(which.element, in_[0], count, share, {0, kFirstBound}, refused);
      break;
    case Algorithm::unique_by_key:
    case Algorithm::reduce_by_key:
      fill_runs(which.element, in_[0], count, std::lround(1 / share));
      break;
    default: fill_pattern(which.element, in_[0], count, which.pattern, period, 1);
  }
  if (algorithm_ == Algorithm::select_flagged) {
    fill_mixture(Element::int8, in_[1], in_slices_ * stride_, share, {1, 2}, {0, 1});
  } else if (in_[1]) {
    fill_pattern(which.element, in_[1], count, Pattern::random, period, 1ULL << 40);
  }
}

// The two slices that are compared start out different, so that writing nothing is no agreement.
void Workload::fill_outputs() const {
  for (const size_t slice : {0, 1}) {
    const int byte = slice == 0 ? 0xAA : 0x55;
    check(cudaMemset(counts_ + 2 * slice, byte, 2 * sizeof *counts_));
    for (size_t i = 0; i < shape_.outputs; ++i) {
      char* const out = out_.at(i) + slice * stride_;
      check(algorithm_ == Algorithm::for_each
                ? cudaMemcpy(out, in_[0], stride_, cudaMemcpyDeviceToDevice)
                : cudaMemset(out, byte, stride_));
    }
  }
}

Job Workload::job(size_t in_slice, size_t out_slice) const {
  Job job{.counts = counts_ + out_slice % 2 * 2, .n = n_};
  for (size_t i = 0; i < shape_.inputs; ++i) {
    job.in.at(i) = in_.at(i) + in_slice % in_slices_ * stride_ + offset_;
  }
  for (size_t i = 0; i < shape_.outputs; ++i) {
    job.out.at(i) = out_.at(i) + out_slice % out_slices_ * stride_ + offset_;
  }
  return job;
}

size_t Workload::input_bytes() const {
  return algorithm_ == Algorithm::select_flagged ? array_bytes() + n_
                                                 : shape_.inputs * array_bytes();
}

void Workload::require_agreement() const {
  std::array<int64_t, 4> counts{};
  check(cudaMemcpy(counts.data(), counts_, sizeof counts, cudaMemcpyDeviceToHost));
  for (size_t i = 0; i < shape_.counts; ++i) {
    if (counts.at(i) == counts.at(2 + i)) continue;
    throw std::runtime_error(
        fmt::format("count {} is {}, but the rival's is {}", i, counts.at(i), counts.at(2 + i)));
  }
  std::array<int64_t, 3> lengths{};
  lengths.fill(algorithm_ == Algorithm::reduce ? 1 : shape_.counts == 0 ? n_ : counts[0]);
  if (algorithm_ == Algorithm::partition) {
    lengths = {counts[0], counts[1], n_ - counts[0] - counts[1]};
  }
  const Job ours = job(0, 0);
  const Job theirs = job(0, 1);
  for (size_t i = 0; i < shape_.outputs; ++i) {
    if (are_equal(ours.out.at(i), theirs.out.at(i), lengths.at(i) * element_bytes_)) continue;
    throw std::runtime_error(fmt::format("output {} differs from the rival's", i));
  }
}

}  // namespace bench
