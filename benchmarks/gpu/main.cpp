// The GPU cases, as CSV on stdout. An argument keeps only rows whose start contains it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <vector>

#include "measure.hpp"

namespace {

using namespace bench;

constexpr std::array kAlgorithms{Algorithm::reduce, Algorithm::scan, Algorithm::sort};
constexpr uint32_t kLarge = 1U << 28;

void add_cases(Algorithm algorithm, std::vector<Case>& cases) {
  const bool sorts = algorithm == Algorithm::sort;
  for (const Operator op : {Operator::builtin, Operator::source}) {
    for (const uint32_t n : {1U << 10, 1U << 16, 1U << 20, 1U << 24, kLarge, 10 * kLarge, 5000U,
                             300'007U, 3'000'017U, 100'000'007U}) {
      cases.push_back({algorithm, n, Element::int32, op});
    }
    if (op == Operator::source && !sorts) continue;
    for (const uint32_t n : {1U << 10, 1U << 16, 1U << 20, 1U << 24, kLarge}) {
      for (const Element element :
           {Element::int8, Element::int64, Element::float32, Element::float64, Element::pairs}) {
        if (element == Element::pairs && !sorts) continue;
        const bool rounds = !sorts && (element == Element::float32 || element == Element::float64);
        cases.push_back({algorithm, n, element, op, rounds ? Pattern::small : Pattern::random});
      }
      cases.push_back({algorithm, n, Element::int32, op, Pattern::random, true});
      if (op == Operator::builtin) cases.push_back({algorithm, n, Element::wide, Operator::source});
      if (!sorts) continue;
      for (const Pattern pattern : {Pattern::sorted, Pattern::reversed, Pattern::equal}) {
        cases.push_back({algorithm, n, Element::int32, op, pattern});
      }
    }
  }
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const Algorithm algorithm : kAlgorithms) {
    add_cases(algorithm, cases);
    cases.push_back({algorithm, kLarge, Element::int32, Operator::throwing, Pattern::small, false,
                     Rival::unchecked});
  }
  for (const Element element : {Element::int8, Element::int32, Element::int64, Element::float32,
                                Element::float64, Element::pairs}) {
    for (const uint32_t n : {1U << 20, 1U << 24, kLarge}) {
      cases.push_back(
          {.algorithm = Algorithm::sort, .n = n, .element = element, .rival = Rival::cub_radix});
    }
  }
  return cases;
}

// Median microseconds to build, after `prepare`.
double time_build(const Case& which, void (*prepare)()) {
  std::array<double, 5> times{};
  for (double& time : times) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    const Plan plan(which);
    time =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void print_builds(const Case& which) {
  const double cold = time_build(which, [] { setenv("CCCL_C_CACHE", "off", 1); });
  const double disk = time_build(which, [] {
    setenv("CCCL_C_CACHE", "on", 1);
    cccl_cache_clear_memory();
  });
  const double memory = time_build(which, [] {});
  const std::string name = fmt::format("{} {}", which.suite(), which.name());
  fmt::print("build,{} cold,0,{:.1f},,,\n", name, cold);
  fmt::print("build,{} from disk,0,{:.1f},cold,{:.1f},\n", name, disk, cold);
  fmt::print("build,{} from memory,0,{:.1f},cold,{:.1f},\n", name, memory, cold);
}

// Returns how many cases failed.
int print_rows(std::string_view filter) {
  const auto is_wanted = [&](std::string_view row) { return row.find(filter) != row.npos; };
  int failures = 0;
  for (const Case& which : all_cases()) {
    const std::string row = fmt::format("{},{},{},", which.suite(), which.name(), which.n);
    if (!is_wanted(row)) continue;
    fmt::print(stderr, "{} {}, n = {}\n", which.suite(), which.name(), which.n);
    const char* rival = which.rival == Rival::cub_radix   ? "CUB radix sort"
                        : which.rival == Rival::unchecked ? "no throw"
                                                          : "CUB";
    try {
      const bool is_slow = which.n >= kLarge && which.algorithm == Algorithm::sort;
      const Times times = measure(which, is_slow ? 3 : which.n > 1U << 24 ? 21 : 99);
      fmt::print("{}{:.2f},{},{:.2f},{:.2f}\n", row, times.ours, rival, times.rival, times.copy);
    } catch (const std::exception& error) {
      fmt::print(stderr, "FAILED {} {}\n", row, error.what());
      ++failures;
    }
  }
  for (const Algorithm algorithm : kAlgorithms) {
    if (is_wanted("call,")) {
      const Times times = measure_call(algorithm);
      fmt::print("call,{},256,{:.2f},empty kernel,{:.2f},\n", Case{algorithm, 0}.suite(),
                 times.ours, times.rival);
    }
    if (!is_wanted("build,")) continue;
    for (const Operator op : {Operator::builtin, Operator::source, Operator::throwing}) {
      print_builds({algorithm, 0, Element::int32, op});
    }
  }
  return failures;
}

}  // namespace

int main(int count, char** arguments) try {
  int devices = 0;
  if (cccl_get_device_count(&devices) != CCCL_SUCCESS) {
    fmt::print(stderr, "skipped: {}\n", cccl_get_error());
    return 0;
  }
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  fmt::print(stderr, "on {}\n", device.name);
  fmt::print("suite,case,n,ours_us,rival,rival_us,copy_us\n");
  return print_rows(count > 1 ? arguments[1] : "") == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
