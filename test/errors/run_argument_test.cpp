// Every argument of the run functions, but for where its memory is.
#include "errors/trial.hpp"
#include "support/operators.hpp"

using namespace cccl_test;

namespace {

using Mistakes = std::vector<RunMistake>;

void* past(void* pointer, ptrdiff_t bytes) { return static_cast<char*>(pointer) + bytes; }

void add_pointer_mistakes(Mistakes& table, const IteratorArgument& argument, bool may_be_null) {
  const std::string& name = argument.name;
  const auto member = argument.member;
  const auto row = [&](const char* what, const std::function<void(cccl_iterator_t&)>& spoil,
                       const Fails& fails) {
    table.push_back({name + ": " + what, [=](Run& run) { spoil(run.*member); }, fails});
  };
  // clang-format off
  if (!may_be_null) {
    row("NULL", [](auto& it) { it.state = nullptr; }, invalid(name, {"NULL"}));
  }
  row("misaligned", [](auto& it) { it.state = past(it.state, 2); },
      invalid(name, {"misaligned", "int32", "4"}));
  row("float", [](auto& it) { it.value_type.type = CCCL_FLOAT32; },
      mismatch(name, {"float32", "int32"}));
  row("unsigned", [](auto& it) { it.value_type.type = CCCL_UINT32; }, mismatch(name, {"uint32"}));
  row("struct", [](auto& it) { it.value_type.type = CCCL_STORAGE; },
      mismatch(name, {"4-byte struct"}));
  row("a wrong size", [](auto& it) { it.value_type.size = 8; }, invalid(name, {"size 8"}));
  row("no kind", [](auto& it) { it.type = static_cast<cccl_iterator_kind_t>(9); },
      invalid(name, {"9"}));
  row("an iterator", [](auto& it) { it.type = CCCL_ITERATOR; },
      member == &Call::future_init ? unsupported(name, {"iterator", "pointer"})
                                   : mismatch(name, {"iterator", "pointer"}));
  // clang-format on
}

void add_operator_mistakes(Mistakes& table, const OperatorArgument& argument) {
  const std::string& name = argument.name;
  const auto row = [&](const char* what, cccl_op_t op, const Fails& fails) {
    table.push_back({name + ": " + what, [=](Run& run) { run.*argument.member = op; }, fails});
  };
  const cccl_op_kind_t other =
      sample_kind(argument.role) == CCCL_LESS ? CCCL_GREATER : CCCL_MAXIMUM;
  row("another built-in", cccl_make_builtin_op(other),
      mismatch(name, {name_of(other), name_of(sample_kind(argument.role))}));
  row("other source", sample_op(argument.role, ";"), mismatch(name));
  row("no kind", cccl_make_builtin_op(static_cast<cccl_op_kind_t>(88)), invalid(name, {"88"}));
}

// In bytes, from the start of `first` to that of an output that overlaps it. A compacted output
// ends where another argument starts.
std::vector<ptrdiff_t> overlapping_distances(const Sample& sample, const IteratorArgument& first,
                                             const IteratorArgument& output) {
  std::vector<ptrdiff_t> distances;
  for (const auto& [earlier, sign] : {std::pair{&first, 1}, {&output, -1}}) {
    const auto size = static_cast<ptrdiff_t>(sample.buffer_of(*earlier).size());
    if (earlier->use != Use::compacted && size > 4)
      distances.insert(distances.end(), {ptrdiff_t{4} * sign, (size - 4) * sign});
  }
  const bool are_items = description_of(sample.call.algorithm).has(Role::order) &&
                         first.member == &Call::in_items && output.member == &Call::out_items;
  if (!are_items && !Description::may_replace(output, first)) distances.push_back(0);
  return distances;
}

Mistakes common_mistakes(Algorithm algorithm) {
  const std::string n = description_of(algorithm).name_of_n();
  Mistakes table{
      {"a negative count", [](Run& run) { run.n = static_cast<uint64_t>(-5); }, invalid(n, {"-5"})},
      {"a count whose bytes overflow", [](Run& run) { run.n = uint64_t{1} << 62; },
       (n == "num_items" ? invalid : unsupported)(n, {"4611686018427387904"})},
      {"a count past the limit", [](Run& run) { run.n = (uint64_t{1} << 40) + 1; },
       unsupported(n, {"1099511627777", "1099511627776"})},
  };
  if (n.empty()) table.clear();
  table.push_back({"a stream that is a small number",
                   [](Run& run) { run.stream = reinterpret_cast<cccl_stream_t>(0x40); },
                   invalid("stream", {"0x40"})});
  if (description_of(algorithm).run.takes_storage) {
    table.push_back({"no size", [](Run& run) { run.passes_bytes = false; },
                     invalid("temp_storage_bytes", {"NULL"})});
    table.push_back({"a size query with no size",
                     [](Run& run) {
                       run.storage = nullptr;
                       run.passes_bytes = false;
                     },
                     invalid("temp_storage_bytes", {"NULL"})});
  }
  for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
    add_pointer_mistakes(
        table, argument,
        argument.use == Use::compacted || (n.empty() && argument.member == &Call::in));
  }
  for (const OperatorArgument& argument : operator_arguments(algorithm)) {
    add_operator_mistakes(table, argument);
  }
  if (init_kind_of(algorithm) == CCCL_FUTURE_VALUE_INIT) {
    add_pointer_mistakes(table, {"init", &Call::future_init, Use::read}, false);
  } else if (init_kind_of(algorithm) == CCCL_VALUE_INIT) {
    table.push_back(
        {"no init", [](Run& run) { run.init.state = nullptr; }, invalid("init", {"NULL"})});
    table.push_back({"init by value instead of by address",
                     [](Run& run) { run.init.state = reinterpret_cast<void*>(7); },
                     invalid("init", {"0x7"})});
    table.push_back({"init of another type",
                     [](Run& run) { run.init.type = cccl_make_type(CCCL_INT64); },
                     mismatch("init", {"int64", "int32"})});
  }
  return table;
}

}  // namespace

