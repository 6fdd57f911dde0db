#include "report.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace bench {
namespace {

constexpr std::string_view kTableRow = " {:34}{:>9}{:>9}{:>8}{:>7}{:>7}{:>8}{:>7}{:>7}  {}\n";

// Empty for what was not measured.
std::string cell(double value, int decimals) {
  return value > 0 ? fmt::format("{:.{}f}", value, decimals) : "";
}

void print_table_row(const Case& which, uint32_t n, const Times& times) {
  static std::string_view last_suite;
  if (std::exchange(last_suite, which.suite()) != which.suite()) {
    fmt::print(stderr, "{}\n", which.suite());
  }
  std::vector<std::string> rivals(times.rivals.size());
  for (size_t i = 0; i < rivals.size(); ++i) {
    rivals[i] = fmt::format("{} {:.0f}", times.rivals[i].name, times.rivals[i].time);
  }
  const auto ours_over = [&](double time) { return time > 0 ? cell(times.ours / time, 2) : ""; };
  fmt::print(stderr, kTableRow, which.name(), n, cell(times.ours, 1),
             cell(times.in_default_mode, 0), ours_over(times.limit), ours_over(times.whole_sort),
             cell(times.limit, 0), cell(static_cast<double>(times.storage_bytes) / (1 << 20), 1),
             rivals.empty() ? "" : cell(times.rivals[0].time / times.ours, 2),
             fmt::join(rivals, ", "));
}

}  // namespace

void print_headings() {
  fmt::print(
      "suite,case,n,ours_us,rival,rival_us,copy_us,storage_share,limit_us,default_mode_us,"
      "whole_sort_us,rival_method\n");
  fmt::print(stderr, kTableRow, "times in microseconds", "n", "ours", "default", "/limit", "/whole",
             "limit", "MiB", "ratio", "rivals");
}

void print_run(const Case& which, uint32_t n, const Times& times) {
  print_table_row(which, n, times);
  if (!times.wrong.empty()) throw std::runtime_error(times.wrong);
  const MethodTime rival = times.rivals.empty() ? MethodTime{} : times.rivals[0];
  fmt::print("{},{},{},{:.2f},{},{},{:.2f},{:.6f},{:.2f},{},{},{}\n", which.suite(), which.name(),
             n, times.ours, which.rival_name(), cell(rival.time, 2), times.copy,
             times.storage_share, times.limit, cell(times.in_default_mode, 2),
             cell(times.whole_sort, 2), rival.name);
}

void print_call(const Case& which, const Times& times) {
  fmt::print("call,{},{},{:.2f},{},{:.2f},,,,,,\n", which.suite(), kCallItems, times.ours,
             times.rivals[0].name, times.rivals[0].time);
}

void print_build(const Case& which, const BuildTimes& times) {
  const auto print = [&](std::string_view from, double time, double cold) {
    fmt::print("build,{} {} {},0,{:.1f},{},{},,,,,,\n", which.suite(), which.name(), from, time,
               cold > 0 ? "cold" : "", cell(cold, 1));
  };
  print("cold", times.cold, 0);
  print("from disk", times.from_disk, times.cold);
  print("from memory", times.from_memory, times.cold);
}

}  // namespace bench
