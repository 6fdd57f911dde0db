// Sizes around 2^31 and 2^32, where 32-bit indices overflow.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <deque>

#include "algorithms/scenario.hpp"
#include "algorithms/sort.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr uint64_t k31 = uint64_t{1} << 31;
constexpr uint64_t k32 = uint64_t{1} << 32;

Sizes huge_sizes(Target target) {
  if (target == Target::cpu) return {k32 + 70'001};
  return {k31 - 1, k31, k31 + 1, k32 - 1, k32, k32 + 70'001};
}

// Sum of 0, 1, ... n - 1, modulo 2^64.
uint64_t triangle(uint64_t n) { return n % 2 == 0 ? n / 2 * (n - 1) : (n - 1) / 2 * n; }

// The output compares each sum with the closed form, and marks every 2^20th position as written.
constexpr const char* kCounting = R"(
struct Position { uint64_t index; uint64_t last; uint64_t* notes; };
extern "C" __device__ void step(Position* at, const uint64_t* by) { at->index += *by; }
extern "C" __device__ void count(const Position* at, uint64_t* value) { *value = at->index; }
extern "C" __device__ void inspect(const Position* at, const uint64_t* sum) {
  const uint64_t i = at->index;
  if (*sum != (i + 1) / 2 * (i | 1) || i > at->last) at->notes[0] = i;
  else if (i == at->last) at->notes[1] = i;
  else if (i % (1 << 20) == 0) at->notes[2 + (i >> 20)] = i;
}
extern "C" __device__ void count_from_1(const Position* at, uint64_t* value) {
  *value = at->index + 1;
}
extern "C" __device__ void expect_count(const Position* at, const uint64_t* value) {
  if (*value != at->index + 1 || at->index > at->last) at->notes[0] = at->index;
  else if (at->index == at->last) at->notes[1] = at->index;
}
extern "C" __device__ void is_not_zero(const uint64_t* value, bool* result) {
  *result = *value != 0;
})";

struct Position {
  uint64_t index;
  uint64_t last;
  void* notes;
};

cccl_iterator_t position_iterator(const char* dereference, const Position& state) {
  return cccl_make_iterator(cccl_make_source_op("step", kCounting),
                            cccl_make_source_op(dereference, kCounting), type(CCCL_UINT64), &state,
                            sizeof state, alignof(Position));
}

// Real data repeats with an odd period, so an index that wraps around lands on other values.
constexpr size_t kPeriod = 16'777'259;

void need_memory(size_t bytes) {
  size_t free = 0;
  size_t total = 0;
  must_cuda(cudaMemGetInfo(&free, &total));
  if (free < bytes) SKIP("this test needs " << (bytes >> 30) << " GiB of free GPU memory");
}

void fill_repeating(const Buffer& buffer, ByteView period) {
  buffer.write(period);
  for (size_t done = period.size(); done < buffer.size(); done *= 2) {
    must_cuda(cudaMemcpy(buffer.data() + done, buffer.data(), std::min(done, buffer.size() - done),
                         cudaMemcpyDeviceToDevice));
  }
  must_cuda(cudaStreamSynchronize(nullptr));
}

void require_part(const Buffer& buffer, size_t at, ByteView expected) {
  static Bytes actual;
  actual.resize(expected.size());
  buffer.read(actual.data(), at, actual.size());
  INFO("in the part that starts at " << at);
  REQUIRE(difference(type(CCCL_UINT8), actual, expected) == kNothing);
}

void check_huge_sort(const Sort& sort, size_t n, bool with_items,
                     Algorithm algorithm = Algorithm::merge_sort) {
  INFO(run_function(algorithm) << " by " << sort.name << (with_items ? " with items" : "")
                               << ", n = " << n);
  need_memory(n * (with_items ? 5 : 4));
  const Deadline deadline(120);
  Random random(n);
  const Array keys = random_array(sort.key, kPeriod, random);
  const Array items = random_array(sort.key, kPeriod, random);
  const Buffer key_buffer(Target::gpu, n);
  const Buffer item_buffer(Target::gpu, with_items ? n : 0);
  fill_repeating(key_buffer, keys.bytes);
  if (with_items) fill_repeating(item_buffer, items.bytes);

  Call call(Target::gpu, algorithm);
  call.in = call.out = cccl_make_pointer(key_buffer.data(), sort.key);
  call.in_items = call.out_items =
      cccl_make_pointer(with_items ? item_buffer.data() : nullptr, sort.key);
  call.op = sort.op;
  call.n = n;
  const Buffer offsets(Target::gpu, bytes_of(std::vector<size_t>{0, n}));
  call.starts = call.ends = cccl_make_pointer(offsets.data(), type(CCCL_INT64));
  call.ends.state = offsets.data() + 8;
  call.count = 1;
  call.end_bit = 8;
  // A sort by image does not work in place. It is given no items.
  const Buffer apart(Target::gpu, operator_arguments(algorithm).empty() ? n : 0);
  if (apart.size() != 0) {
    fill_repeating(apart, keys.bytes);
    call.in.state = apart.data();
  }
  Build(call).run(call);

  // Each key's items come out as they stand in one period, again and again.
  std::array<Bytes, 256> items_of;
  std::array<size_t, 256> counts{};
  for (size_t i = 0; i < kPeriod; ++i) {
    items_of[keys.bytes[i]].push_back(items.bytes[i]);
    counts[keys.bytes[i]] += n / kPeriod + (i < n % kPeriod ? 1 : 0);
  }
  Bytes expected;
  for (size_t key = 0, at = 0; key < 256; at += counts[key++]) {
    expected.assign(counts[key], key);
    require_part(key_buffer, at, expected);
    if (!with_items) continue;
    const Bytes& cycle = items_of[key];
    for (size_t i = 0; i < expected.size(); i += cycle.size()) {
      std::memcpy(&expected[i], cycle.data(), std::min(cycle.size(), expected.size() - i));
    }
    require_part(item_buffer, at, expected);
  }
  key_buffer.check_guards();
  item_buffer.check_guards();
}

// Segments of the numbers 0, 1, 2 and so on. The outputs compare each sum with the closed form, and
// mark every 2^20th position and the last as written. With no length, segments have 265 to 427.
constexpr const char* kLines = R"(
struct Lines { uint64_t index, last, length, inner; uint64_t* notes; };
__device__ uint64_t start_of(const Lines* at, uint64_t s) {
  return at->length != 0 ? s * at->length : s * 346 + s * s % 82;
}
__device__ void note(const Lines* at, uint64_t sum, uint64_t first, uint64_t n) {
  const uint64_t i = at->index;
  if (sum != n * first + at->inner * (n / 2 * ((n - 1) | 1)) || i > at->last) at->notes[0] = i;
  else if (i == at->last) at->notes[1] = i;
  else if (i % (1 << 20) == 0) at->notes[2 + (i >> 20)] = i;
}
extern "C" __device__ void move(Lines* at, const uint64_t* by) { at->index += *by; }
extern "C" __device__ void position(const Lines* at, uint64_t* value) { *value = at->index; }
extern "C" __device__ void offset(const Lines* at, uint64_t* value) {
  *value = start_of(at, at->index);
}
extern "C" __device__ void inspect_total(const Lines* at, const uint64_t* sum) {
  const uint64_t row = at->index / at->inner, start = start_of(at, row);
  note(at, *sum, start * at->inner + at->index % at->inner, start_of(at, row + 1) - start);
}
extern "C" __device__ void inspect_prefix(const Lines* at, const uint64_t* sum) {
  const uint64_t i = at->index / at->inner % at->length;
  note(at, *sum, at->index - i * at->inner, i + 1);
})";

