#include "cpu/key_ranks.hpp"

#include <cstring>
#include <limits>

namespace cccl_c::cpu {

std::optional<KeyRanks> KeyRanks::of(const Type& key, bool descending, bool by_image) {
  const simd::Steps* steps = simd::chosen_steps();
  if (steps == nullptr || (key.size != 4 && key.size != 8)) return std::nullopt;
  const bool is_wide = key.size == 8;
  const bool is_unsigned = key.kind == CCCL_UINT32 || key.kind == CCCL_UINT64;
  KeyRanks order;
  order.steps_ = is_wide ? &steps->sort64 : &steps->sort32;
  order.last_ = is_wide ? UINT64_MAX : UINT32_MAX;
  const uint64_t sign = order.last_ / 2 + 1;
  order.ranking_.flip = (is_unsigned ? 0 : sign) ^ (descending ? order.last_ : 0);
  if (!key.facts().is_float) return order;

  // NaNs lie at both ends. Unless they are to stay there, the first wrap around to join the last.
  const int digits =
      is_wide ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
  const uint64_t wrapped = by_image ? 0 : (uint64_t{1} << (digits - 1)) - 1;
  order.ranking_.flip_negative = sign - 1;
  order.ranking_.offset = -wrapped;
  order.ties_[order.tie_count_++] = {sign - 1 - wrapped, sign - wrapped};
  if (!by_image) order.ties_[order.tie_count_++] = {order.last_ - 2 * wrapped + 1, order.last_};
  return order;
}

uint64_t KeyRanks::rank_of(const void* key) const {
  const auto read = [key](auto word) -> uint64_t {
    std::memcpy(&word, key, sizeof word);
    return word;
  };
  const uint64_t bits = last_ == UINT64_MAX ? read(uint64_t{}) : read(uint32_t{});
  const uint64_t flip = ranking_.flip ^ (bits > last_ / 2 ? ranking_.flip_negative : 0);
  return ((bits ^ flip) + ranking_.offset) & last_;
}

bool KeyRanks::may_show_stability(const void* keys, uint64_t n) const {
  if (tie_count_ == 0) return false;
  const auto has = [&](uint64_t rank) { return count(keys, n, {rank, rank}) != 0; };
  return (has(ties_[0].first) && has(ties_[0].last)) ||
         (tie_count_ == 2 && count(keys, n, ties_[1]) > 1);
}

}  // namespace cccl_c::cpu