TARGET_TEST("A size in place of its address is refused", "[run]") {
  const Sample sample(target, Algorithm::reduce);
  const Build build(sample.call);
  auto* const size = reinterpret_cast<size_t*>(0x2000);
  CHECK_THAT(attempt([&] { return try_run(build.result, sample.call, nullptr, size); }),
             invalid("temp_storage_bytes", {"0x2000", "address of a size_t"}));
}

TARGET_TEST("A run refuses bad arguments", "[run]") {
  for (const Algorithm algorithm : every_algorithm()) {
    const Sample sample(target, algorithm);
    check_mistakes(sample, Build(sample.call), common_mistakes(algorithm));
  }
  Sample sample(target, Algorithm::reduce);
  sample.call.determinism = CCCL_NOT_GUARANTEED;
  const Build build(sample.call);
  CHECK_THAT(attempt([&] { return try_run(build.result, sample.call, nullptr, nullptr); }),
             invalid("temp_storage_bytes").in("cccl_device_reduce_nondeterministic"));
}

TARGET_TEST("Too little storage is refused with both sizes", "[run]") {
  for (const Algorithm algorithm : every_algorithm()) {
    if (!description_of(algorithm).run.takes_storage) continue;
    const Sample sample(target, algorithm, 100'000);
    const Build build(sample.call);
    const size_t needed = build.storage_bytes(sample.call);
    for (const size_t given : {needed - 1, size_t{0}}) {
      check_mistakes(sample, build,
                     {{"too little", [=](Run& run) { run.bytes = given; },
                       Fails(CCCL_ERROR_INSUFFICIENT_STORAGE)
                           .naming("temp_storage_bytes")
                           .saying({fill_in("is $0", {given}), fill_in("need $0", {needed}),
                                    algorithm == Algorithm::segmented_reduce ? "100000 segments"
                                                                             : "100000 int32",
                                    "d_temp_storage = NULL"})}});
    }
  }
}

TARGET_TEST("A scan's build names the function that runs it", "[run]") {
  for (const Algorithm built : kScans) {
    Mistakes table;
    for (const Algorithm called : kScans) {
      if (called == built) continue;
      table.push_back({"run by " + run_function(called), [=](Run& run) { run.algorithm = called; },
                       invalid("build", {"call " + run_function(built) + ','})});
    }
    const Sample sample(target, built);
    check_mistakes(sample, Build(sample.call), table);
  }
}

TARGET_TEST("A build of one variant does not run the other", "[run]") {
  for (const Algorithm built : every_build()) {
    for (const Algorithm called : every_build()) {
      if (called == built || family_of(called) != family_of(built)) continue;
      const Sample sample(target, called);
      const Build other(Sample(target, built).call);
      check_mistakes(sample, Build(sample.call),
                     {{"the other variant", [&](Run& run) { run.build = other.result; },
                       Fails(CCCL_ERROR_INVALID_BUILD)
                           .naming("build")
                           .saying({is_reduce(built) ? builder_of(built) : run_function(built)})}});
    }
  }
}

TARGET_TEST("Ranges that overlap in part are refused", "[run]") {
  for (const Algorithm algorithm : every_build()) {
    if (algorithm == Algorithm::reduce) continue;
    const Sample sample(target, algorithm);
    const Build build(sample.call);
    const Buffer arena(target, build.storage_bytes(sample.call) + 3 * sample.in.size());
    const auto& arguments = iterator_arguments(algorithm);
    Mistakes table;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const IteratorArgument& first = arguments[i];
      if (description_of(algorithm).run.takes_storage && first.use != Use::compacted) {
        table.push_back({"storage over the last byte of " + first.name,
                         [&](Run& run) {
                           (run.*first.member).state = arena.data();
                           run.storage = arena.data() + sample.buffer_of(first).size() - 1;
                         },
                         invalid("d_temp_storage", {"overlaps " + first.name})});
      }
      for (const IteratorArgument& second : std::span(arguments).subspan(i + 1)) {
        if (!second.is_output()) continue;
        for (const ptrdiff_t distance : overlapping_distances(sample, first, second)) {
          table.push_back({fill_in("$0 is $1 bytes past $2", {second.name, distance, first.name}),
                           [&, distance](Run& run) {
                             (run.*first.member).state = arena.data() + 3996;
                             (run.*second.member).state = arena.data() + 3996 + distance;
                           },
                           invalid(second.name, {"overlaps " + first.name})});
        }
      }
    }
    check_mistakes(sample, build, table);
    CHECK(arena.untouched());
  }
}

