// The functions that need no build.
#include <cuda_runtime_api.h>

#include <cmath>
#include <future>

#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"
#include "support/graph.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

auto function_for(Algorithm algorithm) {
  return algorithm == Algorithm::reduce ? cccl_reduce
         : is_exclusive(algorithm)      ? cccl_exclusive_scan
                                        : cccl_inclusive_scan;
}

void check_one_call(Target target, Algorithm algorithm, cccl_op_kind_t kind,
                    cccl_type_enum primitive) {
  const Fold fold = builtin_fold(kind, primitive);
  INFO("like " << run_function(algorithm) << ", " << fold.name << " on " << name_of(fold.in));
  const Sizes sizes{0, 1, 33, 5003, 200'003};
  Random random(primitive);
  const Array input = fold.generate(fold.in, sizes.back(), random);
  const Array given = fold.generate(fold.in, 1, random);
  const uint8_t* init = init_kind_of(algorithm) == CCCL_NO_INIT ? nullptr : given[0];
  const Array running = running_values(fold, input, init);
  const Stream stream(target);
  Flow flow(target, fold.in, fold.in, {});
  const bool scans = algorithm != Algorithm::reduce;
  sweep(sizes, random, [&](size_t n, bool plain) {
    INFO(flow.prepare(input.slice(0, n), scans ? n : 1, plain, scans, random));
    must(function_for(algorithm)(flow.in.descriptor.state, flow.out.descriptor.state, n, primitive,
                                 kind, init, stream));
    must(cccl_synchronize(stream));
    return flow.faults(expected_output(running, algorithm, n));
  });
}

void check_one_call_sort(Target target, cccl_op_kind_t order, cccl_type_enum key, size_t value_size,
                         size_t value_offset, size_t n) {
  INFO(name_of(type(key)) << " keys, values of " << value_size << " bytes at offset "
                          << value_offset << ", n = " << n);
  Random random(n);
  const Array keys = random_array(type(key), n, random);
  const Array values = random_array(record(std::max<size_t>(value_size, 1), 1), n, random);
  const Buffer key_buffer(target, keys.bytes);
  const Buffer value_buffer(target, values.bytes, value_offset);
  must(cccl_merge_sort(key_buffer.data(), key, value_size != 0 ? value_buffer.data() : nullptr,
                       value_size, n, order, nullptr));
  must(cccl_synchronize(nullptr));
  const auto sorted = stable_order(builtin_sort(order, key), keys);
  CHECK(difference(keys.type, key_buffer.read(), gathered(keys, sorted).bytes) == kNothing);
  CHECK(difference(values.type, value_buffer.read(),
                   (value_size != 0 ? gathered(values, sorted) : values).bytes) == kNothing);
}

// The one-call form of a Sample's call. The sort is in place, so it works on copies.
void start_one_call(const Sample& sample, cccl_stream_t stream) {
  const Call& call = sample.call;
  if (call.algorithm != Algorithm::merge_sort) {
    return must(function_for(call.algorithm)(call.in.state, call.out.state, call.n, CCCL_INT32,
                                             CCCL_PLUS, &Sample::kInit, stream));
  }
  must(cccl_merge_sort(call.out.state, CCCL_INT32, call.out_items.state, 4, call.n, CCCL_LESS,
                       stream));
}

void reset_output(const Sample& sample) {
  if (sample.call.algorithm != Algorithm::merge_sort) return sample.clear_output();
  sample.out.write(sample.in.read());
  sample.out_items.write(sample.in_items.read());
}

}  // namespace

TARGET_TEST("One call reduces and scans every type", "[one-call]") {
  const std::array scans{Algorithm::exclusive_scan, Algorithm::inclusive_scan,
                         Algorithm::inclusive_scan_no_init};
  for (const cccl_type_enum primitive : kPrimitives) {
    cccl_op_kind_t kind = kFoldKinds[(primitive + 7) % kFoldKinds.size()];
    if (!applies(kind, primitive)) kind = CCCL_PLUS;
    check_one_call(target, Algorithm::reduce, kind, primitive);
    check_one_call(target, scans[primitive % scans.size()], kind, primitive);
  }
}

TARGET_TEST("A NULL init is the operator's identity", "[one-call]") {
  struct Row {
    cccl_op_kind_t kind;
    cccl_type_enum type;
    Number identity;
  };
  const Row rows[] = {
      {CCCL_PLUS, CCCL_FLOAT32, 0},
      {CCCL_MULTIPLIES, CCCL_FLOAT16, 1},
      {CCCL_MULTIPLIES, CCCL_INT64, 1},
      {CCCL_MINIMUM, CCCL_INT16, 32767},
      {CCCL_MINIMUM, CCCL_UINT8, 255},
      {CCCL_MINIMUM, CCCL_BFLOAT16, HUGE_VALL},
      {CCCL_MAXIMUM, CCCL_INT8, -128},
      {CCCL_MAXIMUM, CCCL_FLOAT64, -HUGE_VALL},
      {CCCL_LOGICAL_AND, CCCL_BOOLEAN, 1},
      {CCCL_LOGICAL_OR, CCCL_INT32, 0},
      {CCCL_BIT_AND, CCCL_UINT32, 4294967295},
      {CCCL_BIT_XOR, CCCL_UINT64, 0},
  };
  for (const Row& row : rows) {
    const Fold fold = builtin_fold(row.kind, row.type);
    INFO(fold.name << " on " << name_of(fold.in));
    const Buffer in(target, Bytes(fold.in.size));
    const Buffer out(target, fold.in.size);
    must(row.type % 2 == 0
             ? cccl_reduce(in.data(), out.data(), 0, row.type, row.kind, nullptr, nullptr)
             : cccl_exclusive_scan(in.data(), out.data(), 1, row.type, row.kind, nullptr, nullptr));
    must(cccl_synchronize(nullptr));
    CHECK(load(row.type, out.read().data()) == row.identity);
  }
}

