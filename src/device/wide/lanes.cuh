// Folds and scans wide elements. Each lane takes a stretch of its own from left to right, so lanes
// meet once for many elements. No element is passed by value: a thread holds one running total,
// which keeps its stack small. Expects the constants of launch/wide_tuning.hpp in Tuning.
#pragma once

#include "device/operators.cuh"
#include "device/wide/stage.cuh"

namespace cccl_rt {

// The caller's iterator, unless there is a buffer of operands to use instead.
template <class Iterator>
struct OrBuffer {
  const Iterator& iterator;
  void* buffer;

  CCCL_RT_INLINE bool is_memory() const { return Iterator::is_pointer || buffer != nullptr; }
  CCCL_RT_INLINE auto* memory() const {
    using Value = typename Iterator::Value;
    if constexpr (Iterator::is_pointer) {
      if (buffer == nullptr) return iterator.data;
    }
    return static_cast<Value*>(buffer);
  }
};

// What precedes a stretch. Either may be null.
template <class T>
struct Seeds {
  const T* init;
  const T* carry;
};

// Functions take the same arguments from all lanes of a `group`, and the whole warp calls them.
template <class T, class Op, class Tuning>
class WideLanes {
 public:
  static constexpr u32 kLanes = Tuning::kLanes;
  static constexpr u32 kItems = Tuning::kLaneItems;
  // Otherwise the total and the result have spare slots. They do not swap: only at fixed offsets
  // does the assembler see that they are apart, and start loads before earlier stores.
  static constexpr bool kInRegisters = Tuning::kInRegisters;
  using Shared = Stage<sizeof(T), Tuning::kAlignment, kLanes, kItems, kInRegisters ? 0 : 2>;

  // Gives work() an object. As members, the values would all go to the stack if one had to.
  template <class Work>
  static CCCL_RT_INLINE void use(Op& op, Work work) {
    __shared__ Shared shared;
    alignas(Tuning::kAlignment) T total, result, next;
    WideLanes lanes(shared, op, total, result, next);
    work(lanes);
  }

  // Writes the fold of `whole` to `position`, if there is an element or a seed.
  template <class In, class Out>
  CCCL_RT_INLINE void fold(OrBuffer<In> in, Stretch whole, u32 group, Seeds<T> seeds,
                           OrBuffer<Out> out, u64 position) {
    const bool leads = is_first_of(group);
    restart(leads, seeds);
    // In rounds, a warp reads adjacent memory, and its first lane carries the total on.
    const u64 round = Tuning::kRound == 0 || group == 1 ? whole.count : u64{Tuning::kRound} * group;
#pragma unroll 1
    for (u64 done = 0; __any_sync(kAllLanes, done < whole.count); done += round) {
      const u64 count = done < whole.count ? smaller(whole.count - done, round) : 0;
      add_all(in, part_of({whole.first + done * whole.stride, count, whole.stride}, group));
      join(group);
    }
    const bool writes = leads && started_;
    offer(writes);
    write(out, {position, writes});
  }

  template <class In, class Out>
  CCCL_RT_INLINE void scan(OrBuffer<In> in, Stretch whole, u32 group, Seeds<T> seeds,
                           OrBuffer<Out> out, bool is_inclusive) {
    const Stretch own = part_of(whole, group);
    const bool leads = is_first_of(group) && own.count != 0;
    restart(leads, seeds);
    if (group > 1) {
      add_all(in, own);
      const u32 place = lane_id() & (group - 1);
#pragma unroll 1
      for (u32 distance = 1; distance < group; distance *= 2) {
        offer(started_);
        if (started_ && place >= distance) combine(*slot(0, lane_id() - distance), total());
      }
      offer(started_);
      if (started_ && !leads) copy(total(), *slot(0, lane_id() - 1));
      if (leads) restart(true, seeds);
    }
    for_each_piece(own, [&](Stretch piece) {
      if (in.is_memory()) shared_.fetch(in.memory(), piece);
      for_each_item(piece, [&](u32 i) {
        if (!in.is_memory()) {
          const T& next = read(in.iterator, piece.first + i * piece.stride, i);
          if constexpr (kInRegisters) copy(*slot(i), next);
        }
        step(*slot(i), is_inclusive);
      });
      write(out, piece);
    });
  }

 private:
  CCCL_RT_INLINE WideLanes(Shared& shared, Op& op, T& total, T& result, T& next)
      : shared_(shared), op_(op), total_(total), result_(result), next_(next) {}

  static CCCL_RT_INLINE bool is_first_of(u32 group) {
    return (lane_id() & (group - 1)) == 0 && lane_id() < kLanes;
  }

  // Parts are whole pieces, which keeps them aligned.
  static CCCL_RT_INLINE Stretch part_of(Stretch whole, u32 group) {
    const u64 each =
        ceil_div<u64>((whole.count + group - 1) >> (__ffs(group) - 1), kItems) * kItems;
    const u64 begin = smaller((lane_id() & (group - 1)) * each, whole.count);
    return {whole.first + begin * whole.stride,
            lane_id() < kLanes ? smaller(whole.count - begin, each) : 0, whole.stride};
  }