void check_huge_fold(Algorithm algorithm, uint64_t outer, uint64_t length, uint64_t inner = 1) {
  INFO(
      run_function(algorithm) << ", " << outer << " x " << length << " x " << inner
                              << "; note 0 is a wrong position, 1 the last, the rest every 2^20th");
  const Deadline deadline(120);
  const uint64_t last = outer * inner * (is_reduce(algorithm) ? 1 : length) - 1;
  std::vector<uint64_t> expected{~uint64_t{0}, last};
  for (uint64_t i = 0; i < last; i += 1 << 20) expected.push_back(i);
  const Buffer notes(Target::gpu, 8 * expected.size(), 0, 0xFF);
  using Lines = std::array<uint64_t, 5>;
  const Lines first{0, last, length, inner, reinterpret_cast<uintptr_t>(notes.data())};
  const Lines second{1, last, length, inner, 0};
  const auto iterator = [](const char* dereference, const Lines& state) {
    return cccl_make_iterator(cccl_make_source_op("move", kLines),
                              cccl_make_source_op(dereference, kLines), type(CCCL_UINT64), &state,
                              sizeof state, alignof(Lines));
  };
  const uint64_t init = 0;
  Call call(Target::gpu, algorithm);
  call.in = iterator("position", first);
  call.out = iterator(is_reduce(algorithm) ? "inspect_total" : "inspect_prefix", first);
  call.starts = iterator("offset", first);
  call.ends = iterator("offset", second);
  call.op = cccl_make_builtin_op(CCCL_PLUS);
  call.init = cccl_make_value(&init, type(CCCL_UINT64));
  call.n = has_offsets(algorithm) ? outer * length : length;
  call.count = call.outer = outer;
  call.inner = inner;
  Build(call).run(call);
  CHECK(difference(type(CCCL_UINT64), notes.read(), bytes_of(expected)) == kNothing);
}

