// Segmented reduce and scans, with offsets and with equal segments.
#include <cmath>
#include <numeric>

#include "algorithms/segments.hpp"

using namespace cccl_test;

namespace {

constexpr Algorithm kReduce = Algorithm::segmented_reduce;
constexpr Algorithm kScan = Algorithm::segmented_inclusive_scan;
constexpr Algorithm kEqualReduce = Algorithm::equal_segmented_reduce;
constexpr Algorithm kEqualScan = Algorithm::equal_segmented_inclusive_scan;
constexpr std::array kFolds{kReduce, kScan, kEqualReduce, kEqualScan};

void check_sums(Target target, Algorithm algorithm) {
  check_segmented_fold(target, algorithm, builtin_fold(CCCL_PLUS, CCCL_INT32), Scale::full(target));
}

void check_order(Target target, Algorithm algorithm) {
  check_segmented_fold(target, algorithm, affine_fold(type(CCCL_UINT32)), Scale::full(target),
                       {.offset_type = CCCL_INT64});
}

void check_structs(Target target, const std::vector<cccl_type_info>& elements) {
  for (const cccl_type_info element : elements) {
    for (const Algorithm algorithm : kFolds) {
      check_segmented_fold(target, algorithm, affine_fold(element),
                           Scale::small(target, element.size));
    }
  }
}

Fold widening_sum() {
  Fold fold = builtin_fold(CCCL_PLUS, CCCL_INT64);
  fold.in = type(CCCL_INT8);
  fold.out = type(CCCL_INT32);
  return fold;
}

}  // namespace

TARGET_TEST("Segmented reduce sums every layout", "[segments][sreduce]") {
  check_sums(target, kReduce);
}
TARGET_TEST("Segmented scans sum every layout", "[segments][sscan]") { check_sums(target, kScan); }
TARGET_TEST("Equal segments reduce in every shape", "[segments][sreduce]") {
  check_sums(target, kEqualReduce);
}
TARGET_TEST("Equal segments scan in every shape", "[segments][sscan]") {
  check_sums(target, kEqualScan);
}

TARGET_TEST("Segmented reduce keeps operands in order", "[segments][sreduce]") {
  check_order(target, kReduce);
}
TARGET_TEST("Segmented scans keep operands in order", "[segments][sscan]") {
  check_order(target, kScan);
}
TARGET_TEST("Equal segments reduce in order", "[segments][sreduce]") {
  check_order(target, kEqualReduce);
}
TARGET_TEST("Equal segments scan in order", "[segments][sscan]") {
  check_order(target, kEqualScan);
}

