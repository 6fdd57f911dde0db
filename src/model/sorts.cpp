#include "model/sorts.hpp"

#include "model/rules.hpp"

namespace cccl_c::sorts {

void check_by_image(const Spec& spec, Problems& problems) {
  problems.check([&] {
    check_enum(static_cast<int>(spec.options), CCCL_DESCENDING, "sort_order", "cccl_sort_order_t");
  });
  if (const Type& key = spec.iterators[kKeysIn].value; key.is_struct()) {
    problems.add(refusal(CCCL_ERROR_TYPE_MISMATCH, spec.description->iterators[kKeysIn].name,
                         "has type {}, but only primitive keys have bits to sort by", key)
                     .hint("sort structs with a comparator, in merge sort or its segmented form"));
  }
  if (!keeps_type(spec, kKeysIn) || !keeps_type(spec, kItemsIn)) {
    problems.add(invalid("build", "has outputs that differ from its inputs"));
  }
}

}  // namespace cccl_c::sorts
