// NVRTC 13.0 can lose a conditional change to a copy of a kernel parameter wider than 128 bytes.
#include <numeric>

#include "support/code.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

constexpr const char* kSource = R"(
struct Table { int at; int values[63]; };
__forceinline__ Table moved(const Table& table, int by) {
  Table copy = table;
  if (by > 0) copy.at += by;
  return copy;
}
extern "C" __device__ void step(Table* table, const unsigned long long* by) {
  *table = moved(*table, *by % 63);
}
extern "C" __device__ void look_up(const Table* table, int* value) {
  *value = table->values[table->at];
})";

}  // namespace

TARGET_TEST("A wide iterator state keeps a conditional change", "[iterator]") {
  std::array<int32_t, 64> table{};
  std::iota(table.begin() + 1, table.end(), 10);
  for (const Algorithm algorithm : affordable(target, every_build())) {
    Sample sample(target, algorithm, 200);
    for (size_t i = 0; i < sample.values.size(); ++i) sample.set(i, table.at(1 + i % 63));
    sample.call.*sample.first_argument().member = cccl_make_iterator(
        make_op(Code::source, "step", kSource), make_op(Code::source, "look_up", kSource),
        cccl_make_type(CCCL_INT32), table.data(), sizeof table, alignof(int32_t));
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  }
}
