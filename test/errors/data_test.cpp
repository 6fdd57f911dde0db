// Mistakes that only the data can show: outputs that are too short, and divisions by zero.
#include "errors/allocation.hpp"
#include "errors/job.hpp"
#include "support/graph.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr size_t kElement = sizeof(int32_t);

// One compacted output of a Sample, to be given less room than the others.
struct Compaction {
  Compaction(Target target, Algorithm algorithm, size_t index, size_t n)
      : stream(target),
        sample(target, algorithm, n),
        build(sample.call),
        storage(target, build.storage_bytes(sample.call)),
        output(iterator_arguments(algorithm)[index]),
        kept(sample.expected()[index]),
        call(sample.call) {
    call.stream = stream;
  }

  Outcome run_into(void* memory) {
    (call.*output.member).state = memory;
    sample.clear_output();
    return attempt([&] { return build.start(call, storage); });
  }

  [[nodiscard]] Fails has_room_for(size_t room) const {
    return invalid(output.name, {std::to_string(kept.size()), std::to_string(room)});
  }

  [[nodiscard]] bool has_true_counts() const {
    must(cccl_synchronize(stream));
    return sample.counts.read_as<int32_t>() == sample.expected().back();
  }

  Stream stream;
  Sample sample;
  Build build;
  Buffer storage;
  const IteratorArgument& output;
  Sample::Values kept;
  Call call;
};

void for_each_output(Target target, const std::vector<size_t>& sizes,
                     const std::function<void(Compaction&)>& check) {
  for (const Algorithm algorithm : compactions()) {
    for (size_t i = 0; i < iterator_arguments(algorithm).size(); ++i) {
      if (iterator_arguments(algorithm)[i].use != Use::compacted) continue;
      for (const size_t n : sizes) {
        INFO(run_function(algorithm)
             << ", " << iterator_arguments(algorithm)[i].name << ", n = " << n);
        const Deadline deadline;
        Compaction compaction(target, algorithm, i, n);
        check(compaction);
        compaction.storage.check_guards();
        CHECK(compaction.sample.input_intact());
        CHECK_NOTHROW(compaction.sample.run_and_verify(compaction.build));
      }
    }
  }
}

Sample::Values read(Target target, const Memory& memory, size_t n) {
  Sample::Values values(n);
  if (target == Target::cpu) {
    std::memcpy(values.data(), memory.get(), n * kElement);
  } else {
    must_cuda(cudaMemcpy(values.data(), memory.get(), n * kElement, cudaMemcpyDefault));
  }
  return values;
}

// A Sample that divides, and whose divisors are not zero.
struct Division : Sample {
  Division(Target target, cccl_op_kind_t kind)
      : Sample(target, Algorithm::binary_transform, 200'003) {
    for (int32_t& divisor : items) ++divisor;
    in_items.write(bytes_of(items));
    call.op = cccl_make_builtin_op(kind);
  }

  static Fails by_zero_at(size_t index) {
    return Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"zero", fill_in("element $0", {index})});
  }
};

}  // namespace

TARGET_TEST("A compacted output may end with its allocation, but no sooner", "[data][sanitize]") {
  for_each_output(target, {100, 140'001}, [=](Compaction& job) {
    const size_t count = job.kept.size();
    const Memory exact = tight(target, count * kElement);
    CHECK(job.run_into(exact.get()).text() == kNothing);
    CHECK(job.has_true_counts());
    CHECK((read(target, exact, count) == job.kept));
    for (const size_t room : {count - 1, count / 3}) {
      const Memory less = tight(target, room * kElement);
      CHECK_THAT(job.run_into(less.get()),
                 job.has_room_for(room).in(run_function(job.call.algorithm)));
      CHECK(job.has_true_counts());
    }
  });
}

TARGET_TEST("A compacted output ends where another argument starts", "[data]") {
  for_each_output(target, {100, 140'001}, [=](Compaction& job) {
    const size_t size = job.kept.size() * kElement;
    const Buffer arena(target, size + job.sample.in.size());
    arena.write(bytes_of(job.sample.values), size);
    job.call.in.state = arena.data() + size;
    CHECK_THAT(job.run_into(arena.data() + kElement), job.has_room_for(job.kept.size() - 1));
    CHECK(job.has_true_counts());
    CHECK(job.run_into(arena.data()).text() == kNothing);
    CHECK(job.has_true_counts());
    Sample::Values expected = job.kept;
    expected.insert(expected.end(), job.sample.values.begin(), job.sample.values.end());
    CHECK((arena.read_as<int32_t>() == expected));
  });
}

TARGET_TEST("A NULL output has no room", "[data]") {
  for_each_output(target, {5003}, [](Compaction& job) {
    CHECK_THAT(job.run_into(nullptr), invalid(job.output.name, {std::to_string(job.kept.size())}));
    CHECK(job.has_true_counts());
  });
}

