// Decides whether rounding explains why (a b) c and a (b c) differ.
#pragma once

#include "device/debug/calls.cuh"

namespace cccl_rt {

enum class Verdict { agree, doubtful, differ };

// Two floats agree if they differ by `relative` of the largest value that their member had, plus
// `floor` of 1 or of the largest of any member. The second allows for terms that cancel inside the
// operator. Both are far above one rounding error, and a wrong formula is mostly off by much more.
template <class F>
struct Tolerance {
  using Wide = Either<same<F, double>, double, float>;
  static constexpr Wide relative = same<F, double>  ? 0x1p-16
                                   : same<F, float> ? 0x1p-8
                                   : same<F, f16>   ? 0x1p-4
                                                    : 0x1p-2;
  static constexpr Wide floor = same<F, double>  ? 0x1p-46
                                : same<F, float> ? 0x1p-17
                                : same<F, f16>   ? 0x1p-7
                                                 : 0x1p-4;

  static CCCL_RT_INLINE Wide size_of(Wide x) {
    return bit_cast<Wide>(bit_cast<Word<sizeof x>>(x) << 1 >> 1);  // a test would be a branch
  }

  // Enough for most pairs. An operand gives the scale if terms have cancelled.
  static CCCL_RT_INLINE bool are_near(F first, F second, F operand) {
    const Wide scale = larger(size_of(widen(first)), size_of(widen(operand)));
    return !(size_of(widen(first) - widen(second)) > relative * scale);
  }
};

// `Members::member_at` describes a struct.
template <class T, class Members>
struct Groupings {
  enum { a, b, c, ab, bc, left, right, kCount };
  T values[kCount];

  CCCL_RT_INLINE Verdict judge() const {
    if (Bytes<T>::equal(values[left], values[right])) return Verdict::agree;
    if constexpr (is_float<T>) {
      return are_close<T>(0, 0) ? Verdict::agree : Verdict::doubtful;
    } else if constexpr (same<T, Bool>) {
      return widen(values[left]) == widen(values[right]) ? Verdict::agree : Verdict::differ;
    } else if constexpr (is_blob<T>) {
      return Members::member_at(0) == member_unknown ? judge_bytes() : judge_members();
    } else {
      return Verdict::differ;
    }
  }

  // Moves the floats of a, b and c a little, and says whether there were any to move. Rounding can
  // turn a tie or cross a step, as an angle does at a full turn, but not after every such move.
  CCCL_RT_INLINE bool nudge(u32 seed) {
    bool has_moved = false;
    if constexpr (same<T, float> || same<T, double>) {
      has_moved = nudge_at<T>(0, seed);
    } else if constexpr (is_blob<T>) {
      for (u32 at = 0; at < sizeof(T); ++at) {
        if (Members::member_at(at) == member_float) has_moved |= nudge_at<float>(at, seed);
        if (Members::member_at(at) == member_double) has_moved |= nudge_at<double>(at, seed);
      }
    }
    return has_moved;
  }

 private:
  // Whole numbers may be counts or keys, and stay unless their sums are large enough to round. The
  // others keep their sign and their range, and equal ones stay equal.
  template <class F>
  CCCL_RT_INLINE bool nudge_at(u32 offset, u32 seed) {
    constexpr double kShare = same<F, double> ? 0x1p-24 : 0x1p-10;
    constexpr double kLeastRounded = same<F, double> ? 0x1p53 : 0x1p24;
    const double largest = largest_at<F>(offset);
    // Terms that cancel tie after any nudge. Without these last bits, their sums are exact.
    const u32 dropped = seed % 2 != 0 ? 0 : same<F, double> ? 27 : 41;
    bool has_moved = false;
    for (u32 i = a; i <= c && is_finite(largest); ++i) {
      const double x = read_at<F>(values[i], offset);
      const double size = Tolerance<double>::size_of(x);
      if (size == 0 ||
          (largest < kLeastRounded && size == static_cast<double>(static_cast<u64>(size))))
        continue;
      const u64 hash = (bit_cast<u64>(size) + seed) * 0x9E3779B97F4A7C15ULL;
      const double share = kShare * (1 + static_cast<double>(hash >> 32) * 0x1p-32);
      // What is left of terms that cancelled must grow to count.
      double moved = size < kShare * largest ? share * largest : size * (1 - share);
      moved = bit_cast<double>(bit_cast<u64>(moved) >> dropped << dropped);
      const auto result = static_cast<F>(x < 0 ? -moved : moved);
      copy_bytes(reinterpret_cast<u8*>(values + i) + offset, &result, sizeof result);
      has_moved = true;
    }
    return has_moved;
  }