// Reads 1, 2, 3 and so on, and keeps it all. Each output notes a wrong position, and its last.
struct Counting {
  Counting(Target target, Algorithm algorithm, uint64_t n)
      : call(target, algorithm), counts(target, 16, 0, 0) {
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      if (argument.use == Use::counts) continue;
      const Position& start =
          starts.emplace_back(Position{0, n - 1, notes.emplace_back(target, 16, 0, 0).data()});
      call.*argument.member =
          position_iterator(argument.is_output() ? "expect_count" : "count_from_1", start);
    }
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      const Role role = argument.role;
      call.*argument.member = role == Role::unary      ? cccl_make_builtin_op(CCCL_IDENTITY)
                              : role == Role::equality ? cccl_make_builtin_op(CCCL_EQUAL_TO)
                              : takes_one_operand(role)
                                  ? cccl_make_source_op("is_not_zero", kCounting)
                                  : cccl_make_builtin_op(CCCL_MAXIMUM);
    }
    call.counts = cccl_make_pointer(counts.data(), type(CCCL_UINT64));
    call.n = n;
  }

  Call call;
  Buffer counts;
  std::deque<Buffer> notes;
  std::deque<Position> starts;
};

}  // namespace

TARGET_TEST("Reduce counts past 2^32", "[huge]") {
  const Buffer out(target, 8);
  const Position start{};
  const uint64_t init = 0;
  Call call(target, Algorithm::reduce);
  call.in = position_iterator("count", start);
  call.out = cccl_make_pointer(out.data(), type(CCCL_UINT64));
  call.op = cccl_make_builtin_op(CCCL_PLUS);
  call.init = cccl_make_value(&init, type(CCCL_UINT64));
  const Build build(call);
  for (const size_t n : huge_sizes(target)) {
    INFO("n = " << n);
    const Deadline deadline(240);
    call.n = n;
    build.run(call);
    CHECK(out.read_as<uint64_t>()[0] == triangle(n));
  }
}

TARGET_TEST("Scan counts past 2^32", "[huge]") {
  Position start{};
  Call call(target, Algorithm::inclusive_scan_no_init);
  call.in = position_iterator("count", start);
  call.out = position_iterator("inspect", start);
  call.op = cccl_make_builtin_op(CCCL_PLUS);
  call.init.type = type(CCCL_UINT64);
  const Build build(call);
  for (const size_t n : huge_sizes(target)) {
    INFO("n = " << n << "; note 0 is a wrong position, 1 the last, and the rest every 2^20th");
    const Deadline deadline(240);
    std::vector<uint64_t> expected{~uint64_t{0}, n - 1};
    for (uint64_t i = 0; i < n - 1; i += 1 << 20) expected.push_back(i);
    const Buffer notes(target, 8 * expected.size(), 0, 0xFF);
    start = {0, n - 1, notes.data()};
    call.n = n;
    build.run(call);
    CHECK(difference(type(CCCL_UINT64), notes.read(), bytes_of(expected)) == kNothing);
  }
}

