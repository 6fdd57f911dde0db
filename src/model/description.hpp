// An algorithm's parameters, as data. Validation, overlap checks, generated code, messages, cache
// keys and serialized builds are all loops over this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "device/protocol.cuh"

namespace cccl_c {

class Problems;
struct RunArguments;
struct Spec;

using cccl_rt::kMostIterators;
using cccl_rt::kMostOperators;

// A position in Description::iterators or ::operators, or one of the values below.
using Slot = uint8_t;
inline constexpr Slot kNoSlot = 0xFF;
inline constexpr Slot kInit = 0xFE;      // the initial value
inline constexpr Slot kAnyInput = 0xFD;  // for in_place_with
// For works_as: the C++ common type of the element and the initial value. Integers become
// unsigned, and all have 32 bits or more.
inline constexpr Slot kCommonType = 0xFC;

enum class Access : uint8_t { read, write, update };

enum class Extent : uint8_t {
  items,      // num_items elements
  compacted,  // up to num_items, so that only the run knows how many
  fixed,      // `length` elements
  counted,    // Shape::count elements
};

enum class Element : uint8_t {
  any,
  flag,      // a primitive
  count,     // a 32- or 64-bit integer that receives a number of items
  counter,   // the same, behind a pointer, and added to
  position,  // any integer, which the algorithm handles as an int64
};

struct IteratorParameter {
  const char* name;  // as in the C header
  Access access = Access::read;
  Extent extent = Extent::items;
  uint8_t length = 1;
  Element element = Element::any;
  // Its elements are converted to or from the type of this slot, which messages call `noun`.
  Slot works_as = kNoSlot;
  const char* noun = "element";
  Slot in_place_with = kNoSlot;  // the input that this output may be
  // The optional iterators of an algorithm are absent if all are NULL pointers at build. The text
  // says what the build then does.
  const char* if_absent = nullptr;
};

// An output for some elements of the type of `works_as`.
constexpr IteratorParameter compacted_output(const char* name, Slot works_as, const char* noun,
                                             Slot in_place_with = kNoSlot) {
  return {.name = name,
          .access = Access::write,
          .extent = Extent::compacted,
          .works_as = works_as,
          .noun = noun,
          .in_place_with = in_place_with};
}

// An output for the sizes of compacted outputs.
constexpr IteratorParameter count_output(const char* name, uint8_t length = 1) {
  return {.name = name,
          .access = Access::write,
          .extent = Extent::fixed,
          .length = length,
          .element = Element::count};
}

// These iterators, and then the starts and the ends of segments.
template <size_t size>
constexpr auto with_offsets(const std::array<IteratorParameter, size>& iterators) {
  std::array<IteratorParameter, size + 2> all{};
  for (size_t i = 0; i < size; ++i) all[i] = iterators[i];
  all[size] = {.name = "start_offset_in", .extent = Extent::counted, .element = Element::position};
  all[size + 1] = {
      .name = "end_offset_in", .extent = Extent::counted, .element = Element::position};
  return all;
}

// What one of the caller's functions is for. Serialized builds hold these values.
enum class Role : uint8_t {
  fold,        // (T, T) to T, associative
  comparator,  // (T, T) to a truth value, a strict weak ordering
  advance,     // these three are an iterator's
  read,
  write,
  unary,      // T to R
  binary,     // (T, U) to R
  predicate,  // T to a truth value
  equality,   // (T, T) to a truth value
  visitor,    // changes a T in place
  search,     // a comparator that need not be strict
};

struct OperatorParameter {
  const char* name;  // as in the C header
  Role role;
  Slot operand;           // these name types
  Slot second = kNoSlot;  // only of Role::binary
  Slot result = kNoSlot;  // only of Role::unary and Role::binary
};

// What a failed run leaves behind.
enum class FailureState : uint8_t {
  output_incomplete,  // and the input intact
  input_overwritten,  // in place
  input_unknown,      // written through an iterator, which may lead into the other side's memory
  elements_kept,      // nothing written, or in place and every element still there
  partly_updated,     // some elements were visited
};

struct Description {
  const char* name;           // of its functions, cccl_device_NAME_build; stored in builds
  const char* family = name;  // of its build result, which variants of an algorithm share
  const char* runs = name;    // cccl_device_RUNS is one of the functions that run it
  std::span<const IteratorParameter> iterators;
  std::span<const OperatorParameter> operators;
  bool takes_init = false;
  const char* init_name = "init";  // as in the C header
  bool takes_storage = true;
  bool links_late = true;       // an operator may get its code after _compile
  const char* count = nullptr;  // the C name of Shape::count, if there is one
  bool has_segments = false;    // equal ones, or by offsets
  // If there are offsets, the slot of the starts. The ends follow it, and both lead into slot 0.
  Slot offsets = kNoSlot;
  const char* items = "items";  // what messages say that num_items counts
  // input_overwritten holds only for a run in place; see failure_state().
  FailureState after_failure = FailureState::output_incomplete;
  int compiler_threads = 1;  // worth having, since it has this many kernels

  // Further checks, if any. The spec of the first may have invalid types.
  void (*check_build)(const Spec& spec, Problems& problems) = nullptr;
  void (*check_run)(const Spec& spec, const RunArguments& arguments) = nullptr;
};

}  // namespace cccl_c
