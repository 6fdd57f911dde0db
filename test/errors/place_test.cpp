// Where in the data a run failed.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "errors/job.hpp"

using namespace cccl_test;

namespace {

constexpr int32_t kPoison = 1'000'000'007;
constexpr const char* kGuard =
    R"(if (*a == 1000000007 || *b == 1000000007) throw cccl::error("{} is poison", 1000000007);)";

// Layouts that reach each of an algorithm's kernels.
Layouts layouts_of(Algorithm algorithm, size_t n) {
  if (has_equal_segments(algorithm)) {
    return {Layout::equal(n / 3, 3, 1),       Layout::equal(n / 100, 100, 1),
            Layout::equal(n / 3000, 3000, 1), Layout::equal(2, n / 2, 1),
            Layout::equal(n / 60, 12, 5),     Layout::equal(2, n / 6, 3),
            Layout::equal(1, n / 700, 700)};
  }
  if (!has_offsets(algorithm)) return {Layout::equal(1, n, 1)};
  Layouts all;
  for (const size_t length : {size_t{3}, size_t{41}, size_t{701}, size_t{5003}, n / 2 - 9}) {
    all.push_back(Layout::of_lengths("even", std::vector((n - 5) / (length + 1), length), 5, 1));
  }
  return all;
}

void check_place(const Outcome& outcome, const Sample& sample, Role role, size_t position,
                 size_t segment, bool is_debug) {
  const Algorithm algorithm = sample.call.algorithm;
  INFO(outcome.text());
  REQUIRE(outcome.status == CCCL_ERROR_OPERATOR_FAILED);
  const cccl_location_t& at = *cccl_error_location(outcome.error.get());
  const auto index = static_cast<int64_t>(position);
  const bool has_segments = has_offsets(algorithm) || has_equal_segments(algorithm);
  CHECK(at.segment == (has_segments ? static_cast<int64_t>(segment) : -1));
  CHECK(contains(outcome.text(), fill_in("in segment $0,", {segment})) == has_segments);
  if (role == Role::fold || role == Role::order) {
    CHECK((at.begin <= index && index < at.end &&
           at.end <= static_cast<int64_t>(sample.values.size())));
    CHECK(at.index == (is_debug ? index : -1));
    if (!is_debug)
      CHECK(contains(outcome.text(), fill_in("elements $0 to $1:", {at.begin, at.end - 1})));
  } else {
    // An equality sees a key beside each of its neighbours, and counts the later one.
    CHECK((at.index == index || (role == Role::equality && at.index == index + 1)));
  }
  if (at.index >= 0) CHECK(contains(outcome.text(), fill_in("on element $0", {at.index})));
  CHECK((cccl_error_value_count(outcome.error.get()) != 0) == is_debug);
  if (is_debug && role != Role::equality && role != Role::binary && role != Role::search) {
    CHECK(contains(outcome.text(), fill_in(" ($0)", {kPoison})));
  }
}

void check_operator(Target target, Algorithm algorithm, const OperatorArgument& op, size_t n) {
  Sample sample(target, algorithm, n);
  use_source(sample.call);
  sample.call.*op.member = sample_op(op.role, kGuard);
  // The second predicate sees only what the first rejects.
  if (op.role == Role::second_predicate)
    sample.call.op = sample_op(Role::predicate, "if (*a > 99) { *result = false; return; }");
  const Build build(sample.call);
  {
    const CheckMode mode(CCCL_CHECK_DEBUG);
    CHECK_NOTHROW(sample.run_and_verify(build));
    CHECK(cccl_take_skipped_checks() == 0);
  }
  const bool is_in_items = algorithm == Algorithm::reduce_by_key && op.role == Role::fold;
  const Buffer totals(target, n * sizeof kPoison);
  if (is_reduce(algorithm)) sample.call.out.state = totals.data();
  Random random(n);
  for (const Layout& layout : layouts_of(algorithm, n)) {
    Call call = sample.call;
    if (has_offsets(algorithm) || has_equal_segments(algorithm)) layout.describe(call);
    if (has_offsets(algorithm)) {
      sample.starts.write(integers(CCCL_INT32, layout.starts).bytes);
      sample.ends.write(integers(CCCL_INT32, layout.ends).bytes);
    }
    const Buffer storage(target, build.storage_bytes(call));
    const Segments segments = layout.segments();
    for (int turn = 0; turn < 3; ++turn) {
      const size_t segment = turn == 0   ? 0
                             : turn == 1 ? segments.size() - 1
                                         : random.below(segments.size());
      const size_t length = segments[segment].length;
      // An exclusive scan need not look at its last element.
      size_t position = segments[segment].at(turn == 0   ? 0
                                             : turn == 1 ? length - 2
                                                         : random.below(length - 1));
      if (is_in_items) sample.set(position + 1, sample.values[position]);
      CAPTURE(n, layout.name, layout.length, layout.inner, position, segment);
      const int32_t old = (is_in_items ? sample.items : sample.values)[position];
      is_in_items ? sample.set_item(position, kPoison) : sample.set(position, kPoison);
      for (const auto mode : {CCCL_CHECK_DEFAULT, CCCL_CHECK_DEFERRED, CCCL_CHECK_DEBUG}) {
        const CheckMode scope(mode);
        Outcome outcome = attempt([&] { return build.start(call, storage); });
        if (mode == CCCL_CHECK_DEFERRED) outcome = synchronized(nullptr);
        check_place(outcome, sample, op.role, position, segment, mode == CCCL_CHECK_DEBUG);
      }
      is_in_items ? sample.set_item(position, old) : sample.set(position, old);
    }
    storage.check_guards();
  }
}

}  // namespace

