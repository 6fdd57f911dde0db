// The CPU target beside the standard library's parallel algorithms. Prints CSV.
#include <cccl/c/cccl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <execution>
#include <functional>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#ifndef _PSTL_PAR_BACKEND_TBB
#error "without oneTBB the rivals would run on one thread"
#endif

namespace {

using Ints = std::vector<int32_t>;
using Action = std::function<void()>;
using std::execution::par;
using std::execution::par_unseq;

constexpr const char* kAdd =
    "extern \"C\" __device__ void add(int* a, int* b, int* r) { *r = *a + *b; }";
constexpr const char* kLess =
    "extern \"C\" __device__ void less(int* a, int* b, bool* r) { *r = *a < *b; }";

void must(cccl_status_t status) {
  if (status != CCCL_SUCCESS) throw std::runtime_error(cccl_get_error());
}

double microseconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

struct Case {
  std::string name;
  size_t n;
  const char* rival_name;
  Action ours;
  Action rival;
  std::function<bool()> agree;
  Action copy = {};           // of the same data, where memory is the limit
  Action reset_ours = [] {};  // before each run, and not timed
  Action reset_rival = [] {};
};

// Takes turns, so that a change in the machine's load reaches all alike, and prints medians.
void measure(const Case& test, int rounds) {
  std::fprintf(stderr, "cpu: %s, n = %zu\n", test.name.c_str(), test.n);
  std::vector<double> ours;
  std::vector<double> rival;
  std::vector<double> copy;
  // The first run of a turn is not counted: the other side's threads are still spinning.
  const auto turn = [](const Action& reset, const Action& action, std::vector<double>& times) {
    for (int run = 0; run < 3; ++run) {
      reset();
      const double time = microseconds(action);
      if (run != 0) times.push_back(time);
    }
  };
  for (int round = 0; round < rounds; ++round) {
    if (test.copy) turn([] {}, test.copy, copy);
    turn(test.reset_ours, test.ours, ours);
    turn(test.reset_rival, test.rival, rival);
    if (!test.agree()) throw std::runtime_error(test.name + ": the results differ");
  }
  const auto median = [](std::vector<double>& times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  std::printf("cpu,%s,%zu,%.2f,%s,%.2f,", test.name.c_str(), test.n, median(ours), test.rival_name,
              median(rival));
  if (test.copy) std::printf("%.2f", median(copy));
  std::printf("\n");
  std::fflush(stdout);
}

Ints random_ints(size_t n, int32_t low, int32_t high) {
  std::mt19937 engine(1);
  std::uniform_int_distribution<int32_t> any(low, high);
  Ints values(n);
  for (int32_t& value : values) value = any(engine);
  return values;
}

cccl_iterator_t pointer(const int32_t* data) {
  return cccl_make_pointer(data, cccl_make_type(CCCL_INT32));
}

// Asks `run(storage, &bytes)` for its storage, and gives the call that uses it.
template <class Run>
Action with_storage(Run run) {
  size_t bytes = 0;
  must(run(nullptr, &bytes));
  return [run, bytes, storage = std::vector<char>(bytes)]() mutable {
    must(run(storage.data(), &bytes));
  };
}

void sums(size_t n, const std::string& suffix, cccl_op_t op) {
  const Ints in = random_ints(n, -100, 100);
  Ints ours(n);
  Ints theirs(n);
  const int32_t zero = 0;
  const cccl_value_t init = cccl_make_value(&zero, cccl_make_type(CCCL_INT32));
  const cccl_iterator_t from = pointer(in.data());
  const cccl_iterator_t to = pointer(ours.data());
  const auto copy = [&] { std::copy(par_unseq, in.begin(), in.end(), theirs.begin()); };

  cccl_device_reduce_build_result_t reduce{};
  must(cccl_device_reduce_build(&reduce, from, to, op, init, CCCL_RUN_TO_RUN, CCCL_CC_HOST, 0,
                                nullptr, nullptr, nullptr, nullptr));
  measure({"reduce int32" + suffix, n, "std::reduce par_unseq",
           with_storage([&](void* storage, size_t* bytes) {
             return cccl_device_reduce(reduce, storage, bytes, from, to, n, op, init, nullptr);
           }),
           [&] { theirs[0] = std::reduce(par_unseq, in.begin(), in.end()); },
           [&] { return ours[0] == theirs[0]; }, copy},
          11);
  must(cccl_device_reduce_cleanup(&reduce));

  cccl_device_scan_build_result_t scan{};
  must(cccl_device_scan_build(&scan, from, to, op, init.type, false, CCCL_VALUE_INIT, CCCL_CC_HOST,
                              0, nullptr, nullptr, nullptr, nullptr));
  measure({"scan int32" + suffix, n, "std::exclusive_scan par_unseq",
           with_storage([&](void* storage, size_t* bytes) {
             return cccl_device_exclusive_scan(scan, storage, bytes, from, to, n, op, init,
                                               nullptr);
           }),
           [&] { std::exclusive_scan(par_unseq, in.begin(), in.end(), theirs.begin(), zero); },
           [&] { return ours == theirs; }, copy},
          11);
  must(cccl_device_scan_cleanup(&scan));
}

// In place, as the rival is.
void sort(size_t n, const std::string& suffix, cccl_op_t op) {
  const Ints in = random_ints(n, INT32_MIN, INT32_MAX);
  Ints ours(n);
  Ints theirs(n);
  const cccl_iterator_t keys = pointer(ours.data());
  const cccl_iterator_t none = pointer(nullptr);
  cccl_device_merge_sort_build_result_t build{};
  must(cccl_device_merge_sort_build(&build, keys, none, keys, none, op, CCCL_CC_HOST, 0, nullptr,
                                    nullptr, nullptr, nullptr));
  measure({"sort int32" + suffix, n, "std::stable_sort par",
           with_storage([&](void* storage, size_t* bytes) {
             return cccl_device_merge_sort(build, storage, bytes, keys, none, keys, none, n, op,
                                           nullptr);
           }),
           [&] { std::stable_sort(par, theirs.begin(), theirs.end()); },
           [&] { return ours == theirs; }, nullptr, [&] { std::ranges::copy(in, ours.begin()); },
           [&] { std::ranges::copy(in, theirs.begin()); }},
          2);
  must(cccl_device_merge_sort_cleanup(&build));
}

}  // namespace

int main() try {
  std::puts("suite,case,n,ours_us,rival,rival_us,copy_us");
  for (const size_t n : {1 << 16, 1 << 20, 1 << 24}) {
    sums(n, "", cccl_make_builtin_op(CCCL_PLUS));
    sums(n, " source operator", cccl_make_source_op("add", kAdd));
    sort(n, "", cccl_make_builtin_op(CCCL_LESS));
    sort(n, " custom comparator", cccl_make_source_op("less", kLess));
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
