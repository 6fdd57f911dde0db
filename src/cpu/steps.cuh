// The serial steps that the CPU algorithms are made of, with their types erased. Serialized builds
// hold this table, so a changed layout or meaning needs a new entry point beside the old one.
#pragma once

#include "device/debug/args.cuh"
#include "device/protocol.cuh"

namespace cccl_rt::host {

// Parallel arrays of a sort. `items` is null if there are none.
struct Columns {
  void* keys;
  void* items;
};

// Positions [begin, end).
struct Range {
  u64 begin;
  u64 end;
};

// Converts `count` elements. Each side is a pointer's data or an iterator's state.
using Transfer = void (*)(void* from, u64 from_index, void* to, u64 to_index, u64 count);

// Floats are folded in short groups: rounding errors stay small, and the groups overlap in time.
inline constexpr u64 kFoldGroup = 32;

// In both of these, `state` is the operator's or null, and a count is at least 1.
struct FoldSteps {
  // `result` may be one of the values.
  void (*reduce)(const void* state, const void* values, u64 count, void* result);
  // Inclusive, and may work in place.
  void (*scan)(const void* state, const void* values, u64 count, void* results);
  // values[i] = op(*left, values[i])
  void (*prepend)(const void* state, const void* left, void* values, u64 count);
};

// Whatever the comparator says, these stay in bounds, lose nothing and never write to `from`.
struct OrderSteps {
  // Merges each two neighbouring runs of `width`.
  void (*merge_runs)(const void* state, Columns from, Columns to, u64 count, u64 width);
  void (*merge)(const void* state, Columns from, Range left, Range right, Columns to, u64 at);
  // How many of the first `count` merged keys come from the left run.
  u64 (*split)(const void* state, const void* keys, Range left, Range right, u64 count);
  // check_order_at for some positions of n sorted keys.
  bool (*check)(const void* state, const void* keys, u64 n, Range positions, Witness* witness);
};

// results[i] = op(first[i], second[i]), without the arrays that the operator's role lacks. A truth
// value is a byte, 0 or 1. `results` may be one of the others.
using Map = void (*)(const void* state, void* first, const void* second, void* results, u64 count);

// The part that suits the operator's role is filled in.
struct OperatorSteps {
  FoldSteps fold;
  OrderSteps order;
  Map map;
};

// Segments that lie side by side from position 0. Each position holds `width` elements, one of each
// of that many segments.
struct Lines {
  const u32* ends;
  u64 count;
  u64 width;
};

// Lines up to this length have small rounding errors even if they are folded in plain sequence.
// Only a reduce of width 1 treats longer ones with more care.
inline constexpr u64 kShortLine = 64;

// Rows whose starts are `stride` elements apart.
struct Strided {
  void* data;
  u64 stride;
};

// Further steps of the first operator, for algorithms with segments. `init` may be null, unless a
// reduced segment is empty or a scan is exclusive.
struct SegmentSteps {
  void (*reduce)(const FoldSteps& fold, const void* state, const void* values, Lines lines,
                 const void* init, void* results);
  // May work in place.
  void (*scan)(const void* state, const void* values, Lines lines, const void* init, bool exclusive,
               void* results);
  // results = op(left, right) for each element of each row in turn, so a row may use the results
  // of the one before.
  void (*combine)(const void* state, Strided left, Strided right, Strided results, u64 rows,
                  u64 width);
  // With the promises of OrderSteps. The width is 1.
  void (*sort)(const void* state, Columns from, Columns spare, Columns to, Lines lines);
};

// What a thread's steps leave for the library to read if they fail.
struct Trail {
  // How far a loop is: the element of a map or a transfer, the column of `combine`, or the line
  // times the width plus the column. Only code that can fail sets it.
  u64 cursor;
  u64 element;  // as Place's. This and the values are debug mode's
  ReportedValues values;
  u32 countdown;  // calls until the next checkpoint, of functions that might be slow
};

inline constexpr u32 kCallsPerCheckpoint = 16;

using Inspect = void (*)(const InspectionArgs& args, u64 begin, u64 end, const void* first,
                         const void* second);

// By slot. A compiled unit fills in the steps that run the caller's code, and the library all
// others. A transfer goes between an iterator and an array of its working type.
struct Steps {
  Transfer transfers[kMostIterators];
  OperatorSteps operators[kMostOperators];
  // Stored code may not know of the rest.
  SegmentSteps segments;
  Trail* (*trail)();  // the library's
  Inspect inspections[kInspections];
  // The library's. The first ends the trail's countdown, and throws if the run must stop.
  void (*pause)(u32 culprit);
  void (*call_host)(const Steps& steps, u32 index, void* const* arguments);
  const void* host_functions;
};

// The table of entry points 1 and 2: of two inputs and two outputs at most, and one operator.
struct OldSteps {
  Transfer transfers[2][2];  // by column: its read, then its write
  FoldSteps fold;
  OrderSteps order;
};

// The library's cccl_rt::fail. Does not return.
using Fail = void (*)(u32 what, const char* file, u32 line, const char* message, u64 first,
                      u64 second);

// Called before the code's initialisers.
using Entry = void (*)(Fail fail, Steps* steps);
using OldEntry = void (*)(Fail fail, OldSteps* steps);
inline constexpr char kEntryName[] = "cccl_rt_host_entry_v3";  // `fail` throws
inline constexpr char kOldEntryName[] = "cccl_rt_host_entry_v2";
// Code of release 1.0 destroys what it throws before it fails, so `fail` must jump past it.
inline constexpr char kJumpingEntryName[] = "cccl_rt_host_entry_v1";

// A compiled unit's copy of Steps::trail.
[[maybe_unused]] static Trail* (*find_trail)();
// The same throughout a step, which lets the compiler ask once.
[[maybe_unused, gnu::const, gnu::noinline]] static Trail* current_trail() noexcept {
  return find_trail();
}

template <bool can_fail>
class Cursor {
 public:
  CCCL_RT_INLINE void move_to([[maybe_unused]] u64 position) const {
    if constexpr (can_fail) *at_ = position;
  }

 private:
  volatile u64* at_ = can_fail ? &current_trail()->cursor : nullptr;
};

// For a loop that does little but read. Hardware stops fetching at the end of each page.
CCCL_RT_INLINE void fetch_ahead(const void* address) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<u64>(address) + 4096));
}

// An operator or iterator from its state, which may be unaligned, or null if it has none.
template <class T>
CCCL_RT_INLINE T from_state(const void* state) {
  T value{};
  if (state != nullptr) __builtin_memcpy(static_cast<void*>(&value), state, sizeof value);
  return value;
}

}  // namespace cccl_rt::host
