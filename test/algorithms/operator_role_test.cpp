// What each role of operator may be, and on what it is called.
#include <algorithm>
#include <cmath>

#include "algorithms/scenario.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

// On the GPU each pair of kind and type is compiled, so only one in `gpu_step` is checked.
void check_builtins(Target target, Algorithm algorithm, size_t gpu_step) {
  const size_t step = target == Target::gpu ? gpu_step : 1;
  for (const cccl_op_kind_t kind : builtin_kinds()) {
    const Role role = operator_arguments(algorithm).front().role;
    for (const cccl_type_enum primitive : kPrimitives) {
      if (!is_allowed(kind, role) || !applies(kind, primitive)) continue;
      const bool is_for_bool = role == Role::predicate && kind != CCCL_LOGICAL_NOT;
      if (is_for_bool ? primitive != CCCL_BOOLEAN : (size_t{0} + kind + primitive) % step != 0)
        continue;
      Scenario scenario(algorithm, type(primitive));
      scenario.use_builtin(0, kind);
      check_scenario(target, scenario, {37, 20'011});
    }
  }
}

}  // namespace

TARGET_TEST("Unary built-ins transform every type", "[builtin][scenario]") {
  check_builtins(target, Algorithm::unary_transform, 1);
}

TARGET_TEST("Binary built-ins transform every type", "[builtin][scenario]") {
  check_builtins(target, Algorithm::binary_transform, 2);
}

TARGET_TEST("Built-in predicates and flags take every type", "[builtin][scenario]") {
  check_builtins(target, Algorithm::select_if, 1);
  for (const cccl_type_enum flag : kPrimitives) {
    check_scenario(target, {Algorithm::select_flagged, type(CCCL_INT32), type(flag)}, {37, 20'011});
  }
  Scenario partition(Algorithm::three_way_partition, type(CCCL_BOOLEAN));
  partition.use_builtin(0, CCCL_IDENTITY);
  partition.use_builtin(1, CCCL_LOGICAL_NOT);
  check_scenario(target, partition, {37, 20'011});
}

TARGET_TEST("Built-in equalities take every key type", "[builtin][scenario]") {
  check_builtins(target, Algorithm::unique_by_key, 13);
  // NaN equals nothing, -0 equals +0, and a double cannot tell 64-bit neighbours apart.
  for (const cccl_type_enum key : {CCCL_FLOAT16, CCCL_FLOAT32, CCCL_INT64}) {
    Scenario scenario(Algorithm::unique_by_key, type(key), type(CCCL_INT32));
    scenario.use_builtin(0, CCCL_EQUAL_TO);
    check_scenario(target, scenario, {37, 70'001}, {Kept::half, Kept::stretches});
  }
}

TARGET_TEST("Built-ins reduce by key on every type", "[builtin][scenario]") {
  for (size_t i = 0; i < kPrimitives.size(); ++i) {
    const cccl_op_kind_t kind = kFoldKinds[i % kFoldKinds.size()];
    Scenario scenario(Algorithm::reduce_by_key, type(kPrimitives[i * 5 % kPrimitives.size()]));
    scenario.use_builtin(0, CCCL_EQUAL_TO);
    scenario.use_fold(
        builtin_fold(applies(kind, kPrimitives[i]) ? kind : CCCL_PLUS, kPrimitives[i]));
    check_scenario(target, scenario, {37, 140'001});
  }
}

TARGET_TEST("Operators of single elements are called exactly once", "[code][calls]") {
  constexpr size_t kOther = 100;  // any operand that is no value of a Sample's
  for (const Algorithm algorithm : algorithms_with_reference()) {
    const Description& row = description_of(algorithm);
    if (row.operators.empty() || row.has(Role::equality)) continue;
    for (const size_t n : {1, 1003, 200'003}) {
      INFO(run_function(algorithm) << ", n = " << n);
      Sample sample(target, algorithm, n);
      std::vector<uint32_t> expected(row.operators.size() * (kOther + 1));
      const Buffer calls(target, bytes_of(expected));
      std::array<uint8_t*, 2> states{};
      for (size_t i = 0; i < row.operators.size(); ++i) {
        const Role role = row.operators[i].role;
        const std::string source = sample_source(
            role, "atomicAdd(*calls + (*a < 0 || *a > 99 ? 100 : *a), 1U);", "unsigned** calls");
        states.at(i) = calls.data() + i * (kOther + 1) * sizeof(uint32_t);
        sample.call.*row.operators[i].member = cccl_make_stateful_op(
            make_op(Code::source, sample_name(role), source), &states.at(i), 8, 8);
        for (const int32_t value : sample.values) {
          // The second predicate gets only what the first has left.
          if (role != Role::second_predicate || value < 70) ++expected[i * (kOther + 1) + value];
        }
      }
      CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
      CHECK(difference(type(CCCL_UINT32), calls.read(), bytes_of(expected)) == kNothing);
    }
  }
}

TARGET_TEST("Operators by key never see padding or an identity", "[code][calls]") {
  for (const Algorithm algorithm : {Algorithm::unique_by_key, Algorithm::reduce_by_key}) {
    for (const size_t n : {1, 2, 1003, 200'003}) {
      INFO(run_function(algorithm) << ", n = " << n);
      Sample sample(target, algorithm, n);
      for (int32_t& key : sample.values) ++key;
      for (int32_t& value : sample.items) ++value;
      sample.in.write(bytes_of(sample.values));
      sample.in_items.write(bytes_of(sample.items));
      use_source(sample.call, "assert(*a > 0 && *b > 0 && *a < 1000 && *b < 1000);");
      CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
    }
  }
}

TARGET_TEST("Float sums by key repeat bit for bit and stay within their runs", "[float]") {
  constexpr size_t kRun = 100'003;
  constexpr size_t kRuns = 12;
  Random random(1);
  std::vector<int32_t> keys(kRun * kRuns);
  std::vector<float> values(keys.size());
  std::vector<double> exact(kRuns);
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = static_cast<int32_t>(i / kRun);
    values[i] = i == 3 * kRun - 1 ? INFINITY : static_cast<float>(random.below(1000)) / 7;
    exact[i / kRun] += values[i];
  }
  Sample sample(target, Algorithm::reduce_by_key, keys.size());
  sample.in.write(bytes_of(keys));
  sample.in_items.write(bytes_of(values));
  sample.call.in_items.value_type = sample.call.out_items.value_type = type(CCCL_FLOAT32);
  const Build build(sample.call);
  build.run(sample.call);
  const std::vector<float> sums = sample.out_items.read_as<float>();
  for (size_t run = 0; run < kRuns; ++run) {
    INFO("run " << run << ": " << sums[run] << " for " << exact[run]);
    CHECK((std::isinf(exact[run]) ? sums[run] == INFINITY
                                  : std::abs(sums[run] / exact[run] - 1) < 1e-4));
  }
  for (int round = 0; round < 10; ++round) {
    sample.clear_output();
    build.run(sample.call);
    REQUIRE(difference(type(CCCL_FLOAT32), sample.out_items.read(), bytes_of(sums)) == kNothing);
  }
}