GPU_TEST("Reduce and scan read more than 2^32 bytes", "[huge]") {
  constexpr size_t kLargest = k32 + 70'001;
  need_memory(kLargest * 5 / 2);
  const Deadline deadline(120);
  const cccl_type_info byte = type(CCCL_UINT8);
  Random random(1);
  Bytes period = random_array(byte, kPeriod, random).bytes;
  // With a period that sums to 0, the scan repeats too.
  Bytes scanned(kPeriod);
  uint8_t running = 0;
  for (size_t i = 0; i + 1 < kPeriod; ++i) scanned[i] = running += period[i];
  period.back() = -running;
  const Buffer in(target, kLargest);
  fill_repeating(in, period);

  for (const size_t n : {k31 + 1, kLargest}) {
    INFO("n = " << n);
    const Buffer out(target, n);
    must(cccl_inclusive_scan(in.data(), out.data(), n, CCCL_UINT8, CCCL_PLUS, nullptr, nullptr));
    must(cccl_synchronize(nullptr));
    for (size_t at = 0; at < n; at += kPeriod) {
      require_part(out, at, ByteView(scanned).first(std::min(kPeriod, n - at)));
    }
    out.check_guards();

    uint64_t expected = 0;
    for (size_t i = 0; i < kPeriod; ++i) {
      expected += period[i] * (n / kPeriod + (i < n % kPeriod ? 1 : 0));
    }
    const Buffer sum(target, 8);
    const uint64_t init = 0;
    Call call(target, Algorithm::reduce);
    call.in = cccl_make_pointer(in.data(), byte);
    call.out = cccl_make_pointer(sum.data(), type(CCCL_UINT64));
    call.op = cccl_make_builtin_op(CCCL_PLUS);
    call.init = cccl_make_value(&init, type(CCCL_UINT64));
    call.n = n;
    Build(call).run(call);
    CHECK(sum.read_as<uint64_t>()[0] == expected);
  }
}

