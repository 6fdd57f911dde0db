// Lower and upper bounds, checked against the standard library's.
#include <algorithm>
#include <cmath>

#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

constexpr auto kLower = CCCL_BINARY_SEARCH_LOWER_BOUND;
constexpr auto kUpper = CCCL_BINARY_SEARCH_UPPER_BOUND;

struct Search {
  cccl_binary_search_mode_t mode;
  Sort sort;
  cccl_type_info value = sort.key;
  cccl_type_enum index = CCCL_INT64;
  Setup setup{};
  cccl_binary_search_mode_t acts_as = mode;  // differs for an order that is not strict
};

// Half of the values are elements of the data, where the type allows.
Array values_for(const Search& search, const Array& data, Keys pattern, size_t n, Random& random) {
  Sort of_values = search.sort;
  of_values.key = search.value;
  Array values = make_keys(of_values, pattern == Keys::special ? pattern : Keys::random, n, random);
  if (data.size() == 0 || search.value.type != data.type.type) return values;
  for (size_t i = 0; i < n; i += 2) {
    std::memcpy(values[i], data[random.below(data.size())], data.type.size);
  }
  return values;
}

// One build, and for each size of data one run. `most` bounds the number of values.
void check_search(Target target, const Search& search, const Sizes& sizes, size_t most) {
  const Sort& sort = search.sort;
  INFO((search.mode == kLower ? "lower" : "upper")
       << " bounds by " << sort.name << " of " << name_of(search.value) << " in "
       << name_of(sort.key) << " -> " << name_of(type(search.index)) << ", "
       << describe(search.setup));
  Flow flow(target, search.value, type(search.index), search.setup);
  Call call = call_for(target, Algorithm::binary_search, search.setup);
  call.mode = search.mode;
  call.op = sort.op;
  call.in = flow.in.descriptor;
  call.out = flow.out.descriptor;
  call.in_items = cccl_make_pointer(nullptr, sort.key);
  const Build build(call);

  Random random(sort.key.size);
  size_t turn = 0;
  sweep(sizes, random, [&](size_t n, bool plain) {
    const Keys pattern = std::array{Keys::random, Keys::few_values, Keys::random,
                                    sort.key.type == CCCL_STORAGE ? Keys::all_equal : Keys::special,
                                    Keys::random}[turn % 5];
    // A kernel may prepare differently for few values and for many.
    const size_t count = turn++ % 3 == 0 ? most : random.below(1 + (most >> random.below(12)));
    const Array unsorted = make_keys(sort, pattern, n, random);
    const Array data = gathered(unsorted, stable_order(sort, unsorted));
    const Array values = values_for(search, data, pattern, count, random);
    const Buffer data_buffer(target, data.bytes, plain ? 0 : data.type.alignment);
    const std::string placement = flow.prepare(values.bytes, count, plain, true, random);
    INFO(count << " values, " << name_of(pattern) << " data, " << placement);
    call.in = flow.in.descriptor;
    call.out = flow.out.descriptor;
    call.in_items.state = n != 0 ? data_buffer.data() : nullptr;
    call.n = n;
    call.count = count;
    build.run(call);

    std::vector<Number> ranks(n);
    for (size_t i = 0; i < n; ++i) ranks[i] = sort.rank(data[i]);
    const Number* first = ranks.data();
    const Array keys = converted(values, sort.key);
    Array expected(type(search.index), count);
    for (size_t i = 0; i < count; ++i) {
      const Number rank = sort.rank(keys[i]);
      store(search.index, expected[i],
            (search.acts_as == kLower ? std::lower_bound(first, first + n, rank)
                                      : std::upper_bound(first, first + n, rank)) -
                first);
    }
    const std::string wrong = flow.faults(expected.bytes);
    return wrong.empty()
               ? ""
               : fill_in("$0 values, $1 data, $2: $3", {count, name_of(pattern), placement, wrong});
  });
}

void check_search(Target target, const Search& search) {
  check_search(
      target, search,
      {0, 1, 2, 33, 1000, 1024, 8191, 8192, 8193, target == Target::gpu ? 120'011U : 20'011U},
      target == Target::gpu ? 100'003 : 2000);
}

}  // namespace

