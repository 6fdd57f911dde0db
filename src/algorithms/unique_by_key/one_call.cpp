#include "algorithms/one_call.hpp"
#include "algorithms/unique_by_key/unique_by_key.hpp"
#include "model/rules.hpp"

namespace cccl_c::unique_by_key {

void run_in_one_call(const void* in, void* out, uint64_t n, cccl_type_enum type,
                     uint64_t* num_unique, cccl_stream_t stream) {
  Problems problems;
  problems.check([&] { check_item_count(n, "n", true); });
  problems.check([&] { one_call::check_primitive(type, "type"); });
  problems.raise_if_any();

  const Iterator keys{Type::primitive(type)};
  const Iterator none = Iterator::absent();
  one_call::run(keys_only,
                {.description = &keys_only.description,
                 .iterators = {keys, none, keys, none, {Type::primitive(CCCL_UINT64)}},
                 .operators = {{CCCL_EQUAL_TO}}},
                {.function = "cccl_unique",
                 .iterators = {const_cast<void*>(in), nullptr, out, nullptr, num_unique},
                 .n = n,
                 .stream = stream},
                {"in", nullptr, "out", nullptr, "num_unique"});
}

}  // namespace cccl_c::unique_by_key