  template <class Visit>
  static CCCL_RT_INLINE void for_each_piece(Stretch own, Visit visit) {
    sync_warp();
#pragma unroll 1
    for (u64 done = 0; __any_sync(kAllLanes, done < own.count); done += kItems) {
      visit(Stretch{own.first + done * own.stride, count_within(done, own.count, kItems),
                    own.stride});
    }
  }

  template <class Visit>
  static CCCL_RT_INLINE void for_each_item(Stretch piece, Visit visit) {
#pragma unroll 1
    for (u32 i = 0; i < kItems && i < piece.count; ++i) visit(kItems == 1 ? 0 : i);
  }

  static CCCL_RT_INLINE void copy(T& to, const T& from) {
    constexpr u32 kWords = sizeof from.words / sizeof *from.words;
#pragma unroll(kInRegisters ? kWords : 8)
    for (u32 i = 0; i < kWords; ++i) to.words[i] = from.words[i];
  }

  CCCL_RT_INLINE T* slot(u32 i, u32 lane = lane_id()) { return shared_.template slot<T>(i, lane); }
  CCCL_RT_INLINE T& total() { return kInRegisters ? total_ : *slot(kItems); }
  CCCL_RT_INLINE T& result() { return kInRegisters ? result_ : *slot(kItems + 1); }

  CCCL_RT_INLINE void combine(const T& left, const T& right) {
    call_into(op_, result(), left, right);
    copy(total(), result());
  }

  CCCL_RT_INLINE void add(const T& next) {
    started_ ? combine(total(), next) : copy(total(), next);
    started_ = true;
  }

  // Adds `item`, and replaces it with its output.
  CCCL_RT_INLINE void step(T& item, bool is_inclusive) {
    if (!started_) return add(item);
    call_into(op_, result(), total(), item);
    if (!is_inclusive) copy(item, total());
    copy(total(), result());
    if (is_inclusive) copy(item, total());
  }

  CCCL_RT_INLINE void restart(bool leads, Seeds<T> seeds) {
    started_ = false;
#pragma unroll 1
    for (u32 i = 0; i < 2 && leads; ++i) {
      const T* const seed = i == 0 ? seeds.init : seeds.carry;
      if (seed != nullptr) add(*seed);
    }
  }

  // Leaves a total in the first lane of each group alone.
  CCCL_RT_INLINE void join(u32 group) {
#pragma unroll 1
    for (u32 distance = 1; distance < group; distance *= 2) {
      const u32 place = lane_id() & (2 * distance - 1);
      const u32 givers = offer(started_ && place == distance);
      if (place == 0 && (givers >> (lane_id() + distance) & 1) != 0) {
        add(*slot(0, lane_id() + distance));
      }
      started_ &= place == 0;
    }
    sync_warp();
  }

  // Lanes that give put their totals in their first slots. Returns those lanes.
  CCCL_RT_INLINE u32 offer(bool gives) {
    sync_warp();
    if (gives) copy(*slot(0), total());
    sync_warp();
    return __ballot_sync(kAllLanes, gives);
  }

  // Into registers, or else into slot `i`.
  template <class In>
  CCCL_RT_INLINE const T& read(const In& in, u64 index, u32 i) {
    T& next = kInRegisters ? next_ : *slot(i);
    if constexpr (!In::is_pointer) in.access_in_place(index, &next);
    return next;
  }

  template <class In>
  CCCL_RT_INLINE void add_all(OrBuffer<In> in, Stretch own) {
    if (in.is_memory()) {
      return for_each_piece(own, [&](Stretch piece) {
        shared_.fetch(in.memory(), piece);
        for_each_item(piece, [&](u32 i) { add(*slot(i)); });
        stop_if_lane_failed();
      });
    }
    // With no test between them, an iterator's loads are in flight together.
    constexpr u32 kUnroll = kInRegisters && !Op::can_fail && !In::can_fail ? Tuning::kUnroll : 1;
    const u64 head = kUnroll > 1 && own.count != 0 ? (own.count - 1) % kUnroll + 1 : own.count;
    u64 at = own.first;
#pragma unroll 1
    for (u64 left = head; left != 0; --left, at += own.stride) add(read(in.iterator, at, 0));
    if constexpr (kUnroll > 1) {
#pragma unroll 1
      for (u64 left = (own.count - head) / kUnroll; left != 0; --left) {
#pragma unroll
        for (u32 i = 0; i < kUnroll; ++i, at += own.stride) {
          combine(total(), read(in.iterator, at, 0));
        }
      }
    }
  }

  template <class Out>
  CCCL_RT_INLINE void write(OrBuffer<Out> out, Stretch piece) {
    if (out.is_memory()) return shared_.deliver(out.memory(), piece);
    if constexpr (!Out::is_pointer) {
      for_each_item(piece, [&](u32 i) {
        out.iterator.access_in_place(piece.first + i * piece.stride, slot(i));
      });
    }
    sync_warp();
  }

  Shared& shared_;
  Op& op_;
  T& total_;
  T& result_;
  T& next_;
  bool started_ = false;
};

}  // namespace cccl_rt
