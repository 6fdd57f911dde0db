#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

// Inputs rotate through this much memory, several times any GPU's cache.
constexpr size_t kRotationBytes = size_t{256} << 20;

struct ElementFacts {
  const char* name;
  const char* spelled;
  cccl_type_enum type;
};

const ElementFacts& facts(Element element) {
  static constexpr auto kFacts = std::to_array<ElementFacts>({
      {"int8", "int8_t", CCCL_INT8},
      {"int32", "int32_t", CCCL_INT32},
      {"int64", "int64_t", CCCL_INT64},
      {"float", "float", CCCL_FLOAT32},
      {"double", "double", CCCL_FLOAT64},
      {"16-byte struct", "Wide", CCCL_STORAGE},
      {"int32 pairs", "int32_t", CCCL_INT32},
  });
  return kFacts.at(static_cast<size_t>(element));
}

cccl_type_info type_of(Element element) {
  return element == Element::wide ? cccl_make_struct_type(sizeof(Wide), alignof(Wide))
                                  : cccl_make_type(facts(element).type);
}

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

void check(cccl_status_t status) {
  if (status != CCCL_SUCCESS) throw std::runtime_error(cccl_get_error());
}

// Grows as needed and is kept between cases, which saves most of the benchmark's time.
class Memory {
 public:
  char* at_least(size_t bytes) {
    if (bytes > size_) {
      check(cudaFree(data_));
      check(cudaMalloc(&data_, size_ = bytes));
    }
    return static_cast<char*>(data_);
  }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

struct Bench {
  Bench() {
    check(cudaStreamCreate(&stream));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
  }

  double time(const std::function<void()>& work) const {
    check(cudaEventRecord(start, stream));
    work();
    check(cudaEventRecord(stop, stream));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1000.0 * milliseconds;
  }