TARGET_TEST("Each operator's failure names its place in the data", "[place]") {
  const Algorithm algorithm = GENERATE(from_range(builds_with_operators()));
  for (const OperatorArgument& op : operator_arguments(algorithm)) {
    INFO(run_function(algorithm) << ", " << op.name);
    check_operator(target, algorithm, op, 42'000);
    if (target == Target::gpu) check_operator(target, algorithm, op, 6'300'000);
  }
}

TARGET_TEST("Each iterator's failure names its element", "[place]") {
  const Algorithm algorithm = GENERATE_COPY(from_range(affordable(target, every_build())));
  Sample sample(target, algorithm, target == Target::gpu ? 300'007 : 20'011);
  const auto& arguments = iterator_arguments(algorithm);
  std::array<void*, 8> arrays{};
  std::vector<const IteratorArgument*> custom;
  for (const IteratorArgument& argument : arguments) {
    const bool is_pointer_only =
        !argument.is_built || (algorithm == Algorithm::histogram && argument.is_output());
    if (is_pointer_only) continue;
    arrays.at(custom.size()) = sample.buffer_of(argument).data();
    sample.call.*argument.member = array_iterator(&arrays.at(custom.size()), argument.is_output(),
                                                  "", R"(if (**at == 1000000007) throw "poison";)");
    custom.push_back(&argument);
  }
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  for (const IteratorArgument* argument : custom) {
    const Buffer& buffer = sample.buffer_of(*argument);
    const size_t length = buffer.size() / sizeof kPoison;
    // A search is sure to read only the first of its data that a value needs.
    if (algorithm == Algorithm::binary_search && argument->member == &Call::in_items) continue;
    const size_t index = length / 7;
    INFO(run_function(algorithm) << ", " << argument->name);
    const Bytes old = buffer.read();
    buffer.write(bytes_of(std::vector{kPoison}), index * sizeof kPoison);
    const Outcome outcome = attempt([&] { return build.start(sample.call, storage); });
    buffer.write(old);
    REQUIRE_THAT(outcome,
                 Fails(CCCL_ERROR_OPERATOR_FAILED).saying({fill_in("on element $0", {index})}));
    const cccl_location_t& at = *cccl_error_location(outcome.error.get());
    CHECK(at.index == static_cast<int64_t>(index));
    CHECK(at.array == argument->name);
  }
}

TARGET_TEST("Debug mode names the element that takes a running total over a limit", "[place]") {
  Limited sample(target, Algorithm::inclusive_scan, 70'001);
  int32_t total = Sample::kInit;
  for (size_t i = 0; i < 54'321; ++i) total += sample.values[i];
  sample.set(54'321, 5);
  sample.limit = total + 4;
  if (GENERATE(false, true)) sample.call.out = sample.call.in;
  const CheckMode mode(CCCL_CHECK_DEBUG);
  const Outcome outcome = attempt_run(sample.call);
  CHECK_THAT(outcome,
             Limited::over(sample.limit)
                 .saying({fill_in("on element 54321 (5), with operands $0 and 5:", {total})}));
  CHECK(contains(cccl_error_json(outcome.error.get()),
                 R"("index":54321,"array":"d_in","segment":null)"));
  CHECK(contains(cccl_error_json(outcome.error.get()),
                 R"("values":[{"text":"5","hex":"05000000","size":4},)"));
}

TEST_CASE("A division by zero on the CPU names its element", "[place]") {
  Sample sample(Target::cpu, Algorithm::unary_transform, 200'000);
  sample.call.op = sample_op(Role::unary, "if (1000 / (*a + 1) == 2000) return;");
  sample.set(123'456, -1);
  CHECK_THAT(
      attempt_run(sample.call),
      Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"minus.cu:2 on element 123456: ", "by zero"}));
}
