// Temporary storage: the size query, and what earlier runs leave behind in it.
#include "algorithms/sort.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

void forget_pointers(Call& call) {
  for (const IteratorArgument& argument : iterator_arguments(call.algorithm)) {
    (call.*argument.member).state = nullptr;
  }
}

// Asks for the size with many numbers and shapes of segments. most(n, segments) is its bound.
void check_segments_storage(Call call, const std::function<size_t(size_t, size_t)>& most) {
  const Build build(call);
  forget_pointers(call);
  for (const size_t n : {size_t{1} << 26, size_t{10} << 26}) {
    for (const size_t segments :
         {size_t{1}, size_t{512}, n / 69'121, n / 4096, n / 256, n / 4, n}) {
      for (const size_t inner : {size_t{1}, segments}) {
        INFO(run_function(call.algorithm)
             << ", " << n << " items in " << segments << ", inner " << inner);
        call.n = has_offsets(call.algorithm) ? n : n / segments;
        call.count = segments;
        call.outer = segments / inner;
        call.inner = inner;
        CHECK(build.storage_bytes(call) <= most(n, segments));
      }
    }
  }
}

}  // namespace

TARGET_TEST("The size query needs no data and writes none", "[storage]") {
  for (const Algorithm algorithm : builds_with_storage()) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    const Build build(sample.call);
    const size_t bytes = build.storage_bytes(sample.call);
    must(cccl_synchronize(nullptr));
    CHECK(sample.output_untouched());

    Call& call = sample.call;
    forget_pointers(call);
    CHECK(build.storage_bytes(call) == bytes);
    call.n = 0;
    CHECK(build.storage_bytes(call) >= 1);
  }
}

TARGET_TEST("Storage stays within its stated share of a large input", "[storage]") {
  constexpr size_t kItems = size_t{1} << 28;
  for (const Algorithm algorithm : builds_with_storage()) {
    if (has_offsets(algorithm) || has_equal_segments(algorithm)) continue;  // see below
    for (const bool custom : {false, true}) {
      INFO(run_function(algorithm) << (custom ? " with source" : " with a built-in"));
      Sample sample(target, algorithm);
      Call& call = sample.call;
      if (custom) use_source(call);
      const Build build(call);
      forget_pointers(call);
      call.n = kItems;
      CHECK(build.storage_bytes(call) <=
            (is_sort(algorithm) ? 8 * kItems * 11 / 10 : 4 * kItems / 100));
    }
  }
}

GPU_TEST("A sort of single bytes needs at most a tenth more than a copy", "[storage]") {
  const Sample sample(target, Algorithm::merge_sort);
  Call call = sample.call;
  call.in = call.out = cccl_make_pointer(nullptr, cccl_make_type(CCCL_INT8));
  call.in_items = call.out_items = call.in;
  call.n = 100'000'000;
  CHECK(Build(call).storage_bytes(call) <= call.n * 11 / 10);
}

// Leftovers of a run look more like valid state than any fill does.
TARGET_TEST("One oversized storage serves run after run with no wait between", "[storage]") {
  const Deadline deadline;
  const Stream stream(target);
  const size_t large = target == Target::gpu ? 1'200'007 : 200'003;
  const Buffer storage(target, 40 * large + (64 << 20), 3);
  std::vector<std::unique_ptr<Sample>> samples;
  std::vector<std::unique_ptr<Build>> builds;
  for (const Algorithm algorithm : affordable(target, builds_with_storage())) {
    for (const size_t n : {large, large, size_t{70'001}, size_t{70'001}, size_t{100}}) {
      samples.push_back(std::make_unique<Sample>(target, algorithm, n, samples.size()));
      samples.back()->call.stream = stream;
      builds.push_back(std::make_unique<Build>(samples.back()->call));
    }
  }
  // In order, and then with the algorithms mixed.
  for (const size_t stride : {1, 23}) {
    for (const auto& sample : samples) sample->clear_output();
    for (size_t i = 0; i < samples.size(); ++i) {
      const size_t next = i * stride % samples.size();
      must(builds[next]->start(samples[next]->call, storage));
    }
    must(cccl_synchronize(stream));
    for (const auto& sample : samples) {
      INFO(run_function(sample->call.algorithm) << ", n = " << sample->call.n);
      CHECK_NOTHROW(sample->verify());
    }
  }
  storage.check_guards();
}

TARGET_TEST("An empty input needs no data", "[storage]") {
  for (const Algorithm algorithm : every_build()) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm, 0);
    const Build build(sample.call);
    Call& call = sample.call;
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      if (argument.length == 0) (call.*argument.member).state = nullptr;
    }
    CHECK_NOTHROW(sample.run_and_verify(build));
  }
}

TARGET_TEST("Data pointers may be NULL at build", "[storage]") {
  for (const Algorithm algorithm : every_build()) {
    INFO(run_function(algorithm));
    const Sample sample(target, algorithm);
    Call call = sample.call;
    forget_pointers(call);
    if (is_sort(algorithm)) call.in_items = sample.call.in_items;  // or keys only
    CHECK_NOTHROW(sample.run_and_verify(Build(call)));
  }
}

TARGET_TEST("Segments of any number and length need little storage", "[storage][segments]") {
  for (const Algorithm algorithm : every_algorithm()) {
    if (!has_offsets(algorithm) && !has_equal_segments(algorithm)) continue;
    const Sample sample(target, algorithm);
    check_segments_storage(sample.call, [&](size_t n, size_t segments) {
      return is_sort(algorithm) ? 8 * n * 11 / 10 + 16 * segments : (64 << 20) + 4 * n / 100;
    });
  }
}

GPU_TEST("A segmented scan of very many bytes needs under 1% of them", "[storage][segments]") {
  Call call = Sample(target, Algorithm::segmented_inclusive_scan).call;
  int8_t init = 0;
  call.in = call.out = cccl_make_pointer(nullptr, type(CCCL_INT8));
  call.op = cccl_make_builtin_op(CCCL_PLUS);
  call.init = cccl_make_value(&init, type(CCCL_INT8));
  const Build build(call);
  forget_pointers(call);
  call.n = size_t{1} << 37;
  call.count = call.n / 4096;
  CHECK(build.storage_bytes(call) <= call.n / 100);
}

GPU_TEST("A segmented sort of any key needs at most a tenth more than a copy",
         "[storage][segments]") {
  for (const Sort& sort :
       {builtin_sort(CCCL_LESS, CCCL_INT8),
        builtin_sort(CCCL_LESS, CCCL_INT8).with_items(type(CCCL_INT8)),
        builtin_sort(CCCL_LESS, CCCL_FLOAT16), builtin_sort(CCCL_LESS, CCCL_FLOAT64),
        coarse_sort(type(CCCL_UINT8)), coarse_sort(record(12, 4)), coarse_sort(record(100, 4))}) {
    const size_t bytes = sort.key.size + (sort.item ? sort.item->size : 0);
    INFO(sort.name << " on " << name_of(sort.key) << ", " << bytes << " bytes with the item");
    for (const Algorithm algorithm :
         {Algorithm::segmented_merge_sort, Algorithm::equal_segmented_sort}) {
      const Sample sample(target, algorithm);
      Call call = sample.call;
      call.in = call.out = cccl_make_pointer(nullptr, sort.key);
      call.in_items = call.out_items =
          sort.item ? cccl_make_pointer(call.in_items.state, *sort.item) : call.in;
      call.op = sort.op;
      check_segments_storage(
          call, [&](size_t n, size_t segments) { return bytes * n * 11 / 10 + 16 * segments; });
    }
  }
}
