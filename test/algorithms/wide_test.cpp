// Wide elements have GPU kernels of their own. The CPU has one path for all sizes.
#include <cuda_runtime_api.h>

#include "algorithms/scenario.hpp"
#include "algorithms/segments.hpp"

using namespace cccl_test;

namespace {

constexpr Setup kThroughBoth{.in = Access::iterator, .out = Access::iterator};
constexpr std::array kSegmentedFolds{
    Algorithm::segmented_reduce, Algorithm::segmented_inclusive_scan,
    Algorithm::equal_segmented_reduce, Algorithm::equal_segmented_inclusive_scan};

// On both sides of 8 MiB, from which a scan gives each lane a chunk of its own.
Sizes across_levels(size_t bytes) {
  return {0, 1, 97, 1025, 9001, (8 << 20) / bytes, (8 << 20) / bytes + 1, 70'000'003 / bytes};
}

// What the driver has reserved for stacks since this was made.
class StackMemory {
 public:
  StackMemory() { REQUIRE(cudaDeviceSetLimit(cudaLimitStackSize, kUsual) == cudaSuccess); }

  [[nodiscard]] static size_t bytes() {
    size_t limit = 0;
    cudaDeviceProp device{};
    REQUIRE(cudaDeviceGetLimit(&limit, cudaLimitStackSize) == cudaSuccess);
    REQUIRE(cudaGetDeviceProperties(&device, 0) == cudaSuccess);
    return (limit - kUsual) * device.multiProcessorCount * device.maxThreadsPerMultiProcessor;
  }

 private:
  static constexpr size_t kUsual = 1024;
};

constexpr size_t kMostStackMemory = 256 << 20;

void run_every_algorithm(Target target, cccl_type_info element, bool through_iterators) {
  const Setup setup = through_iterators ? kThroughBoth : Setup{};
  const SegmentSetup of_segments = through_iterators ? kThroughIterators : SegmentSetup{};
  const auto layouts = [](Algorithm algorithm) -> Layouts {
    if (has_offsets(algorithm)) return {Layout::of_lengths("each class", {3, 200, 5000})};
    return {Layout::equal(2, 2500, 1), Layout::equal(1, 700, 3)};
  };
  const StackMemory stacks;
  const auto check_stacks = [&](const std::string& after) {
    INFO(after << " of " << name_of(element) << ", " << describe(setup));
    CHECK(stacks.bytes() < kMostStackMemory);
  };

  check_reduce_and_scan(target, 0, affine_fold(element), {5000}, setup);
  check_stacks("reduce and scan");
  for (const Algorithm algorithm : kSegmentedFolds) {
    check_segmented_fold(target, algorithm, affine_fold(element), layouts(algorithm), of_segments);
    check_stacks(run_function(algorithm));
  }
  for (const Algorithm algorithm : algorithms_with_reference()) {
    Scenario scenario(algorithm, element);
    scenario.iterators = through_iterators ? (1U << scenario.types.size()) - 1 : 0;
    check_scenario(target, scenario, {5000});
    check_stacks(run_function(algorithm));
  }
  const Sort sort = coarse_sort(element).with_items(element);
  check_sort(target, sort, {5000}, setup);
  check_stacks("merge sort");
  SegmentSorter(target, Algorithm::segmented_merge_sort, sort, of_segments)
      .check(layouts(Algorithm::segmented_merge_sort), {Keys::random});
  check_stacks("segmented sort");
}

}  // namespace

GPU_TEST("Wide totals fold in registers through every level", "[wide]") {
  size_t turn = 0;
  for (const cccl_type_info element :
       {record(64, 16), record(72, 8), record(100, 4), record(136, 8), record(512, 8)}) {
    check_reduce_and_scan(target, turn++, affine_fold(element), across_levels(element.size));
  }
}

GPU_TEST("Wide totals fold in shared memory through every level", "[wide]") {
  size_t turn = 0;
  for (const cccl_type_info element :
       {record(33, 1), record(70, 2), record(520, 8), record(2048, 128), record(4095, 1)}) {
    check_reduce_and_scan(target, turn++, affine_fold(element), across_levels(element.size));
  }
}

GPU_TEST("Wide elements fold through iterators, LTO-IR and portable kernels", "[wide]") {
  size_t turn = 0;
  for (const size_t bytes : {72, 288, 1032}) {
    const cccl_type_info element = record(bytes, 8);
    check_reduce_and_scan(target, turn++, affine_fold(element), across_levels(bytes), kThroughBoth);
    check_reduce_and_scan(target, turn++, affine_fold(element, Code::ltoir),
                          few_sizes(target, bytes), {.portable = true});
  }
}

GPU_TEST("Elements of up to 64 bytes fold where they are passed by value", "[wide]") {
  size_t turn = 0;
  for (const cccl_type_info element : {record(34, 2), record(56, 8), record(64, 16)}) {
    check_reduce_and_scan(target, turn++, affine_fold(element), across_levels(element.size),
                          kThroughBoth);
  }
}

