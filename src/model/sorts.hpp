// What the descriptions and calls of all sorts have in common.
#pragma once

#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c::sorts {

// Only a sort with offsets has the last two.
enum : Slot { kKeysIn, kItemsIn, kKeysOut, kItemsOut, kStarts, kEnds };

inline constexpr const char* kKeysOnly = "sorts keys only";

inline constexpr std::array<OperatorParameter, 1> kComparator{{{"op", Role::comparator, kKeysIn}}};

// The first four iterators, under these names.
constexpr std::array<IteratorParameter, 4> columns(std::array<const char*, 4> names,
                                                   const char* item, bool works_in_place) {
  const auto output = [&](Slot in, const char* noun, const char* if_absent) {
    return IteratorParameter{.name = names.at(kKeysOut + in),
                             .access = Access::write,
                             .works_as = in,
                             .noun = noun,
                             .in_place_with = works_in_place ? in : kNoSlot,
                             .if_absent = if_absent};
  };
  return {{{.name = names[kKeysIn]},
           {.name = names[kItemsIn], .noun = item, .if_absent = kKeysOnly},
           output(kKeysIn, "key", nullptr),
           output(kItemsIn, item, kKeysOnly)}};
}

// A sort with no operator orders keys by their images (device/operators.cuh). Its Spec::options is
// a cccl_sort_order_t, its outputs are pointers to the inputs' types, and this is its
// Call::parameters.
struct ByImage {
  uint32_t begin_bit;
  uint32_t end_bit;
  int* selector;  // holds 1; set to 0 if Shape::may_overwrite let the result end in the inputs
};

inline bool is_by_image(const Spec& spec) { return spec.operators.empty(); }
inline const ByImage& by_image(const Call& call) {
  return *static_cast<const ByImage*>(call.parameters);
}
inline int key_bits(const Spec& spec) {
  return static_cast<int>(8 * spec.iterators[kKeysIn].value.size);
}

// The arguments of one run of such a sort. A run that fails leaves the caller's selector alone.
class Order {
 public:
  explicit Order(int* selector) : callers_selector_(selector) {}

  [[nodiscard]] const ByImage* parameters() const { return &parameters_; }
  void read(const Spec& spec, const RunArguments& arguments, int begin_bit, int end_bit);
  [[nodiscard]] cccl_status_t finish(cccl_status_t status) const {
    if (status == CCCL_SUCCESS) *callers_selector_ = selector_;
    return status;
  }

 private:
  int* callers_selector_;
  int selector_ = 0;
  ByImage parameters_{};
};

// Description::check_build of such a sort.
void check_by_image(const Spec& spec, Problems& problems);

inline bool has_items(const Spec& spec) { return !spec.iterators[kItemsIn].is_absent(); }
inline bool has_comparator(const Spec& spec) {
  return !is_by_image(spec) && spec.operators[0].function.has_value();
}

// Whether the output for this input is a pointer to the same type.
inline bool keeps_type(const Spec& spec, Slot in) {
  const Iterator& out = spec.iterators[in + kKeysOut];
  return !out.custom && out.value == spec.iterators[in].value;
}

inline bool reads_iterator(const Spec& spec) {
  return spec.iterators[kKeysIn].custom || spec.iterators[kItemsIn].custom;
}

}  // namespace cccl_c::sorts
