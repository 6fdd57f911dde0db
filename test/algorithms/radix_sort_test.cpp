// Radix sort: its order, its windows of bits, and where the result ends.
#include "algorithms/segments.hpp"

using namespace cccl_test;

namespace {

constexpr Algorithm kRadix = Algorithm::radix_sort;

Sort pairs(cccl_sort_order_t order, cccl_type_enum key) {
  return image_sort(order, key).with_items(type(CCCL_UINT32));
}

size_t many_tiles(Target target) { return target == Target::gpu ? 1'100'003 : 140'001; }

// Sorts with each key's position as its value, and gives the values.
template <class T>
std::vector<uint32_t> order_of(Target target, Algorithm algorithm, cccl_sort_order_t order,
                               cccl_type_enum key, const std::vector<T>& keys) {
  std::vector<uint32_t> positions;
  while (positions.size() < keys.size()) positions.push_back(positions.size());
  const Buffer in(target, bytes_of(keys));
  const Buffer out(target, in.size());
  const Buffer values_in(target, bytes_of(positions));
  const Buffer values_out(target, values_in.size());
  const Buffer offsets(target, bytes_of(std::vector<size_t>{0, keys.size()}));
  Call call(target, algorithm);
  call.in = cccl_make_pointer(in.data(), type(key));
  call.out = cccl_make_pointer(out.data(), type(key));
  call.in_items = cccl_make_pointer(values_in.data(), type(CCCL_UINT32));
  call.out_items = cccl_make_pointer(values_out.data(), type(CCCL_UINT32));
  call.starts = cccl_make_pointer(offsets.data(), type(CCCL_INT64));
  call.ends = cccl_make_pointer(offsets.data() + 8, type(CCCL_INT64));
  call.order = order;
  call.n = keys.size();
  call.count = 1;
  call.end_bit = 8 * sizeof(T);
  Build(call).run(call);
  positions = values_out.read_as<uint32_t>();
  std::vector<T> moved;
  for (const uint32_t position : positions) moved.push_back(keys.at(position));
  CHECK(difference(type(key), out.read(), bytes_of(moved)) == kNothing);
  return positions;
}

}  // namespace

TARGET_TEST("Radix sort orders keys at every size", "[radix]") {
  SegmentSorter sorter(target, kRadix, image_sort(CCCL_ASCENDING, CCCL_INT32));
  sorter.check(
      whole_arrays(target == Target::gpu ? tile_edges(target, 16) : few_sizes(target, 16)));
  sorter.check(whole_arrays(Sizes(2, many_tiles(target))), {Keys::sorted, Keys::reversed});
}

TARGET_TEST("Radix sort keeps tied pairs in order", "[radix]") {
  SegmentSorter(target, kRadix, pairs(CCCL_DESCENDING, CCCL_FLOAT32))
      .check(whole_arrays(many_sizes(target, target == Target::gpu ? 8 : 128)));
}

GPU_TEST("Radix sort orders millions of keys", "[radix]") {
  const Layouts layouts = whole_arrays({4 << 20, 3'000'017, kLargeSort});
  SegmentSorter(target, kRadix, image_sort(CCCL_ASCENDING, CCCL_INT32)).check(layouts);
  SegmentSorter(target, kRadix, pairs(CCCL_DESCENDING, CCCL_FLOAT32)).check(layouts);
}

TARGET_TEST("Radix sort orders every key type both ways", "[radix]") {
  const size_t large = many_tiles(target) / 4;
  const Layouts layouts = whole_arrays({1, 100, 5003, 5003, large, large});
  for (const cccl_type_enum key : kPrimitives) {
    const bool has_items = key % 2 == 0;
    for (const cccl_sort_order_t order : {CCCL_ASCENDING, CCCL_DESCENDING}) {
      const Sort sort = image_sort(order, key);
      SegmentSorter(
          target, kRadix,
          has_items == (order == CCCL_ASCENDING) ? sort.with_items(type(CCCL_INT64)) : sort)
          .check(layouts, {Keys::random, Keys::special});
    }
  }
}

TARGET_TEST("Radix sort looks only at its window of bits", "[radix]") {
  const Layouts layouts = whole_arrays({33, 3001, 3001, many_tiles(target) / 8});
  for (const Sort& sort :
       {pairs(CCCL_DESCENDING, CCCL_FLOAT32), image_sort(CCCL_ASCENDING, CCCL_INT32),
        pairs(CCCL_ASCENDING, CCCL_UINT64)}) {
    SegmentSorter sorter(target, kRadix, sort);
    const int width = static_cast<int>(8 * sort.key.size);
    for (const auto& [begin, end] : {std::pair{0, 1},
                                     {0, 8},
                                     {0, 9},
                                     {3, 7},
                                     {5, 21},
                                     {7, 31},
                                     {8, 32},
                                     {1, width},
                                     {width - 11, width},
                                     {width - 1, width}}) {
      sorter.set_bits(begin, end);
      sorter.check(layouts, {Keys::random, Keys::special, Keys::random});
    }
  }
}

TARGET_TEST("An empty window of bits keeps the order over many tiles", "[radix]") {
  SegmentSorter sorter(target, kRadix, pairs(CCCL_DESCENDING, CCCL_FLOAT32));
  for (const int bit : {0, 13, 32}) {
    sorter.set_bits(bit, bit);
    sorter.check(whole_arrays({7, 7, 7, many_tiles(target), many_tiles(target)}), {Keys::random});
  }
}

TARGET_TEST("Radix sort moves structs and reads iterators", "[radix]") {
  const Layouts layouts = whole_arrays({0, 1, 300, 5003, 70'001});
  const Sort sort = image_sort(CCCL_ASCENDING, CCCL_UINT16);
  SegmentSorter(target, kRadix, sort.with_items(record(7, 1))).check(layouts);
  SegmentSorter(target, kRadix, sort.with_items(record(136, 8))).check(layouts);
  SegmentSorter(target, kRadix, sort.with_items(sort.key), {.data = {.in = Access::iterator}})
      .check(layouts);
}

GPU_TEST("Radix sort runs in graphs and by portable kernels", "[radix][graph]") {
  SegmentSorter(target, kRadix, pairs(CCCL_ASCENDING, CCCL_INT32),
                {.data = {.portable = true}, .is_captured = true})
      .check(whole_arrays({0, 100, 70'001, many_tiles(target)}));
}

// These are spelled out, so that they rest on no reference.
TARGET_TEST("Zeros of both signs tie and NaNs go by their signs", "[radix][ssort]") {
  using Order = std::vector<uint32_t>;
  // +0, -0, +NaN, -1, -0, -NaN, +0, +infinity
  const std::vector<uint32_t> keys{0,          0x80000000, 0x7FC00000, 0xBF800000,
                                   0x80000000, 0xFFC00000, 0,          0x7F800000};
  for (const Algorithm algorithm : {kRadix, Algorithm::segmented_sort}) {
    INFO(run_function(algorithm));
    CHECK(order_of(target, algorithm, CCCL_ASCENDING, CCCL_FLOAT32, keys) ==
          Order{5, 3, 0, 1, 4, 6, 7, 2});
    CHECK(order_of(target, algorithm, CCCL_DESCENDING, CCCL_FLOAT32, keys) ==
          Order{2, 7, 0, 1, 4, 6, 3, 5});
  }
}

TARGET_TEST("Keys that a double cannot tell apart are sorted", "[radix][ssort]") {
  constexpr uint64_t kLarge = uint64_t{1} << 63;
  const std::vector<uint64_t> keys{kLarge + 2, kLarge - 1, kLarge + 1, kLarge, kLarge - 2};
  for (const Algorithm algorithm : {kRadix, Algorithm::segmented_sort}) {
    INFO(run_function(algorithm));
    CHECK(order_of(target, algorithm, CCCL_ASCENDING, CCCL_UINT64, keys) ==
          std::vector<uint32_t>{4, 1, 3, 2, 0});
  }
}