GPU_TEST("A built-in order sorts more than 2^32 keys", "[huge][sort]") {
  check_huge_sort(builtin_sort(CCCL_LESS, CCCL_UINT8), k31 + 1, true);
  check_huge_sort(builtin_sort(CCCL_LESS, CCCL_UINT8), k32 + 70'001, false);
}

GPU_TEST("A comparator sorts more than 2^32 keys", "[huge][sort]") {
  check_huge_sort(source_sort(CCCL_UINT8, "unsigned char"), k31 + 1, true);
  check_huge_sort(source_sort(CCCL_UINT8, "unsigned char"), k32 + 70'001, false);
}

// The outputs repeat as the inputs do.
GPU_TEST("Maps and compactions read and write more than 2^32 bytes", "[huge][scenario]") {
  constexpr size_t kRepeats = 258;
  need_memory(5 * kRepeats * kPeriod);
  for (const Algorithm algorithm : algorithms_with_reference()) {
    INFO(run_function(algorithm));
    const Deadline deadline(120);
    const Scenario scenario(algorithm, type(CCCL_UINT8));
    const Description& row = scenario.description();
    Random random(1);
    std::vector<Array> arrays = scenario.generate(kPeriod, Kept::most, random);
    for (uint8_t joined = row.has(Role::equality) ? 1 : 0; joined != 0;) {
      ++arrays[0].bytes.back();  // until each period starts a run
      scenario.twins[0](arrays[0][kPeriod - 1], arrays[0][0], &joined);
    }
    Call call = scenario.call(target);
    call.n = kRepeats * kPeriod;
    std::deque<Buffer> buffers;
    for (size_t i = 0; i < arrays.size(); ++i) {
      const IteratorArgument& argument = row.iterators[i];
      const Buffer& buffer =
          buffers.emplace_back(target, argument.use == Use::counts ? 8 * argument.length : call.n);
      if (!argument.is_output()) fill_repeating(buffer, arrays[i].bytes);
      (call.*argument.member).state = buffer.data();
    }
    Build(call).run(call);

    row.reference(arrays, scenario.twins);
    for (size_t i = 0; i < arrays.size(); ++i) {
      INFO(row.iterators[i].name);
      buffers[i].check_guards();
      if (row.iterators[i].use == Use::counts) {
        const std::vector<uint64_t> counts = buffers[i].read_as<uint64_t>();
        for (size_t j = 0; j < counts.size(); ++j) {
          CHECK(counts[j] == kRepeats * bits_of(load(CCCL_UINT64, arrays[i][j])));
        }
      } else if (!row.iterators[i].is_input()) {
        for (const size_t repeat : {0, 1, 127, 128, 200, 255, 256, 257}) {
          require_part(buffers[i], repeat * arrays[i].size(), arrays[i].bytes);
        }
      }
    }
  }
}

GPU_TEST("Maps and compactions count past 2^32", "[huge][scenario]") {
  constexpr uint64_t kCount = k32 + 70'001;
  for (const Algorithm algorithm : algorithms_with_reference()) {
    const Description& row = description_of(algorithm);
    if (row.has(Use::updated)) continue;
    INFO(run_function(algorithm));
    const Deadline deadline(120);
    const Counting counting(target, algorithm, kCount);
    Build(counting.call).run(counting.call);
    for (size_t i = 0; i < counting.notes.size(); ++i) {
      INFO(row.iterators[i].name);
      const bool is_filled = row.iterators[i].is_output() &&
                             (row.iterators[i].member == &Call::out || row.has(Role::equality));
      CHECK(counting.notes[i].read_as<uint64_t>() ==
            std::vector<uint64_t>{0, is_filled ? kCount - 1 : 0});
    }
    CHECK(counting.counts.read_as<uint64_t>() ==
          std::vector<uint64_t>{row.has(Use::counts) ? kCount : 0, 0});
  }
}

GPU_TEST("One run of keys is longer than 2^32", "[huge][scenario]") {
  const Deadline deadline(120);
  Counting counting(target, Algorithm::reduce_by_key, k32 + 70'001);
  const Buffer sum(target, 8);
  Call& call = counting.call;
  call.op = cccl_make_builtin_op(CCCL_LOGICAL_AND);
  call.second_op = cccl_make_builtin_op(CCCL_PLUS);
  call.out_items = cccl_make_pointer(sum.data(), type(CCCL_UINT64));
  Build(call).run(call);
  CHECK(counting.counts.read_as<uint64_t>()[0] == 1);
  CHECK(sum.read_as<uint64_t>()[0] == triangle(call.n + 1));
}

GPU_TEST("A count that its type cannot hold is refused", "[huge][scenario]") {
  for (const Algorithm algorithm : {Algorithm::select_if, Algorithm::reduce_by_key}) {
    const Deadline deadline(240);
    const bool is_signed = algorithm == Algorithm::select_if;
    Counting counting(target, algorithm, is_signed ? k31 : k32);
    Call& call = counting.call;
    call.counts.value_type = type(is_signed ? CCCL_INT32 : CCCL_UINT32);
    const Build build(call);
    const Outcome outcome = attempt([&] {
      size_t bytes = 0;
      const cccl_status_t status = try_run(build.result, call, nullptr, &bytes);
      return status != CCCL_SUCCESS ? status : build.start(call, Buffer(target, bytes));
    });
    CHECK_THAT(outcome,
               Fails(CCCL_ERROR_INVALID_ARGUMENT)
                   .saying({iterator_arguments(algorithm).back().name, std::to_string(call.n)}));
  }
}

GPU_TEST("More than 2^31 segments have offsets past 2^39", "[huge][sreduce]") {
  check_huge_fold(Algorithm::segmented_reduce, k31 + (1 << 19), 0);
}

GPU_TEST("Segments reduce more than 2^32 elements", "[huge][sreduce]") {
  for (const Algorithm algorithm :
       {Algorithm::segmented_reduce_bounded, Algorithm::equal_segmented_reduce}) {
    check_huge_fold(algorithm, 2, k32 + 70'001);
    check_huge_fold(algorithm, 70'001, 70'001);
    check_huge_fold(algorithm, k32 + 5, 2);
  }
  check_huge_fold(Algorithm::equal_segmented_reduce, 1, k31 + 5, 3);
  check_huge_fold(Algorithm::equal_segmented_reduce, 1, 2, k32 + 5);
}

GPU_TEST("Segments scan more than 2^32 elements", "[huge][sscan]") {
  for (const Algorithm algorithm :
       {Algorithm::segmented_inclusive_scan, Algorithm::equal_segmented_inclusive_scan}) {
    check_huge_fold(algorithm, 2, k32 + 70'001);
    check_huge_fold(algorithm, 70'001, 70'001);
    check_huge_fold(algorithm, k32 + 5, 2);
  }
  check_huge_fold(Algorithm::equal_segmented_inclusive_scan, 1, k31 + 5, 3);
  check_huge_fold(Algorithm::equal_segmented_inclusive_scan, 1, 2, k32 + 5);
}

GPU_TEST("Radix sort orders more than 2^32 keys", "[huge][radix]") {
  check_huge_sort(builtin_sort(CCCL_LESS, CCCL_UINT8), k32 + 70'001, false, Algorithm::radix_sort);
}

GPU_TEST("One segment of more than 2^32 keys is sorted", "[huge][ssort]") {
  check_huge_sort(builtin_sort(CCCL_LESS, CCCL_UINT8), k32 + 70'001, false,
                  Algorithm::segmented_sort);
}

// The keys repeat, so every segment comes out the same.
GPU_TEST("Segments of more than 2^32 keys in all are sorted", "[huge][ssort]") {
  const cccl_type_info byte = type(CCCL_UINT8);
  for (const auto& [algorithm, length] : {std::pair{Algorithm::segmented_merge_sort, size_t{1021}},
                                          {Algorithm::segmented_merge_sort, kPeriod},
                                          {Algorithm::equal_segmented_sort, 1021}}) {
    INFO(run_function(algorithm) << ", length " << length);
    const size_t segments = k32 / length + 3;
    need_memory(3 * segments * length);
    const Deadline deadline(120);
    Random random(length);
    Bytes period = random_array(byte, length, random).bytes;
    const Buffer keys(target, segments * length);
    fill_repeating(keys, period);
    std::vector<size_t> boundaries(segments + 1);
    for (size_t s = 0; s <= segments; ++s) boundaries[s] = s * length;
    const Buffer offsets(target, bytes_of(boundaries));
    Call call(target, algorithm);
    call.in = call.out = cccl_make_pointer(keys.data(), byte);
    call.in_items = call.out_items = cccl_make_pointer(nullptr, byte);
    call.starts = cccl_make_pointer(offsets.data(), type(CCCL_INT64));
    call.ends = cccl_make_pointer(offsets.data() + 8, type(CCCL_INT64));
    call.op = cccl_make_builtin_op(CCCL_LESS);
    call.n = has_offsets(algorithm) ? keys.size() : length;
    call.count = call.outer = segments;
    Build(call).run(call);
    std::array<size_t, 256> counts{};
    for (const uint8_t key : period) ++counts[key];
    period.clear();
    for (size_t key = 0; key < 256; ++key) period.insert(period.end(), counts[key], key);
    for (const size_t s : {size_t{0}, k31 / length, k31 / length + 1, k32 / length, segments - 1}) {
      require_part(keys, s * length, period);
    }
    keys.check_guards();
  }
}

GPU_TEST("One bin counts and a search looks past 2^32", "[huge][histogram][search]") {
  constexpr size_t kZeros = k32 + 5;
  constexpr size_t kSamples = kZeros + 70'001;
  need_memory(kSamples * 5 / 4);
  const Deadline deadline(120);
  const Buffer data(target, kSamples, 0, 0);
  data.write(Bytes(kSamples - kZeros, 2), kZeros);
  for (const int bins : {4, 1 << 20}) {
    const int32_t lower = 0;
    const Buffer counts(target, size_t{8} * bins);
    must(cccl_histogram(data.data(), kSamples, CCCL_UINT8,
                        reinterpret_cast<int64_t*>(counts.data()), bins, &lower, &bins, CCCL_INT32,
                        nullptr));
    std::vector<uint64_t> expected{kZeros, 0, kSamples - kZeros};
    expected.resize(bins);
    CHECK(difference(type(CCCL_UINT64), counts.read(), bytes_of(expected)) == kNothing);
  }
  const Buffer values(target, Bytes{0, 1, 2, 3});
  const Buffer bounds(target, 32);
  must(cccl_lower_bound(data.data(), kSamples, values.data(), 4, CCCL_UINT8,
                        reinterpret_cast<int64_t*>(bounds.data()), CCCL_LESS, nullptr));
  CHECK(bounds.read_as<uint64_t>() == std::vector<uint64_t>{0, kZeros, kZeros, kSamples});
}