  template <class F>
  CCCL_RT_INLINE double size_at(u32 value, u32 offset) const {
    return Tolerance<F>::size_of(widen(read_at<F>(values[value], offset)));
  }

  // Infinite if any is not finite.
  template <class F>
  CCCL_RT_INLINE double largest_at(u32 offset) const {
    double largest = 0;
    for (u32 i = 0; i < kCount; ++i) {
      const double size = size_at<F>(i, offset);
      largest = larger(largest, size == size ? size : bit_cast<double>(0x7FFULL << 52));
    }
    return largest;
  }

  static CCCL_RT_INLINE bool is_finite(double size) { return size - size == 0; }

  // A NaN or an overflow may show in one grouping only, and proves nothing.
  template <class F>
  CCCL_RT_INLINE bool are_close(u32 offset, double largest_of_all) const {
    const double largest = largest_at<F>(offset);
    const double difference = static_cast<double>(widen(read_at<F>(values[left], offset))) -
                              widen(read_at<F>(values[right], offset));
    return !is_finite(largest) ||
           larger(difference, -difference) <=
               Tolerance<F>::relative * largest + Tolerance<F>::floor * larger(largest_of_all, 1.0);
  }

  CCCL_RT_INLINE bool have_same(u32 one, u32 offset, u32 other, u32 from, u32 size) const {
    for (u32 i = 0; i < size; ++i) {
      if (read_at<u8>(values[one], offset + i) != read_at<u8>(values[other], from + i))
        return false;
    }
    return true;
  }

  // Whether these bytes of a result stand in an operand too, as any member.
  CCCL_RT_INLINE bool is_copied(u32 result, u32 offset, u32 size) const {
    for (u32 from = offset % size; from + size <= sizeof(T); from += size) {
      for (u32 operand = a; operand <= c; ++operand) {
        if (have_same(result, offset, operand, from, size)) return true;
      }
    }
    return false;
  }

  CCCL_RT_INLINE Verdict judge_members() const {
    double largest = 0;
    bool rounds = false;
    for (u32 at = 0; at < sizeof(T); ++at) {
      const char member = Members::member_at(at);
      if (member != member_float && member != member_double) continue;
      const u32 size = member == member_float ? 4 : 8;
      const double own = size == 4 ? largest_at<float>(at) : largest_at<double>(at);
      for (u32 result = ab; result <= right && !rounds; ++result) {
        rounds = !is_copied(result, at, size);
      }
      if (is_finite(own)) {
        largest = larger(largest, own);
      } else if (has_nan_at(at, size)) {
        return Verdict::agree;  // it may have steered a comparison
      }
    }
    for (u32 at = 0, size = 1; at < sizeof(T); at += size) {
      for (size = 1; at + size < sizeof(T) && Members::member_at(at + size) == member_rest;) ++size;
      const char member = Members::member_at(at);
      if (member == member_padding || have_same(left, at, right, at, size)) continue;
      // Rounding can turn a comparison, which then picks another index.
      const bool agrees = member == member_float    ? are_close<float>(at, largest)
                          : member == member_double ? are_close<double>(at, largest)
                          : member == member_char
                              ? may_be_padding(at)
                              : rounds && is_copied(left, at, size) && is_copied(right, at, size);
      if (!agrees) return rounds ? Verdict::doubtful : Verdict::differ;
    }
    return Verdict::agree;
  }

  CCCL_RT_INLINE bool has_nan_at(u32 at, u32 size) const {
    for (u32 i = 0; i < kCount; ++i) {
      const double x = size == 4 ? size_at<float>(i, at) : size_at<double>(i, at);
      if (x != x) return true;
    }
    return false;
  }

  CCCL_RT_INLINE bool is_garbage(u32 result, u32 at) const {
    constexpr auto kWord = Bytes<T>::kGarbage;
    return read_at<u8>(values[result], at) == static_cast<u8>(kWord >> at % sizeof kWord * 8);
  }