TARGET_TEST("A wider output cannot be in place", "[run]") {
  for (const Algorithm algorithm :
       {Algorithm::inclusive_scan, Algorithm::unary_transform, Algorithm::select_if}) {
    const Sample sample(target, algorithm);
    const Buffer both(target, 8 * sample.call.n);
    Call call = sample.call;
    call.in.state = both.data();
    call.out = cccl_make_pointer(both.data(), cccl_make_type(CCCL_INT64));
    if (algorithm == Algorithm::unary_transform) use_source(call);
    CHECK_THAT(attempt_run(call),
               invalid("d_out",
                       {"overlaps d_in", "4000", algorithm == Algorithm::select_if ? "" : "8000"}));
    CHECK(both.untouched());
  }
}

TARGET_TEST("Ranges that only touch and inputs that coincide are accepted", "[run]") {
  const Sample sample(target, Algorithm::merge_sort);
  const Build build(sample.call);
  const size_t size = sample.in.size();
  size_t bytes = build.storage_bytes(sample.call);
  const Buffer arena(target, 3 * size + bytes);
  arena.write(bytes_of(sample.values));
  Call call = sample.call;
  call.in.state = call.in_items.state = arena.data();
  call.out.state = arena.data() + size;
  call.out_items.state = arena.data() + 2 * size;
  must(try_run(build.result, call, arena.data() + 3 * size, &bytes));
  must(cccl_synchronize(nullptr));
  sample.run_and_verify(build);
  const Bytes all = arena.read();
  CHECK(std::memcmp(&all[size], sample.out.read().data(), size) == 0);
  CHECK(std::memcmp(&all[2 * size], &all[size], size) == 0);
}

