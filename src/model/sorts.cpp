#include "model/sorts.hpp"

#include "model/arguments.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::sorts {

void Order::read(const Spec& spec, const RunArguments& arguments, int begin_bit, int end_bit) {
  const int bits = key_bits(spec);
  if (begin_bit < 0 || begin_bit > end_bit || end_bit > bits) {
    throw Error(CCCL_ERROR_INVALID_ARGUMENT,
                "begin_bit and end_bit are {} and {}, which is no range within the {} bits of {}",
                begin_bit, end_bit, bits, spec.iterators[kKeysIn].value)
        .argument(end_bit < 0 || end_bit > bits ? "end_bit" : "begin_bit")
        .hint("pass 0 and {} to sort by the whole key", bits);
  }
  int* const selector = callers_selector_;
  require(selector, "selector", "the address of an int, in host memory");
  if (!host_can_write(selector, sizeof *selector)) {
    throw invalid("selector", "({}) is not memory that the CPU can write",
                  static_cast<void*>(selector))
        .hint("pass the address of an int, in host memory");
  }
  const bool is_idle = arguments.n == 0 || (has_offsets(spec) && arguments.shape.count == 0);
  selector_ = arguments.storage == nullptr || (is_idle && arguments.shape.may_overwrite) ? 0 : 1;
  parameters_ = {static_cast<uint32_t>(begin_bit), static_cast<uint32_t>(end_bit), &selector_};
}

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
