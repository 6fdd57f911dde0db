// Strict mode's test of a comparator against the keys that it has just sorted, for both targets.
#pragma once

#include "device/report.cuh"

namespace cccl_rt {

// Given less(c, a), halves the stretch until its middle is out of order with neither end. That key,
// such as a NaN, is what let them pass each other.
template <class Keys, class Order>
CCCL_RT_INLINE void narrow(u64& a, u64& b, u64& c, Keys key, Order& less) {
  b = a + (c - a) / 2;
  for (u32 side = 0; side < 2 && b != a;) {
    if (!less(key(side == 0 ? b : c), key(side == 0 ? a : b))) {
      ++side;
      continue;
    }
    (side == 0 ? c : a) = b;
    b = a + (c - a) / 2;
    side = 0;
  }
}

// In sorted keys, a strict weak ordering has, for all a <= b <= c: never less(c, a), and less(a, c)
// exactly when less(a, b) or less(b, c). This tests position `a` with triples of doubling width,
// so all positions together cost O(n log n). `key(i)` gives the i-th sorted key.
// Returns false and fills `witness` at the first violation.
template <class Keys, class Order>
CCCL_RT_INLINE bool check_order_at(u64 a, u64 n, Keys key, Order& less, Witness& witness) {
  u64 b = a;
  u64 c = a;
  u32 answers = 0;  // for (a, b), (b, c), (a, c) and (c, a)
  for (u64 width = 1;; width *= 2) {
    answers = answers >> 2 & 1;
    // One call site keeps the compile time down.
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int i = 1; i < 4; ++i) {
      answers |= static_cast<u32>(less(key(i == 1 ? b : i == 2 ? a : c), key(i == 3 ? a : c))) << i;
    }
    const bool reflexive = a == c && answers != 0;
    const bool reversed = (answers & 8) != 0;
    if (reflexive || reversed || ((answers & 3) != 0) != ((answers & 4) != 0)) {
      if (reversed) narrow(a, b, c, key, less);
      witness.rule = reflexive  ? Witness::before_itself
                     : reversed ? Witness::out_of_order
                                : Witness::intransitive;
      witness.answers = answers & 7;
      witness.position[0] = a;
      witness.position[1] = b;
      witness.position[2] = c;
      break;
    }
    if (c == n - 1) return true;
    b = c;
    c = smaller(a + width, n - 1);
  }
  for (int i = 0; i < 3; ++i) {
    const auto& shown = key(witness.position[i]);
    for (u64 byte = 0; byte < smaller<u64>(sizeof shown, Witness::kShownBytes); ++byte) {
      witness.key[i][byte] = reinterpret_cast<const u8*>(&shown)[byte];
    }
  }
  return false;
}

// The witness has room for only the start of each key.
template <class Keys>
CCCL_RT_INLINE void show_keys(const Witness& witness, Keys key, ReportedValues& values) {
  values.set(0, key(witness.position[0]), key(witness.position[1]), key(witness.position[2]));
}

}  // namespace cccl_rt