TARGET_TEST("A keys-only build refuses items", "[run]") {
  const Sample sample(target, Algorithm::merge_sort);
  Call keys_only = sample.call;
  keys_only.in_items.state = keys_only.out_items.state = nullptr;
  const Build build(keys_only);
  const Buffer storage(target, build.storage_bytes(keys_only));
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             mismatch("d_in_items", {"keys only", "d_out_items"}));
  CHECK(sample.output_untouched());
  build.run(keys_only);
  CHECK_FALSE(sample.out.untouched());
  CHECK(sample.out_items.untouched());
}

TARGET_TEST("A run refuses other code or state than the build's", "[run]") {
  for (const Algorithm algorithm : affordable(target, every_build())) {
    const int32_t bias = 0;
    Sample sample(target, algorithm);
    const std::string& in = sample.first_argument().name;
    const auto it = sample.first_argument().member;
    void* const data = sample.buffer_of(sample.first_argument()).data();
    sample.call.*it = array_iterator(&data, false);
    // clang-format off
    Mistakes table{
        {"no iterator state", [=](Run& r) { (r.*it).state = nullptr; }, invalid(in, {"NULL"})},
        {"a larger iterator", [=](Run& r) { (r.*it).size = 16; }, mismatch(in, {"size 16", "8"})},
        {"a pointer", [=](Run& r) { (r.*it).type = CCCL_POINTER; }, mismatch(in, {"pointer"})},
        {"another advance", [=](Run& r) { (r.*it).advance.name = "hop"; },
         mismatch(in + ".advance", {"hop", "skip"})},
        {"another dereference", [&](Run& r) { r.*it = array_iterator(&data, false, "", ";"); },
         mismatch(in + ".dereference", {"fetch"})}};
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      const std::string& name = argument.name;
      const auto op = argument.member;
      const char* function = sample_name(argument.role);
      const std::string source = sample_source(argument.role, "(void)+*by;", "int* by");
      const char* changed = keep(sample_source(argument.role, "(void)-*by;", "int* by"));
      sample.call.*op = cccl_make_stateful_op(make_op(Code::source, function, source), &bias, 4, 4);
      const auto row = [&](const char* what, void (*spoil)(cccl_op_t&), const Fails& fails) {
        table.push_back({what, [=](Run& r) { spoil(r.*op); }, fails});
      };
      row("another name", [](cccl_op_t& o) { o.name = "other"; }, mismatch(name, {"other", function}));
      row("shorter code", [](cccl_op_t& o) { --o.code_size; }, mismatch(name, {"code"}));
      row("stateless", [](cccl_op_t& o) { o.type = CCCL_STATELESS; }, mismatch(name, {"STATEFUL"}));
      row("a built-in", [](cccl_op_t& o) { o = cccl_make_builtin_op(CCCL_PLUS); }, mismatch(name));
      row("a larger state", [](cccl_op_t& o) { o.size = 8; }, mismatch(name, {"size 8", "4"}));
      row("no state", [](cccl_op_t& o) { o.state = nullptr; }, invalid(name + ".state", {"NULL"}));
      table.push_back({"other code", [=](Run& r) { (r.*op).code = changed; }, mismatch(name, {"code"})});
    }
    // clang-format on
    check_mistakes(sample, Build(sample.call), table);
  }
}
