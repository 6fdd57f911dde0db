// The GPU cases, as CSV on stdout and as a table on stderr. --help lists the filters.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <set>
#include <thread>
#include <tuple>

#include "options.hpp"
#include "report.hpp"
#include "rivals.hpp"
#include "steps.hpp"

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
  for (const Case& which : cases) {
    distinct.emplace(which.algorithm, which.element, which.op);
    if (sorts_segments(which.algorithm)) distinct.emplace(Algorithm::sort, which.element, which.op);
  }
  const std::vector builds(distinct.begin(), distinct.end());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::max(std::thread::hardware_concurrency(), 1U));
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

// False if there is no GPU.
bool announce_device() {
  int devices = 0;
  if (cccl_get_device_count(&devices) != CCCL_SUCCESS) {
    fmt::print(stderr, "skipped: {}\n", cccl_get_error());
    return false;
  }
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  const int cub = cub_version();
  fmt::print(stderr, "on {}, against CUB {}.{}.{}\n", device.name, cub / 100000, cub / 100 % 1000,
             cub % 100);
  return true;
}

std::vector<Step> steps_for(const std::vector<Case>& cases, const Options& options) {
  std::vector<Step> steps;
  if (options.wants("run")) {
    for (const Case& which : cases) {
      for (const uint32_t n : which.sizes) {
        steps.push_back({which.suite(), fmt::format("{}, n = {}", which.name(), n),
                         [=] { print_run(which, n, measure_run(which, n, !options.quick)); }});
      }
    }
  }
  if (options.wants("call")) {
    std::set<Algorithm> called;
    for (const Case& which : cases) {
      if (!called.insert(which.algorithm).second) continue;
      steps.push_back({which.suite(), "call", [=] { print_call(which, measure_call(which)); }});
    }
  }
  if (options.wants("build")) {
    for (const Case& which : chosen(build_cases(), options)) {
      steps.push_back({which.suite(), which.name() + " build",
                       [=] { print_build(which, measure_build(which)); }});
    }
  }
  return steps;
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
  const auto prepare = [&] {
    if (!announce_device()) return false;
    if (options.wants("run")) fill_cache(cases);
    print_headings();
    return true;
  };
  return run_steps(prepare, steps_for(cases, options), options.timeout_seconds) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
