// A built-in order as the vector steps take it: a rank of its own for each bit pattern of a key.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "cpu/simd/steps.hpp"
#include "model/type.hpp"

namespace cccl_c::cpu {

class KeyRanks {
 public:
  // Of ImageOrder, or else of BuiltinOrder. None if this CPU has no steps for the type.
  static std::optional<KeyRanks> of(const Type& key, bool descending, bool by_image);

  [[nodiscard]] simd::Ranks all() const { return {0, last_}; }
  // Neighbouring ranks whose keys are equal in the order: the zeros, and then the NaNs.
  [[nodiscard]] std::span<const simd::Ranks> ties() const { return {ties_.data(), tie_count_}; }
  [[nodiscard]] uint64_t rank_of(const void* key) const;
  // False if keys that tie are sure to have the same bits.
  [[nodiscard]] bool may_show_stability(const void* keys, uint64_t n) const;

  // As in SortSteps.
  [[nodiscard]] uint64_t count(const void* keys, uint64_t n, simd::Ranks ranks) const {
    return steps_->count(keys, n, ranking_, ranks);
  }
  uint64_t partition(const void* keys, uint64_t n, simd::Ranks ranks, void* to,
                     uint64_t room) const {
    return steps_->partition(keys, n, ranking_, ranks, to, room);
  }
  void sort(void* keys, cccl_rt::host::Lines lines) const { steps_->sort(keys, lines, ranking_); }
  void sort(void* keys, uint32_t n) const { sort(keys, {&n, 1, 1}); }

 private:
  const simd::SortSteps* steps_ = nullptr;
  simd::Ranking ranking_;
  uint64_t last_ = 0;
  std::array<simd::Ranks, 2> ties_{};
  size_t tie_count_ = 0;
};

}  // namespace cccl_c::cpu
