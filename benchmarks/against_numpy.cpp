// Plans for the CPU, as C functions that against_numpy.py calls through ctypes.
#include <algorithm>
#include <exception>

#include "plan.hpp"

namespace {

using namespace bench;

template <class Enum, class Table>
Enum named(const Table& table, std::string_view name) {
  return static_cast<Enum>(std::ranges::find(table, name, &Table::value_type::name) -
                           table.begin());
}

}  // namespace

// After a failure, cccl_get_error has the reason.
extern "C" {

Plan* bench_build(const char* algorithm, const char* element) try {
  return new Plan(named<Algorithm>(kShapes, algorithm), named<Element>(kElements, element),
                  Operator::builtin, CCCL_CC_HOST);
} catch (const std::exception&) {
  return nullptr;
}

bool bench_run(const Plan* plan, const Job* job) try {
  plan->run(*job);
  return true;
} catch (const std::exception&) {
  return false;
}

void bench_free(const Plan* plan) { delete plan; }
}