TARGET_TEST("An output that starts where an allocation ends has no room", "[data]") {
  for_each_output(target, {5003}, [=](Compaction& job) {
    constexpr size_t kBytes = 400;
    const Memory before = tight(target, kBytes);
    CHECK_THAT(job.run_into(static_cast<char*>(before.get()) + kBytes),
               job.has_room_for(0).saying({"room for 0"}));
    CHECK(job.has_true_counts());
  });
}

TARGET_TEST("An output that gets nothing may be NULL", "[data]") {
  for (const Algorithm algorithm : compactions()) {
    if (description_of(algorithm).has(Role::equality)) continue;
    INFO(run_function(algorithm));
    Sample sample(target, algorithm, 70'001);
    for (int32_t& value : sample.values) value %= 70;
    for (int32_t& flag : sample.items) flag = 0;
    sample.in.write(bytes_of(sample.values));
    sample.in_items.write(bytes_of(sample.items));
    sample.call.out.state = nullptr;
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  }
}

TARGET_TEST("An output that gets nothing may be smaller than an element", "[data]") {
  const cccl_type_info wide = cccl_make_struct_type(64, 1);
  Sample sample(target, Algorithm::select_flagged, 160);
  sample.in_items.write(Bytes(sample.in_items.size()));
  const Memory byte = tight(target, 1);
  sample.call.in.value_type = wide;
  sample.call.out = cccl_make_pointer(byte.get(), wide);
  sample.call.n = sample.in.size() / wide.size;
  CHECK(attempt_run(sample.call).text() == kNothing);
  CHECK(sample.counts.read_as<int32_t>()[0] == 0);
}

TARGET_TEST("Deferred mode reports a short output once from synchronize", "[data][mode]") {
  const CheckMode deferred(CCCL_CHECK_DEFERRED);
  for_each_output(target, {5003}, [=](Compaction& job) {
    const Memory less = tight(target, 123 * kElement);
    CHECK(job.run_into(less.get()).text() == kNothing);
    CHECK_THAT(
        synchronized(job.stream),
        job.has_room_for(123).in("cccl_synchronize").saying({run_function(job.call.algorithm)}));
    CHECK(job.has_true_counts());
  });
}

GPU_TEST("Each replay of a graph reports its own short output", "[data][graph]") {
  for_each_output(target, {70'001}, [=](Compaction& job) {
    const Memory less = tight(target, 123 * kElement);
    (job.call.*job.output.member).state = less.get();
    const Graph graph(job.stream, [&] { must(job.build.start(job.call, job.storage)); });
    for (int replay = 0; replay < 2; ++replay) {
      job.sample.clear_output();
      graph.launch(job.stream);
      CHECK_THAT(synchronized(job.stream), job.has_room_for(123));
      CHECK(job.has_true_counts());
    }
  });
}

TARGET_TEST("An integer division by zero names its element", "[data][sanitize]") {
  const Deadline deadline;
  for (const cccl_op_kind_t kind : {CCCL_DIVIDES, CCCL_MODULUS}) {
    Division division(target, kind);
    const Build build(division.call);
    for (const size_t index : {0, 77'777, 200'002}) {
      division.set_item(index, 0);
      CHECK_THAT(attempt_run(division.call),
                 Division::by_zero_at(index).in(run_function(division.call.algorithm)));
      const CheckMode deferred(CCCL_CHECK_DEFERRED);
      CHECK(attempt_run(division.call).text() == kNothing);
      CHECK_THAT(synchronized(nullptr), Division::by_zero_at(index));
      division.set_item(index, 1);
    }
    // The one quotient that overflows wraps.
    division.set(5, INT_MIN);
    division.set_item(5, -1);
    build.run(division.call);
    CHECK(division.out.read_as<int32_t>()[5] == (kind == CCCL_DIVIDES ? INT_MIN : 0));
    CHECK(division.input_intact());
  }
}

TARGET_TEST("A built-in equality that divides by zero fails", "[data]") {
  Sample sample(target, Algorithm::unique_by_key);
  sample.call.op = cccl_make_builtin_op(CCCL_MODULUS);
  CHECK_THAT(attempt_run(sample.call), Fails(CCCL_ERROR_OPERATOR_FAILED).saying({"zero"}));
}

GPU_TEST("Each replay of a graph reports its own division by zero", "[data][graph]") {
  const Deadline deadline;
  const Stream stream(target);
  Division division(target, CCCL_DIVIDES);
  division.call.stream = stream;
  const Build build(division.call);
  const Buffer storage(target, 0);
  const Graph graph(stream, [&] { must(build.start(division.call, storage)); });
  for (const size_t index : {3, 150'000}) {
    division.set_item(index, 0);
    graph.launch(stream);
    CHECK_THAT(synchronized(stream), Division::by_zero_at(index));
    division.set_item(index, 1);
    graph.launch(stream);
    CHECK(synchronized(stream).text() == kNothing);
    CHECK(division.out.read_as<int32_t>()[index] == division.values[index]);
  }
}