  cudaStream_t stream = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  Memory in, in_items, out, out_items, storage;
};

Bench& shared_bench() {
  static Bench bench;
  return bench;
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void run_cub(const Case& which, const Job& job) {
  const auto call = which.rival == Rival::cub_radix        ? cub_radix_sort
                    : which.algorithm == Algorithm::reduce ? cub_reduce
                    : which.algorithm == Algorithm::scan   ? cub_scan
                                                           : cub_merge_sort;
  check(call(which.element, job));
}

}  // namespace

std::string Case::suite() const {
  return std::array{"reduce", "scan", "sort"}.at(static_cast<size_t>(algorithm));
}

std::string Case::name() const {
  return fmt::format(
      "{} {}{}{}", facts(element).name,
      std::array{"built-in", "source", "source with a throw"}.at(static_cast<size_t>(op)),
      std::array{"", "", " sorted", " reversed", " all equal"}.at(static_cast<size_t>(pattern)),
      unaligned ? " unaligned" : "");
}

Plan::Plan(const Case& which) : algorithm_(which.algorithm), type_(type_of(which.element)) {
  const bool sorts = algorithm_ == Algorithm::sort;
  const bool wide = which.element == Element::wide;
  source_ = fmt::format(
      "struct Wide {{ int64_t first, second; }};\nusing T = {};\n"
      "extern \"C\" __device__ void op(const T* a, const T* b, {}* result) {{\n{}\n*result = "
      "{};\n}}",
      facts(which.element).spelled, sorts ? "bool" : "T",
      which.op == Operator::throwing ? R"(if (*b > 1 << 30) throw std::range_error("too large");)"
                                     : "",
      sorts ? (wide ? "a->first < b->first" : "*a < *b")
            : (wide ? "{a->first + b->first, a->second + b->second}" : "*a + *b"));
  op_ = which.op == Operator::builtin ? cccl_make_builtin_op(sorts ? CCCL_LESS : CCCL_PLUS)
                                      : cccl_make_source_op("op", source_.c_str());
  const cccl_iterator_t data = cccl_make_pointer(nullptr, type_);
  const cccl_iterator_t items =
      cccl_make_pointer(which.element == Element::pairs ? this : nullptr, type_);
  if (algorithm_ == Algorithm::reduce) {
    check(cccl_device_reduce_build(&reduce_, data, data, op_, cccl_make_value(nullptr, type_),
                                   CCCL_RUN_TO_RUN, CCCL_CC_CURRENT, 0, nullptr, nullptr, nullptr,
                                   nullptr));
  } else if (algorithm_ == Algorithm::scan) {
    check(cccl_device_scan_build(&scan_, data, data, op_, type_, false, CCCL_VALUE_INIT,
                                 CCCL_CC_CURRENT, 0, nullptr, nullptr, nullptr, nullptr));
  } else {
    check(cccl_device_merge_sort_build(&sort_, data, items, data, items, op_, CCCL_CC_CURRENT, 0,
                                       nullptr, nullptr, nullptr, nullptr));
  }
}

Plan::~Plan() {
  cccl_device_reduce_cleanup(&reduce_);
  cccl_device_scan_cleanup(&scan_);
  cccl_device_merge_sort_cleanup(&sort_);
}

void Plan::run(const Job& job) const {
  const Wide zero{};
  const cccl_value_t init = cccl_make_value(&zero, type_);
  const cccl_iterator_t in = cccl_make_pointer(job.in, type_);
  const cccl_iterator_t out = cccl_make_pointer(job.out, type_);
  if (algorithm_ == Algorithm::reduce) {
    check(cccl_device_reduce(reduce_, job.storage, job.storage_bytes, in, out, job.n, op_, init,
                             job.stream));
  } else if (algorithm_ == Algorithm::scan) {
    check(cccl_device_exclusive_scan(scan_, job.storage, job.storage_bytes, in, out, job.n, op_,
                                     init, job.stream));
  } else {
    check(cccl_device_merge_sort(sort_, job.storage, job.storage_bytes, in,
                                 cccl_make_pointer(job.in_items, type_), out,
                                 cccl_make_pointer(job.out_items, type_), job.n, op_, job.stream));
  }
}

Times measure(const Case& which, int repeats) {
  Bench& bench = shared_bench();
  const Plan plan(which);
  std::optional<Plan> unchecked;
  if (which.rival == Rival::unchecked) {
    unchecked.emplace(Case{which.algorithm, which.n, which.element, Operator::source});
  }
  const auto run_rival = [&](const Job& job) {
    unchecked ? unchecked->run(job) : run_cub(which, job);
  };

  // Slices of input, and at least two of output, so that results can be compared.
  const size_t size = type_of(which.element).size;
  const size_t bytes = which.n * size;
  const size_t stride = (bytes + size + 255) / 256 * 256;
  const size_t slices = std::clamp<size_t>(kRotationBytes / stride, 1, 4096);
  const size_t out_slices = std::max<size_t>(slices, 2);
  const size_t offset = which.unaligned ? size : 0;
  const bool pairs = which.element == Element::pairs;
  char* const in = bench.in.at_least(slices * stride);
  char* const out = bench.out.at_least(out_slices * stride);
  char* const in_items = pairs ? bench.in_items.at_least(slices * stride) : nullptr;
  char* const out_items = pairs ? bench.out_items.at_least(out_slices * stride) : nullptr;
  fill(which.element, which.pattern, in, slices * stride / size, stride / size, 1);
  if (pairs) fill(which.element, Pattern::random, in_items, slices * stride / size, 1, 1ULL << 40);
  check(cudaMemset(out, 0xAA, stride));
  check(cudaMemset(out + stride, 0x55, stride));

  size_t storage_bytes = 0;
  size_t rival_bytes = 0;
  char* storage = nullptr;
  const auto job = [&](size_t in_slice, size_t out_slice, size_t* needed) {
    const size_t from = in_slice % slices * stride + offset;
    const size_t to = out_slice % out_slices * stride + offset;
    return Job{storage,
               needed,
               in + from,
               out + to,
               pairs ? in_items + from : nullptr,
               pairs ? out_items + to : nullptr,
               which.n,
               bench.stream};
  };
  plan.run(job(0, 0, &storage_bytes));
  run_rival(job(0, 0, &rival_bytes));
  storage = bench.storage.at_least(std::max(storage_bytes, rival_bytes));

  // A run that can throw would otherwise add its wait to the kernel's time.
  const cccl_check_mode_t mode = cccl_set_check_mode(
      which.op == Operator::throwing ? CCCL_CHECK_DEFERRED : CCCL_CHECK_DEFAULT);
  const Job ours = job(0, 0, &storage_bytes);
  const Job theirs = job(0, 1, &rival_bytes);
  plan.run(ours);
  run_rival(theirs);
  if (!are_equal(ours.out, theirs.out, which.algorithm == Algorithm::reduce ? size : bytes) ||
      (pairs && !are_equal(ours.out_items, theirs.out_items, bytes))) {
    throw std::runtime_error("the result differs from the rival's");
  }

  // The three take turns, so that drift affects them alike. The first run of a turn is not timed,
  // since it pays for writing back what the other left in the cache.
  std::array<std::vector<double>, 3> times;
  size_t slice = 0;
  for (int turn = 0; turn < 9; ++turn) {
    for (int i = 0; i <= repeats / 3; ++i, ++slice) {
      const Job next = job(slice, slice, turn % 3 == 0 ? &storage_bytes : &rival_bytes);
      const double time = bench.time([&] {
        if (turn % 3 == 0) return plan.run(next);
        if (turn % 3 == 1) return run_rival(next);
        check(cudaMemcpyAsync(next.out, next.in, bytes, cudaMemcpyDeviceToDevice, bench.stream));
      });
      if (i != 0) times.at(turn % 3).push_back(time);
    }
  }
  check(cccl_synchronize(bench.stream));
  cccl_set_check_mode(mode);
  return {median(times[0]), median(times[1]), median(times[2])};
}

Times measure_call(Algorithm algorithm) {
  constexpr int kCalls = 100;  // few enough that the launch queue never fills
  Bench& bench = shared_bench();
  const Plan plan({algorithm, 0});
  size_t storage_bytes = 1 << 20;
  const Job job{bench.storage.at_least(storage_bytes),
                &storage_bytes,
                bench.in.at_least(1024),
                bench.out.at_least(1024),
                nullptr,
                nullptr,
                256,
                bench.stream};
  std::array<std::vector<double>, 2> times;
  for (int turn = 0; turn < 2 * 101; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i)
      turn % 2 == 0 ? plan.run(job) : launch_empty_kernel(job.stream);
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    times.at(turn % 2).push_back(took.count() / kCalls);
    check(cudaStreamSynchronize(job.stream));
  }
  return {median(times[0]), median(times[1])};
}

}  // namespace bench
