#include "model/shape.hpp"

#include "model/limits.hpp"
#include "model/rules.hpp"

namespace cccl_c {

Shape Shape::of_equal_segments(uint64_t outer, uint64_t length, uint64_t inner) {
  Problems problems;
  problems.check([&] { check_item_count(outer, "outer", false); });
  problems.check([&] { check_item_count(length, "length", false); });
  problems.check([&] { check_item_count(inner, "inner", false); });
  problems.raise_if_any();
  const __uint128_t segments = __uint128_t{outer} * inner;
  if (segments > limits::kItems || segments * length > limits::kItems) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, "outer",
                  "x length x inner is {} x {} x {}, but the limit for elements and for segments "
                  "is {}",
                  outer, length, inner, limits::kItems)
        .hint("pass three sizes in elements, not strides; or split the job into parts");
  }
  return {.count = outer * inner, .length = length, .inner = inner};
}

}  // namespace cccl_c