GPU_TEST("Wide structs of one size fold together, whatever their alignments", "[wide]") {
  for (const size_t bytes : {192, 1024}) {
    Fold fold = affine_fold(record(bytes, 8));
    fold.in = record(bytes, 1);
    fold.out = record(bytes, 64);
    check_reduce_and_scan(target, 1, fold, few_sizes(target, bytes), {.in = Access::iterator});
    check_reduce_and_scan(target, 2, fold, few_sizes(target, bytes), {.out = Access::iterator});
  }
}

GPU_TEST("A wide future init may lie in the output", "[wide]") {
  const Fold fold = affine_fold(record(136, 8));
  Random random(1);
  const Array input = fold.generate(fold.in, 700'001, random);
  const Array running = running_values(fold, input, input[0]);
  const Buffer data(target, input.bytes);
  Call call(target, Algorithm::inclusive_scan_future_value);
  call.in = call.out = call.future_init = cccl_make_pointer(data.data(), fold.in);
  call.op = fold.op;
  call.init = cccl_make_value(input[0], fold.in);
  call.n = input.size();
  Build(call).run(call);
  CHECK(std::ranges::equal(data.read(), running.slice(1, input.size())));
}

GPU_TEST("Wide segments fold through iterators and in graphs", "[wide][segments]") {
  for (const Algorithm algorithm : kSegmentedFolds) {
    check_segmented_fold(target, algorithm, affine_fold(record(72, 8)), Scale::small(target, 72),
                         kThroughIterators);
    check_segmented_fold(target, algorithm, affine_fold(record(200, 8)), Scale::small(target, 200),
                         {.is_captured = true});
  }
}

GPU_TEST("Large equal segments of wide elements fold in chunks", "[wide][segments]") {
  for (const Algorithm algorithm : {kSegmentedFolds[2], kSegmentedFolds[3]}) {
    check_segmented_fold(target, algorithm, affine_fold(record(136, 8)),
                         {Layout::equal(20'000, 5, 1), Layout::equal(1500, 61, 1),
                          Layout::equal(3, 40'001, 1), Layout::equal(2, 9001, 7)});
  }
}

// Their pieces are more than the queue holds.
GPU_TEST("Many long segments of wide elements may overlap", "[wide][segments]") {
  constexpr int64_t kItems = 600;
  Layout layout{"overlapping", kItems};
  for (int64_t i = 0; i < 4000; ++i) {
    layout.starts.push_back(i % 7);
    layout.ends.push_back(i % 100 == 0 ? 20 : kItems - i % 5);
  }
  Fold fold = affine_fold(record(4096, 8));
  // Only the first word takes part, to spare the reference.
  fold.op = make_op(Code::source, "first", R"(
    void first(const uint64_t* f, const uint64_t* g, uint64_t* r) {
      for (int i = 0; i < 512; ++i) r[i] = i == 0 ? f[0] + g[0] : g[i];
    })");
  fold.combine = [](const uint8_t* f, const uint8_t* g, uint8_t* result) {
    uint64_t left = 0;
    uint64_t right = 0;
    std::memcpy(&left, f, sizeof left);
    std::memcpy(&right, g, sizeof right);
    std::memmove(result, g, 4096);
    left += right;
    std::memcpy(result, &left, sizeof left);
  };
  check_segmented_fold(target, Algorithm::segmented_reduce, fold, {layout});
}

GPU_TEST("Runs of wide values of every length are reduced by key", "[wide][scenario]") {
  for (const size_t bytes : {72, 1024}) {
    check_scenario(target, {Algorithm::reduce_by_key, type(CCCL_INT32), record(bytes, 8)},
                   {0, 1, 300, 40'000'000 / bytes},
                   {Kept::none, Kept::few, Kept::half, Kept::all, Kept::stretches});
  }
}

// The driver keeps a kernel's stack for every thread that the GPU can hold, until the context ends.
GPU_TEST("Elements of 56 bytes take little memory for stacks", "[wide][stack]") {
  run_every_algorithm(target, record(56, 8), true);
}
GPU_TEST("Elements of 128 bytes take little memory for stacks", "[wide][stack]") {
  run_every_algorithm(target, record(128, 4), true);
}
GPU_TEST("Elements of 512 bytes take little memory for stacks", "[wide][stack]") {
  run_every_algorithm(target, record(512, 8), false);
}
GPU_TEST("Iterators over 512 bytes take little memory for stacks", "[wide][stack]") {
  run_every_algorithm(target, record(512, 8), true);
}
GPU_TEST("The widest elements take little memory for stacks", "[wide][stack]") {
  run_every_algorithm(target, record(4096, 8), false);
}
GPU_TEST("Iterators over the widest take little memory for stacks", "[wide][stack]") {
  run_every_algorithm(target, record(4095, 1), true);
}

GPU_TEST("An operator's own large array does take memory for stacks", "[wide][stack]") {
  const StackMemory stacks;
  Fold fold = builtin_fold(CCCL_PLUS, CCCL_UINT32);
  fold.op = make_op(Code::source, "add", R"(
    void add(const unsigned* a, const unsigned* b, unsigned* r) {
      volatile unsigned kept[1024];
      kept[*b % 1024] = *a;
      *r = kept[*b % 1024] + *b;
    })");
  check_fold(target, Algorithm::reduce, fold, {100});
  CHECK(stacks.bytes() > kMostStackMemory / 4);
}
