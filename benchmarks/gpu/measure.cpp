#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <optional>

#include "rivals.hpp"
#include "workload.hpp"

namespace bench {
namespace {

using Work = std::function<void()>;

struct Device {
  Device() {
    check(cudaStreamCreate(&stream));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
  }

  [[nodiscard]] double time(const Work& work) const {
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
  Memory arrays;
  Memory storage;
};

Device& shared_device() {
  static Device device;
  return device;
}

double host_time(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::micro>(stop - start).count();
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void run_cub(const Case& which, const Job& job) {
  // In the order of Algorithm.
  constexpr std::array kCalls{
      cub_reduce,           cub_scan,      cub_merge_sort,     cub_for,       cub_unary_transform,
      cub_binary_transform, cub_select_if, cub_select_flagged, cub_partition, cub_unique_by_key,
      cub_reduce_by_key};
  static_assert(kCalls.size() == kShapes.size());
  const auto call = which.rival == Rival::cub_radix
                        ? cub_radix_sort
                        : kCalls.at(static_cast<size_t>(which.algorithm));
  check(call(which.element, job));
}

int timed_runs_per_turn(Algorithm algorithm, uint32_t n) {
  if (algorithm == Algorithm::sort && n >= 1U << 28) return 1;
  return n > 1U << 24 ? 7 : 33;
}

}  // namespace

Times measure_run(const Case& which, uint32_t n) {
  Device& device = shared_device();
  const Plan plan(which.algorithm, which.element, which.op);
  std::optional<Plan> unchecked;
  if (which.rival == Rival::unchecked) {
    unchecked.emplace(which.algorithm, which.element, Operator::source);
  }
  const auto run_rival = [&](const Job& job) {
    unchecked ? unchecked->run(job) : run_cub(which, job);
  };

  const Workload workload(which, n, device.arrays);
  size_t our_bytes = 0;
  size_t rival_bytes = 0;
  char* storage = nullptr;
  const auto job = [&](size_t in_slice, size_t out_slice, size_t* storage_bytes) {
    Job made = workload.job(in_slice, out_slice);
    made.storage = storage;
    made.storage_bytes = storage_bytes;
    made.stream = device.stream;
    return made;
  };
  plan.run(job(0, 0, &our_bytes));
  run_rival(job(0, 0, &rival_bytes));
  storage = device.storage.at_least(std::max({our_bytes, rival_bytes, size_t{1}}));

  // A run that can throw would otherwise add its wait to the kernel's time.
  cccl_set_check_mode(which.op == Operator::throwing ? CCCL_CHECK_DEFERRED : CCCL_CHECK_DEFAULT);
  plan.run(job(0, 0, &our_bytes));
  check(cccl_synchronize(device.stream));
  run_rival(job(0, 1, &rival_bytes));
  workload.require_agreement();

  // The three take turns, so that drift affects them alike. The first run of a turn is not timed,
  // since it pays for writing back what the other left in the cache.
  std::array<std::vector<double>, 3> times;
  size_t slice = 0;
  for (int turn = 0; turn < 9; ++turn) {
    for (int i = 0; i <= timed_runs_per_turn(which.algorithm, n); ++i, ++slice) {
      const Job next = job(slice, slice, turn % 3 == 0 ? &our_bytes : &rival_bytes);
      const double time = device.time([&] {
        if (turn % 3 == 0) return plan.run(next);
        if (turn % 3 == 1) return run_rival(next);
        check(cudaMemcpyAsync(next.out[0], next.in[0], workload.array_bytes(),
                              cudaMemcpyDeviceToDevice, device.stream));
      });
      if (i != 0) times.at(turn % 3).push_back(time);
    }
  }
  check(cccl_synchronize(device.stream));
  return {median(times[0]), median(times[1]), median(times[2]),
          static_cast<double>(our_bytes) / static_cast<double>(workload.input_bytes())};
}

Times measure_call(const Case& which) {
  constexpr int kCalls = 100;  // few enough that the launch queue never fills
  Device& device = shared_device();
  const Plan plan(which.algorithm, which.element, which.op);
  size_t storage_bytes = 1 << 20;
  Job job = Workload(which, kCallItems, device.arrays).job(0, 0);
  job.storage = device.storage.at_least(storage_bytes);
  job.storage_bytes = &storage_bytes;
  job.stream = device.stream;
  cccl_set_check_mode(CCCL_CHECK_DEFAULT);

  std::array<std::vector<double>, 2> times;
  for (int turn = 0; turn < 2 * 101; ++turn) {
    const double time = host_time([&] {
      for (int i = 0; i < kCalls; ++i) {
        turn % 2 == 0 ? plan.run(job) : launch_empty_kernel(job.stream);
      }
    });
    times.at(turn % 2).push_back(time / kCalls);
    check(cudaStreamSynchronize(job.stream));
  }
  return {median(times[0]), median(times[1])};
}

BuildTimes measure_build(const Case& which) {
  const auto build = [&] {
    std::optional<Plan> plan;
    return host_time([&] { plan.emplace(which.algorithm, which.element, which.op); });
  };
  const auto median_after = [&](const Work& prepare) {
    std::vector<double> times(3);
    for (double& time : times) {
      prepare();
      time = build();
    }
    return median(times);
  };
  const double cold = median_after([] { setenv("CCCL_C_CACHE", "off", 1); });
  setenv("CCCL_C_CACHE", "on", 1);
  build();
  const double from_disk = median_after([] { cccl_cache_clear_memory(); });
  return {cold, from_disk, median_after([] {})};
}

}  // namespace bench