// Rows of odd length start at every alignment.
GPU_TEST("Long equal rows are each spread over several blocks", "[segments][sreduce]") {
  const Layouts few{Layout::equal(1, 17'000, 1), Layout::equal(5, 300'007, 1),
                    Layout::equal(40, 21'001, 1)};
  for (const cccl_type_info element : {record(3, 1), record(12, 4), record(32, 8)}) {
    check_segmented_fold(target, kEqualReduce, affine_fold(element), few);
  }
  const Fold sum = builtin_fold(CCCL_PLUS, CCCL_INT8);
  check_segmented_fold(target, kEqualReduce, sum, few, {.is_captured = true});
  check_segmented_fold(target, kEqualReduce, sum, {Layout::equal(260, 135'001, 1)});
}

TARGET_TEST("Segments of odd-sized structs are folded", "[segments][sreduce][sscan]") {
  check_structs(target, {record(7, 1)});
}

TARGET_TEST("Segments of wide structs are folded", "[segments][sreduce][sscan]") {
  check_structs(target, {record(136, 8)});
}

// The CPU has one path for all sizes.
GPU_TEST("Segments of small structs are folded", "[segments][sreduce][sscan]") {
  check_structs(target, {record(2, 2), record(12, 4), record(16, 16), record(40, 8)});
}

GPU_TEST("Segments of the widest structs are folded", "[segments][sreduce][sscan]") {
  for (const Algorithm algorithm : kFolds) {
    check_segmented_fold(target, algorithm, affine_fold(record(4096, 8)),
                         Scale{130, 600, 2500, 29});
  }
}

TARGET_TEST("Segments are folded through iterators", "[segments][sreduce][sscan]") {
  for (const Algorithm algorithm : kFolds) {
    check_segmented_fold(target, algorithm, affine_fold(type(CCCL_UINT16)), Scale::small(target),
                         kThroughIterators);
  }
}

TARGET_TEST("Segments of each width are folded by built-ins", "[segments][sreduce][sscan]") {
  for (const Algorithm algorithm : kFolds) {
    for (const Fold& fold :
         {builtin_fold(CCCL_PLUS, CCCL_UINT8), builtin_fold(CCCL_MAXIMUM, CCCL_BOOLEAN),
          builtin_fold(CCCL_MINIMUM, CCCL_FLOAT16), builtin_fold(CCCL_MULTIPLIES, CCCL_INT64),
          widening_sum()}) {
      check_segmented_fold(target, algorithm, fold, Scale::small(target),
                           {.offset_type = CCCL_UINT32});
    }
  }
}

TARGET_TEST("Offsets may be narrow integers", "[segments][sreduce][sscan]") {
  const Fold sum = builtin_fold(CCCL_PLUS, CCCL_INT32);
  check_segmented_fold(target, kReduce, sum, {Layout::of_lengths("to 255", {3, 0, 200, 52})},
                       {.offset_type = CCCL_UINT8});
  check_segmented_fold(target, kScan, sum, {Layout::of_lengths("to 32767", {3, 0, 32'000, 764})},
                       {.offset_type = CCCL_INT16});
}

GPU_TEST("Segments are folded in graphs", "[segments][sreduce][sscan][graph]") {
  for (const Algorithm algorithm : kFolds) {
    check_segmented_fold(target, algorithm, builtin_fold(CCCL_PLUS, CCCL_INT32),
                         Scale::small(target), {.is_captured = true});
  }
}

GPU_TEST("Segments are folded by LTO-IR and portable kernels", "[segments][sreduce][sscan]") {
  for (const Algorithm algorithm : kFolds) {
    check_segmented_fold(target, algorithm, affine_fold(type(CCCL_UINT64), Code::ltoir),
                         Scale::small(target), {.data = {.portable = true}});
  }
}

TARGET_TEST("No infinity crosses a boundary", "[segments][sreduce][sscan]") {
  Fold fold = builtin_fold(CCCL_PLUS, CCCL_FLOAT32);
  fold.generate = [finite = fold.generate](cccl_type_info element, size_t n, Random& random) {
    Array array = finite(element, n, random);
    for (size_t i = 5; i < n; i += 1 + random.below(i)) store(element.type, array[i], INFINITY);
    return array;
  };
  for (const Algorithm algorithm : kFolds) {
    check_segmented_fold(target, algorithm, fold, Scale::small(target));
  }
}

TARGET_TEST("Sums of floats in segments repeat bit for bit", "[segments][sreduce][sscan]") {
  const cccl_type_info element = type(CCCL_FLOAT32);
  const Scale scale = Scale::small(target);
  const float init = 0.1F;
  Random random(1);
  std::vector<float> values(2 * scale.huge + 8 * scale.longest * 16);
  for (float& value : values) value = static_cast<float>(random.below(1 << 24)) * 1e-3F - 8000;
  const Buffer in(target, bytes_of(values));
  for (const Algorithm algorithm : kFolds) {
    INFO(run_function(algorithm));
    Call call(target, algorithm);
    call.in = cccl_make_pointer(in.data(), element);
    call.out = call.in;
    call.starts = call.ends = cccl_make_pointer(nullptr, type(CCCL_INT64));
    call.op = cccl_make_builtin_op(CCCL_PLUS);
    call.init = cccl_make_value(&init, element);
    const Build build(call);
    sweep(layouts_for(algorithm, scale), [&](const Layout& layout, size_t) -> std::string {
      const Segments segments = layout.segments();
      const Buffer starts(target, bytes_of(layout.starts));
      const Buffer ends(target, bytes_of(layout.ends));
      layout.describe(call);
      call.starts.state = starts.data();
      call.ends.state = ends.data();
      const auto result = [&](uint8_t dirt) {
        Array array(element, is_reduce(algorithm) ? segments.size() : layout.n);
        const Buffer out(target, array.bytes.size());
        call.out.state = out.data();
        const Buffer storage(target, build.storage_bytes(call), 0, dirt);
        must(build.start(call, storage));
        must(cccl_synchronize(nullptr));
        array.bytes = out.read();
        return array;
      };
      const Array first = result(0);
      for (const uint8_t dirt : {0xFF, 1, 0}) {
        std::string wrong =
            difference_in_segments(result(dirt), first, segments, is_reduce(algorithm));
        if (!wrong.empty()) return wrong;
      }
      return "";
    });
  }
}

// Together they are far longer than the input, by which storage could have been sized.
TARGET_TEST("Many long segments of a reduce may overlap", "[segments][sreduce]") {
  constexpr size_t kItems = 400'009;
  Random random(1);
  std::vector<uint32_t> values(kItems);
  for (uint32_t& value : values) value = random();
  std::vector<uint32_t> sums(kItems + 1);
  std::partial_sum(values.begin(), values.end(), sums.begin() + 1);
  Layout layout{"overlapping", kItems};
  Array expected(type(CCCL_UINT32), target == Target::gpu ? 100'003 : 40);
  for (size_t i = 0; i < expected.size(); ++i) {
    const size_t start = random.below(kItems / 2);
    const size_t end = start + random.below(kItems / 2);
    layout.starts.push_back(static_cast<int64_t>(start));
    layout.ends.push_back(static_cast<int64_t>(end));
    store(CCCL_UINT32, expected[i], sums[end] - sums[start]);
  }
  const Buffer in(target, bytes_of(values));
  const Buffer starts(target, bytes_of(layout.starts));
  const Buffer ends(target, bytes_of(layout.ends));
  for (const Algorithm form : {kReduce, Algorithm::segmented_reduce_bounded}) {
    INFO(run_function(form));
    const Buffer out(target, expected.bytes.size());
    Call call(target, form);
    layout.describe(call);
    call.in = cccl_make_pointer(in.data(), expected.type);
    call.out = cccl_make_pointer(out.data(), expected.type);
    call.starts = cccl_make_pointer(starts.data(), type(CCCL_INT64));
    call.ends = cccl_make_pointer(ends.data(), type(CCCL_INT64));
    call.op = cccl_make_builtin_op(CCCL_PLUS);
    call.init = cccl_make_value(sums.data(), expected.type);
    Build(call).run(call);
    Array actual(expected.type, 0);
    actual.bytes = out.read();
    CHECK(difference_in_segments(actual, expected, layout.segments(), true) == kNothing);
  }
}

TARGET_TEST("Reduce at the 3.6 level takes an init or none", "[segments][level]") {
  const Fold fold = affine_fold(type(CCCL_UINT32));
  const Sizes sizes = few_sizes(target, fold.in.size);
  Random random(1);
  const Array input = fold.generate(fold.in, sizes.back(), random);
  const Array init = fold.generate(fold.in, 1, random);
  for (const cccl_init_kind_t kind : {CCCL_VALUE_INIT, CCCL_NO_INIT}) {
    const bool has_init = kind == CCCL_VALUE_INIT;
    INFO((has_init ? "with an init" : "with no init"));
    const Array running = running_values(fold, input, has_init ? init[0] : nullptr);
    Flow flow(target, fold.in, fold.out, {});
    Call call(target, Algorithm::reduce);
    call.op = fold.op;
    if (has_init) call.init = cccl_make_value(init[0], fold.in);
    Build build(Algorithm::reduce);
    must(cccl_device_reduce_v306_build(&build.result.reduce, flow.in.descriptor,
                                       flow.out.descriptor, fold.op, fold.in, kind, CCCL_RUN_TO_RUN,
                                       call.cc_major, 0, nullptr, nullptr, nullptr, nullptr));
    const Bytes untouched(fold.out.size, Buffer::kFill);
    sweep(sizes, random, [&](size_t n, bool plain) {
      INFO(flow.prepare(input.slice(0, n), 1, plain, false, random));
      call.in = flow.in.descriptor;
      call.out = flow.out.descriptor;
      call.n = n;
      build.run(call);
      return flow.faults(n == 0 && !has_init ? ByteView(untouched) : running.slice(n, 1));
    });
  }
}
