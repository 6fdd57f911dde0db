// Sorts, checked against std::stable_sort.
#pragma once

#include <optional>

#include "algorithms/sweep.hpp"

namespace cccl_test {

struct Sort {
  [[nodiscard]] Sort with_items(cccl_type_info type) const;

  std::string name;
  cccl_type_info key;
  cccl_type_info out_key;
  cccl_op_t op;
  std::function<Number(const uint8_t* key)> rank;  // smaller goes first
  std::optional<cccl_type_info> item;
  std::optional<cccl_type_info> out_item;
};

Sort builtin_sort(cccl_op_kind_t order, cccl_type_enum key);

// Looks at a few bits at both ends of the key. The rest tells tied keys apart, which shows
// stability even without items.
Sort coarse_sort(cccl_type_info key, Code code = Code::source);

// A comparator in source that is <, on an integer type spelled `spelled`.
Sort source_sort(cccl_type_enum key, const std::string& spelled);

enum class Keys { random, few_values, all_equal, sorted, reversed, special };

const char* name_of(Keys pattern);
Array make_keys(const Sort& sort, Keys pattern, size_t n, Random& random);
std::vector<uint32_t> stable_order(const Sort& sort, const Array& keys);
Array gathered(const Array& array, const std::vector<uint32_t>& order);

// One build, many runs.
void check_sort(Target target, const Sort& sort, const Sizes& sizes, const Setup& setup = {},
                const std::vector<Keys>& patterns = {Keys::random});

}  // namespace cccl_test
