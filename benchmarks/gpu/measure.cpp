#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <optional>
#include <random>

#include "methods.hpp"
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

// One of the things that are timed on a case's data.
struct Contender {
  Method method;
  double* result;
  cccl_check_mode_t mode = CCCL_CHECK_DEFAULT;
  bool is_rival = false;
  size_t storage_bytes = 0;
  std::vector<double> times;
};

// Runs contenders on one workload, in one temporary storage.
class Runner {
 public:
  Runner(const Case& which, const Workload& workload, std::vector<Contender>& contenders)
      : workload_(workload), overwrites_(which.overwrites) {
    size_t most = 1;
    for (Contender& contender : contenders) {
      contender.method.run(job(contender, 0, 0));
      most = std::max(most, contender.storage_bytes);
    }
    storage_ = device_.storage.at_least(most);
  }

  // Leaves the result in that slice of the outputs.
  void run_once(Contender& contender, size_t out_slice) {
    workload_.fill_outputs(out_slice);
    time(contender, 0, out_slice);
    check(cccl_synchronize(device_.stream));
    if (overwrites_ && selector_ == 0) workload_.copy_inputs_to_outputs(out_slice);
  }

  // Turns are short and in a new order each round, so that neither drift nor its place in the
  // order favours a contender.
  void take_turns(std::vector<Contender>& contenders) {
    constexpr int kLeastRounds = 3;
    constexpr int kMostRounds = 200;
    constexpr double kCaseMicroseconds = 30'000;
    std::vector<Contender*> order(contenders.size());
    std::iota(order.begin(), order.end(), contenders.data());
    double spent = 0;
    for (int round = 0; round < kMostRounds; ++round) {
      if (round >= kLeastRounds && spent > kCaseMicroseconds) break;
      std::ranges::shuffle(order, random_);
      for (Contender* contender : order) spent += host_time([&] { take_turn(*contender); });
      if (round == 0) drop_hopeless_rivals(order);
    }
  }

 private:
  // A turn's first run pays for writing back what the last contender left in the cache, so it
  // counts only if it is too long for that to show.
  void take_turn(Contender& contender) {
    constexpr int kRuns = 4;
    constexpr double kTurnMicroseconds = 10'000;
    double spent = 0;
    for (int i = 0; i <= kRuns && spent < kTurnMicroseconds; ++i, ++slice_) {
      const double taken = time(contender, slice_, slice_);
      if (i == 0 && taken < kTurnMicroseconds) continue;
      contender.times.push_back(taken);
      spent += taken;
    }
    check(cccl_synchronize(device_.stream));
  }

  // Some of CUB's ways take a hundred times as long as its best.
  static void drop_hopeless_rivals(std::vector<Contender*>& order) {
    double best = std::numeric_limits<double>::infinity();
    for (const Contender* each : order) {
      if (each->is_rival) best = std::min(best, median(each->times));
    }
    std::erase_if(order, [&](const Contender* each) {
      return each->is_rival && std::ranges::min(each->times) > 3 * best;
    });
  }

  Job job(Contender& contender, size_t in_slice, size_t out_slice) {
    Job made = workload_.job(in_slice, out_slice);
    made.storage = storage_;
    made.storage_bytes = &contender.storage_bytes;
    made.stream = device_.stream;
    made.selector = overwrites_ ? &selector_ : nullptr;
    return made;
  }

  double time(Contender& contender, size_t in_slice, size_t out_slice) {
    if (overwrites_) workload_.fill_inputs();
    cccl_set_check_mode(contender.mode);
    const Job next = job(contender, in_slice, out_slice);
    return device_.time([&] { contender.method.run(next); });
  }

  Device& device_ = shared_device();
  const Workload& workload_;
  bool overwrites_;
  char* storage_ = nullptr;
  int selector_ = -1;
  size_t slice_ = 0;
  std::minstd_rand random_{std::random_device{}()};
};

}  // namespace

Times measure_run(const Case& which, uint32_t n, bool with_rivals) {
  const Workload workload(which, n, shared_device().arrays);
  const Method ours = our_method(which.algorithm, which.element, which.op);
  const std::vector<Method> rivals =
      with_rivals ? rival_methods(which, workload.job(0, 0)) : std::vector<Method>{};
  const auto copy = [&](const Job& job) {
    if (!job.storage) return;
    check(cudaMemcpyAsync(job.out[0], job.in[0], workload.array_bytes(), cudaMemcpyDeviceToDevice,
                          job.stream));
  };

  Times times{.rivals = std::vector<MethodTime>(rivals.size())};
  std::vector<Contender> contenders{
      {ours, &times.ours, which.deferred ? CCCL_CHECK_DEFERRED : CCCL_CHECK_DEFAULT}};
  for (size_t i = 0; i < rivals.size(); ++i) {
    times.rivals[i].name = rivals[i].name;
    contenders.push_back({.method = rivals[i], .result = &times.rivals[i].time, .is_rival = true});
  }
  contenders.push_back({{"copy", copy}, &times.copy});
  if (which.deferred) contenders.push_back({ours, &times.in_default_mode});
  if (sorts_segments(which.algorithm)) {
    contenders.push_back({our_method(Algorithm::sort, which.element, which.op), &times.whole_sort});
  }

  Runner runner(which, workload, contenders);
  runner.run_once(contenders[0], 0);
  const size_t traffic_bytes = workload.traffic_bytes();
  for (size_t i = 0; i < rivals.size(); ++i) {
    runner.run_once(contenders[1 + i], 1);
    const std::string difference = workload.difference();
    if (difference.empty()) continue;
    times.wrong += fmt::format("{}{} as by \"{}\"", times.wrong.empty() ? "" : "; ", difference,
                               rivals[i].name);
  }

  runner.take_turns(contenders);
  for (const Contender& contender : contenders) *contender.result = median(contender.times);
  std::ranges::sort(times.rivals, {}, &MethodTime::time);
  times.limit = times.copy * static_cast<double>(traffic_bytes) /
                static_cast<double>(2 * workload.array_bytes());
  times.storage_bytes = contenders[0].storage_bytes;
  times.storage_share =
      static_cast<double>(times.storage_bytes) / static_cast<double>(workload.input_bytes());
  return times;
}

Times measure_call(const Case& which) {
  constexpr int kCalls = 100;  // few enough that the launch queue never fills
  Device& device = shared_device();
  const Plan plan(which.algorithm, which.element, which.op);
  size_t storage_bytes = 0;
  Job job = Workload(which, kCallItems, device.arrays).job(0, 0);
  job.storage_bytes = &storage_bytes;
  job.stream = device.stream;
  plan.run(job);
  job.storage = device.storage.at_least(storage_bytes + 1);
  cccl_set_check_mode(which.deferred ? CCCL_CHECK_DEFERRED : CCCL_CHECK_DEFAULT);

  std::array<std::vector<double>, 2> times;
  for (int turn = 0; turn < 2 * 101; ++turn) {
    const double time = host_time([&] {
      for (int i = 0; i < kCalls; ++i) {
        turn % 2 == 0 ? plan.run(job) : launch_empty_kernel(job.stream);
      }
    });
    times.at(turn % 2).push_back(time / kCalls);
    check(cccl_synchronize(job.stream));
  }
  return {.ours = median(times[0]), .rivals = {{"empty kernel", median(times[1])}}};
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
  setenv("CCCL_C_CACHE", "off", 1);
  const double cold = build();
  setenv("CCCL_C_CACHE", "on", 1);
  build();
  const double from_disk = median_after([] { cccl_cache_clear_memory(); });
  return {cold, from_disk, median_after([] {})};
}

}  // namespace bench
