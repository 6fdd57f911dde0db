// The GPU cases, as CSV on stdout. --help lists the filters.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <set>
#include <thread>
#include <tuple>

#include "measure.hpp"
#include "options.hpp"
#include "rivals.hpp"

namespace {

using namespace bench;

std::vector<Case> chosen(std::vector<Case> cases, const Options& options) {
  std::erase_if(cases, [&](const Case& which) {
    return !options.wants(which) || !is_in_library(which.algorithm);
  });
  for (Case& which : cases) {
    if (!options.sizes.empty()) which.sizes = options.sizes;
  }
  return cases;
}

// One after another, the builds would take as long as all the runs.
void fill_cache(const std::vector<Case>& cases) {
  std::set<std::tuple<Algorithm, Element, Operator>> distinct;
  for (const Case& which : cases) distinct.emplace(which.algorithm, which.element, which.op);
  const std::vector builds(distinct.begin(), distinct.end());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min<size_t>(builds.size(), 8));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < builds.size(); i = next++) {
        try {
          std::make_from_tuple<Plan>(builds[i]);
        } catch (const std::exception&) {
          continue;  // its cases fail again, and say why
        }
      }
    });
  }
}

class Report {
 public:
  Report() { fmt::print("suite,case,n,ours_us,rival,rival_us,copy_us,storage_share\n"); }

  void add_run(const Case& which, uint32_t n) {
    attempt(which, n, [&] {
      const Times times = measure_run(which, n);
      fmt::print("{},{},{},{:.2f},{},{:.2f},{:.2f},{:.6f}\n", which.suite(), which.name(), n,
                 times.ours, which.rival_name(), times.rival, times.copy, times.storage_share);
    });
  }

  void add_call(const Case& which) {
    attempt(which, kCallItems, [&] {
      const Times times = measure_call(which);
      fmt::print("call,{},{},{:.2f},empty kernel,{:.2f},,\n", which.suite(), kCallItems, times.ours,
                 times.rival);
    });
  }

  void add_build(const Case& which) {
    attempt(which, 0, [&] {
      const BuildTimes times = measure_build(which);
      const std::string row = fmt::format("build,{} {}", which.suite(), which.name());
      fmt::print("{} cold,0,{:.1f},,,,\n", row, times.cold);
      fmt::print("{} from disk,0,{:.1f},cold,{:.1f},,\n", row, times.from_disk, times.cold);
      fmt::print("{} from memory,0,{:.1f},cold,{:.1f},,\n", row, times.from_memory, times.cold);
    });
  }

  [[nodiscard]] int failures() const { return failures_; }

 private:
  void attempt(const Case& which, uint32_t n, const std::function<void()>& print_rows) {
    try {
      print_rows();
      std::fflush(stdout);
    } catch (const std::exception& error) {
      fmt::print(stderr, "FAILED {} {}, n = {}: {}\n", which.suite(), which.name(), n,
                 error.what());
      ++failures_;
      if (cudaDeviceSynchronize() != cudaSuccess) throw std::runtime_error("the context is lost");
    }
  }

  int failures_ = 0;
};

// Returns how many cases failed.
int measure_all(const std::vector<Case>& cases, const Options& options) {
  Report report;
  if (options.wants("run")) {
    fill_cache(cases);
    for (const Case& which : cases) {
      for (const uint32_t n : which.sizes) report.add_run(which, n);
    }
  }
  if (options.wants("call")) {
    std::set<Algorithm> called;
    for (const Case& which : cases) {
      if (called.insert(which.algorithm).second) report.add_call(which);
    }
  }
  if (options.wants("build")) {
    for (const Case& which : chosen(build_cases(), options)) report.add_build(which);
  }
  return report.failures();
}

}  // namespace

int main(int count, char** arguments) try {
  const Options options({arguments + 1, arguments + count});
  const std::vector<Case> cases = chosen(run_cases(), options);
  if (cases.empty()) throw std::runtime_error("no case that this library can run fits the filters");
  if (options.list) {
    for (const Case& which : cases) {
      fmt::print("{} {}, against {}: {}\n", which.suite(), which.name(), which.rival_name(),
                 fmt::join(which.sizes, " "));
    }
    return 0;
  }
  int devices = 0;
  if (cccl_get_device_count(&devices) != CCCL_SUCCESS) {
    fmt::print(stderr, "skipped: {}\n", cccl_get_error());
    return 0;
  }
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  const int cub = cub_version();
  fmt::print(stderr, "on {}, against CUB {}.{}.{}\n", device.name, cub / 100000, cub / 100 % 1000,
             cub % 100);
  return measure_all(cases, options) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