  // Padding is left alone, zeroed, or copied from an operand.
  CCCL_RT_INLINE bool may_be_padding(u32 at) const {
    for (u32 result = left; result <= right; ++result) {
      const u8 byte = read_at<u8>(values[result], at);
      bool fits = byte == 0 || is_garbage(result, at);
      for (u32 operand = a; operand <= c; ++operand) {
        fits |= byte == read_at<u8>(values[operand], at);
      }
      if (!fits) return false;
    }
    return at != 0;
  }

  // Small integers read as subnormal floats or, if negative, as NaNs with all bits set.
  template <class F>
  CCCL_RT_INLINE bool may_be(u32 offset) const {
    constexpr double kLeast = same<F, double> ? 0x1p-1022 : same<F, f16> ? 0x1p-14 : 0x1p-126;
    // Nor does a float end in bytes that were left alone.
    const u32 end = offset + sizeof(F);
    if (is_garbage(left, end - 1) && is_garbage(left, end - 2)) return false;
    for (u32 i = 0; i < kCount; ++i) {
      const double size = size_at<F>(i, offset);
      if (size >= kLeast) return true;
    }
    return false;
  }

  // Every float of this type that the struct could hold.
  template <class F>
  struct Reading {
    static constexpr u32 kStep = smaller(sizeof(F), alignof(T));
    // A packed struct may hold any, but halves would explain too much of it.
    static constexpr bool kIsPossible =
        sizeof(F) == 2 ? alignof(T) == 2 : alignof(T) >= sizeof(F) || alignof(T) == 1;
    const Groupings& of;
    double largest = 0;
    bool has_nan = false;

    CCCL_RT_INLINE explicit Reading(const Groupings& groupings) : of(groupings) {
      if (!kIsPossible) return;
      for (u32 at = 0; at + sizeof(F) <= sizeof(T); at += kStep) {
        const double own = of.template largest_at<F>(at);
        if (own < 0x1p60) largest = larger(largest, own);
        for (u32 i = 0; i < kCount; ++i) has_nan |= is_plain_nan(read_at<F>(of.values[i], at));
      }
    }

    // As arithmetic makes them, and unlike a small negative integer.
    static CCCL_RT_INLINE bool is_plain_nan(F x) {
      constexpr u32 kBits = 8 * sizeof(F);
      const u64 bits = bit_cast<Word<sizeof(F)>>(x);
      return widen(x) != widen(x) && (bits << (64 - kBits / 2) == 0 || bits >> (kBits - 1) == 0);
    }

    // Whether one of them differs in its last few bits.
    CCCL_RT_INLINE bool has_rounded() const {
      using W = Word<sizeof(F)>;
      for (u32 at = 0; kIsPossible && at + sizeof(F) <= sizeof(T); at += kStep) {
        const W gap = read_at<W>(of.values[left], at) - read_at<W>(of.values[right], at);
        const double size = of.template size_at<F>(left, at);
        if (gap != 0 && W(gap + 16) <= 32 && size > 0x1p-60 && size < 0x1p60) return true;
      }
      return false;
    }

    CCCL_RT_INLINE bool explains(u32 byte) const {
      if (!kIsPossible) return false;
      for (u32 at = byte / kStep * kStep; byte - at < sizeof(F); at -= kStep) {
        if (at < sizeof(T) && at + sizeof(F) <= sizeof(T) && of.template may_be<F>(at) &&
            of.template are_close<F>(at, largest)) {
          return true;
        }
      }
      return false;
    }
  };

  // With no types to go by, a byte may differ if any reading of the struct explains that. Such a
  // struct cannot be nudged, so floats that differ by rounding may have turned a tie in the rest.
  CCCL_RT_INLINE Verdict judge_bytes() const {
    const Reading<double> doubles(*this);
    const Reading<float> floats(*this);
    const Reading<f16> halves(*this);
    const Reading<bf16> brain_floats(*this);
    if (doubles.has_nan || floats.has_nan) return Verdict::agree;
    if (doubles.has_rounded() || floats.has_rounded()) return Verdict::agree;
    for (u32 at = 0; at < sizeof(T); ++at) {
      if (have_same(left, at, right, at, 1) || may_be_padding(at) || doubles.explains(at) ||
          floats.explains(at) || halves.explains(at) || brain_floats.explains(at)) {
        continue;
      }
      return Verdict::doubtful;
    }
    return Verdict::agree;
  }
};

}  // namespace cccl_rt