TARGET_TEST("One call sorts keys with values of any size and alignment", "[one-call][sort]") {
  for (const size_t n : {0, 1, 5003, 200'003}) {
    check_one_call_sort(target, CCCL_LESS, CCCL_INT32, 0, 0, n);
    check_one_call_sort(target, CCCL_GREATER, CCCL_FLOAT32, 4, 0, n);
    check_one_call_sort(target, CCCL_LESS, CCCL_UINT8, 8, 0, n);
    check_one_call_sort(target, CCCL_LESS, CCCL_UINT8, 8, 1, n);
    check_one_call_sort(target, CCCL_GREATER, CCCL_INT64, 3, 0, n);
    check_one_call_sort(target, CCCL_LESS, CCCL_FLOAT16, 48, 4, n);
  }
}

TARGET_TEST("One-call functions run on many threads at once", "[one-call]") {
  std::vector<std::future<void>> threads(9);
  for (unsigned seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::async(std::launch::async, [=] {
      const Stream stream(target);
      const Sample sample(target, kFamilies[seed % 3], 40'009 + seed, seed);
      for (int round = 0; round < 5; ++round) {
        reset_output(sample);
        start_one_call(sample, stream);
        must(cccl_synchronize(stream));
        sample.verify();
      }
    });
  }
  for (auto& thread : threads) CHECK_NOTHROW(thread.get());
}

GPU_TEST("A device input's sum may go to host memory", "[one-call]") {
  const Stream stream(target);
  const Sample sample(target, Algorithm::reduce, 3'000'017);
  int32_t expected = 0;
  for (const int32_t value : sample.values) expected += value;
  int32_t sum = -1;
  must(cccl_reduce(sample.in.data(), &sum, sample.call.n, CCCL_INT32, CCCL_PLUS, nullptr, stream));
  CHECK(sum == expected);
}

GPU_TEST("One-call functions take pinned and managed memory", "[one-call]") {
  for (const bool managed : {false, true}) {
    INFO((managed ? "managed" : "pinned"));
    void* memory = nullptr;
    must_cuda(managed ? cudaMallocManaged(&memory, 4000) : cudaMallocHost(&memory, 4000));
    const std::unique_ptr<void, cudaError_t (*)(void*)> owner(memory,
                                                              managed ? cudaFree : cudaFreeHost);
    auto* values = static_cast<int32_t*>(memory);
    std::fill_n(values, 1000, 2);
    must(cccl_inclusive_scan(values, values, 1000, CCCL_INT32, CCCL_PLUS, nullptr, nullptr));
    must(cccl_merge_sort(values, CCCL_INT32, nullptr, 0, 1000, CCCL_GREATER, nullptr));
    if (managed) must(cccl_synchronize(nullptr));
    CHECK(values[0] == 2000);
    CHECK(values[999] == 2);
  }
}

GPU_TEST("Pinned memory is read after the default stream has filled it", "[one-call]") {
  constexpr size_t kCount = size_t{32} << 20;
  const Buffer ones(target, kCount);
  void* pinned = nullptr;
  must_cuda(cudaMallocHost(&pinned, kCount));
  const std::unique_ptr<void, cudaError_t (*)(void*)> owner(pinned, cudaFreeHost);
  std::fill_n(static_cast<uint8_t*>(pinned), kCount, 0);
  must_cuda(cudaMemsetAsync(ones.data(), 1, kCount, nullptr));
  must_cuda(cudaMemcpyAsync(pinned, ones.data(), kCount, cudaMemcpyDeviceToHost, nullptr));
  uint8_t least = 0;
  must(cccl_reduce(static_cast<uint8_t*>(pinned) + kCount - 8, &least, 8, CCCL_UINT8, CCCL_MINIMUM,
                   nullptr, nullptr));
  CHECK(least == 1);
}

GPU_TEST("One-call functions can be captured", "[one-call][graph]") {
  const Stream stream(target);
  for (const Algorithm algorithm : kFamilies) {
    INFO("like " << run_function(algorithm));
    const Sample sample(target, algorithm, 70'001);
    const Graph graph(stream, [&] { start_one_call(sample, stream); });
    for (int replay = 0; replay < 3; ++replay) {
      reset_output(sample);
      graph.launch(stream);
      must(cccl_synchronize(stream));
      CHECK_NOTHROW(sample.verify());
    }
  }
}

GPU_TEST("One-call functions leave the default pool's settings alone", "[one-call]") {
  const auto threshold = [] {
    cudaMemPool_t pool = nullptr;
    uint64_t bytes = 0;
    must_cuda(cudaDeviceGetDefaultMemPool(&pool, 0));
    must_cuda(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
    return bytes;
  };
  const Sample sample(target, Algorithm::merge_sort, 70'001);
  start_one_call(sample, nullptr);
  must(cccl_synchronize(nullptr));
  CHECK(threshold() == 0);
}