TARGET_TEST("Both bounds are found in data of any size", "[search]") {
  const bool is_gpu = target == Target::gpu;
  for (const auto mode : {kLower, kUpper}) {
    const Search search{mode, builtin_sort(CCCL_LESS, CCCL_INT32)};
    check_search(target, search, many_sizes(target, is_gpu ? 16 : 200), is_gpu ? 40'009 : 1000);
    check_search(target, search, {1000, 100'003}, is_gpu ? 1'200'007 : 70'001);
  }
}

TARGET_TEST("A built-in order searches with NaN last", "[search]") {
  for (const auto mode : {kLower, kUpper}) {
    check_search(target, {mode, builtin_sort(CCCL_LESS, CCCL_FLOAT32)});
    check_search(target, {mode, builtin_sort(CCCL_GREATER, CCCL_FLOAT64)});
  }
}

// Most pairs of 64-bit keys that are neighbours among the special values are one double.
TARGET_TEST("Data of every key type is searched", "[search]") {
  for (const cccl_type_enum key : kPrimitives) {
    check_search(target,
                 {.mode = key % 2 == 0 ? kLower : kUpper,
                  .sort = builtin_sort(key % 3 == 2 ? CCCL_GREATER : CCCL_LESS, key),
                  .index = std::array{CCCL_UINT32, CCCL_INT32, CCCL_UINT64, CCCL_INT64}[key % 4]});
  }
}

GPU_TEST("Wide elements are searched through iterators, and with other alignments", "[search]") {
  const Sizes sizes{0, 1, 2, 33, 1000};
  const Setup through{.in = Access::iterator, .out = Access::iterator};
  check_search(target, {.mode = kLower, .sort = coarse_sort(record(4096, 8)), .setup = through},
               sizes, 500);
  check_search(target, {kUpper, coarse_sort(record(64, 16)), record(64, 1)}, sizes, 500);
}

TARGET_TEST("A comparator searches structs", "[search]") {
  check_search(target, {kLower, coarse_sort(record(7, 1))});
  check_search(target, {kUpper, coarse_sort(record(136, 8))});
}

TARGET_TEST("Values are converted and may come from iterators", "[search]") {
  const Sort sort = builtin_sort(CCCL_LESS, CCCL_INT32);
  check_search(target, {kUpper, sort, type(CCCL_INT16), CCCL_INT32});
  check_search(
      target,
      {.mode = kLower, .sort = sort, .setup = {.in = Access::iterator, .out = Access::iterator}});
}

TARGET_TEST("An order that is not strict swaps the two bounds", "[search]") {
  Sort sort = builtin_sort(CCCL_LESS, CCCL_INT16);
  sort.name = "LESS_EQUAL";
  sort.op = cccl_make_builtin_op(CCCL_LESS_EQUAL);
  check_search(target, {.mode = kLower, .sort = sort, .acts_as = kUpper});
  check_search(target, {.mode = kUpper, .sort = sort, .acts_as = kLower});
}

TARGET_TEST("Data that is not sorted gives positions in range", "[search][sanitize]") {
  Random random(1);
  for (const size_t n : {1, 1000, 20'011}) {
    const Buffer data(target, random_array(type(CCCL_INT32), n, random).bytes);
    const Buffer values(target, random_array(type(CCCL_INT32), 5003, random).bytes);
    const Buffer out(target, 2 * values.size());
    for (const auto bound : {cccl_lower_bound, cccl_upper_bound}) {
      must(bound(data.data(), n, values.data(), 5003, CCCL_INT32,
                 reinterpret_cast<int64_t*>(out.data()), CCCL_LESS, nullptr));
      CHECK(std::ranges::max(out.read_as<uint64_t>()) <= n);
    }
  }
}

GPU_TEST("Every search kernel runs", "[search][sanitize]") {
  check_search(target, {kLower, builtin_sort(CCCL_LESS, CCCL_INT32)}, {1000, 33, 0, 70'001},
               70'001);
}
