// Debug mode's checks of sums and data, what it shows, and what it admits to skipping.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>
#include <numeric>

#include "errors/job.hpp"
#include "support/graph.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

Fails failed(const std::vector<std::string>& parts) {
  return Fails(CCCL_ERROR_OPERATOR_FAILED).saying(parts);
}

Outcome debugged(const Call& call) {
  const CheckMode mode(CCCL_CHECK_DEBUG);
  return attempt_run(call);
}

template <class T>
Outcome reduced(Target target, const std::vector<T>& values, cccl_type_enum type,
                cccl_op_kind_t op) {
  const Buffer in(target, bytes_of(values));
  T result{};
  const CheckMode mode(CCCL_CHECK_DEBUG);
  return attempt(
      [&] { return cccl_reduce(in.data(), &result, values.size(), type, op, nullptr, nullptr); });
}

void set_offsets(Sample& sample, const std::vector<int32_t>& starts,
                 const std::vector<int32_t>& ends) {
  sample.starts.write(bytes_of(starts));
  sample.ends.write(bytes_of(ends));
  sample.call.count = starts.size();
}

// A scan in place, with a function called op.
template <class Row>
Outcome scanned(Target target, const std::vector<Row>& rows, const std::string& source) {
  const Buffer data(target, bytes_of(rows));
  Call call(target, Algorithm::inclusive_scan_no_init);
  call.in = call.out = cccl_make_pointer(data.data(), record(sizeof(Row), alignof(Row)));
  call.init = cccl_make_value(rows.data(), call.in.value_type);
  call.n = rows.size();
  call.op = make_op(Code::source, "op", source);
  return debugged(call);
}

}  // namespace

TARGET_TEST("Debug mode gives each built-in algorithm's usual result", "[debug]") {
  const Algorithm algorithm =
      GENERATE_COPY(from_range(target == Target::gpu ? every_algorithm() : every_family()));
  INFO(run_function(algorithm));
  const Sample sample(target, algorithm, 20'011);
  const CheckMode mode(CCCL_CHECK_DEBUG);
  cccl_take_skipped_checks();
  CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  CHECK(cccl_take_skipped_checks() == 0);
}

TARGET_TEST("Debug mode finds a sum or product that does not fit, and no other", "[debug]") {
  CHECK_THAT(reduced(target, std::vector<int32_t>(100'000, 50'000), CCCL_INT32, CCCL_PLUS),
             failed({"op (CCCL_PLUS) overflows int32: the sum is 5000000000", "CCCL_INT64"})
                 .in("cccl_reduce"));
  CHECK(reduced(target, std::vector<int32_t>{INT32_MAX, 1, 5, -6}, CCCL_INT32, CCCL_PLUS).text() ==
        kNothing);
  CHECK_THAT(reduced(target, std::vector<int32_t>{INT32_MIN, -1}, CCCL_INT32, CCCL_PLUS),
             failed({"-2147483649"}));
  CHECK(reduced(target, std::vector<uint32_t>{UINT32_MAX, 2}, CCCL_UINT32, CCCL_PLUS).text() ==
        kNothing);

  CHECK(reduced(target, std::vector<int64_t>{INT64_MAX, 1, -1}, CCCL_INT64, CCCL_PLUS).text() ==
        kNothing);
  CHECK_THAT(reduced(target, std::vector<int64_t>{INT64_MAX, 1}, CCCL_INT64, CCCL_PLUS),
             failed({"the sum is 9223372036854775808", "CCCL_FLOAT64"}));

  std::vector<int64_t> factors(63, -2);
  CHECK(reduced(target, factors, CCCL_INT64, CCCL_MULTIPLIES).text() == kNothing);
  factors.push_back(-1);
  CHECK_THAT(reduced(target, factors, CCCL_INT64, CCCL_MULTIPLIES),
             failed({"the product is 9223372036854775808"}));
  factors.resize(5000, INT64_MIN);
  CHECK_THAT(reduced(target, factors, CCCL_INT64, CCCL_MULTIPLIES),
             failed({"needs more than 64 bits"}));
  factors.push_back(0);
  CHECK(reduced(target, factors, CCCL_INT64, CCCL_MULTIPLIES).text() == kNothing);
}

TARGET_TEST("An overflow names its place, before anything is written", "[debug]") {
  const auto [algorithm, where] = GENERATE(table<Algorithm, std::string>({
      {Algorithm::inclusive_scan, "int32 on element 900 of d_out: the sum is"},
      {Algorithm::exclusive_scan_future_value, "int32 on element 901 of d_out"},
      {Algorithm::segmented_reduce, "int32 in segment 1:"},
      {Algorithm::segmented_inclusive_scan, "int32 in segment 1, on element 900 of d_out"},
      {Algorithm::binary_transform, "int32 on element 899 of d_out: the sum is 2147483648"},
      {Algorithm::reduce_by_key, "of d_values_out: the sum is"},
  }));
  Sample sample(target, algorithm, 50'000);
  if (has_offsets(algorithm)) set_offsets(sample, {0, 10}, {10, 50'000});
  for (const size_t i : {899, 900}) {
    sample.set(i, 1 << 30);
    if (!sample.items.empty()) sample.set_item(i, 1 << 30);
  }
  CHECK_THAT(debugged(sample.call), failed({where}));
  CHECK(sample.output_untouched());
}

TARGET_TEST("Debug mode finds a product of two elements that does not fit", "[debug]") {
  Sample sample(target, Algorithm::binary_transform);
  sample.call.op = cccl_make_builtin_op(CCCL_MULTIPLIES);
  sample.set(5, INT32_MIN);
  sample.set_item(5, 1);
  CHECK(debugged(sample.call).text() == kNothing);
  sample.set_item(5, -1);
  CHECK_THAT(debugged(sample.call),
             failed({"on element 5 of d_out: the product is 2147483648",
                     "convert the data to a wider type, such as CCCL_INT64"}));
}

TARGET_TEST("Debug mode finds segments that run backwards or overlap", "[debug]") {
  const Algorithm algorithm = GENERATE(
      Algorithm::segmented_reduce, Algorithm::segmented_inclusive_scan, Algorithm::segmented_sort);
  Sample sample(target, algorithm);
  set_offsets(sample, {0, 20, 15}, {10, 15, 30});
  const Outcome backwards = debugged(sample.call);
  CHECK_THAT(backwards, invalid("end_offset_in", {"segment 1 runs backwards, from 20 to 15"}));
  CHECK(cccl_error_location(backwards.error.get())->segment == 1);

  set_offsets(sample, {500, 0, 7, 100}, {600, 100, 7, 501});
  if (is_reduce(algorithm)) {
    CHECK(debugged(sample.call).text() == kNothing);
  } else {
    CHECK_THAT(
        debugged(sample.call),
        invalid("end_offset_in",
                {"segments 0 (from 500 to 600) and 3 (from 100 to 501) overlap at element 500"}));
    CHECK(sample.output_untouched());
  }
  set_offsets(sample, {500, 0, 7, 100}, {600, 100, 7, 500});
  CHECK(debugged(sample.call).text() == kNothing);
}

TARGET_TEST("Debug mode finds data that a search needs sorted", "[debug]") {
  Sample sample(target, Algorithm::binary_search, 100'000);
  if (GENERATE(false, true))
    sample.call.op = sample_op(Role::search, "if (*a == *b) { *result = true; return; }");
  CHECK(debugged(sample.call).text() == kNothing);
  sample.set_item(77'777, -4);
  sample.set_item(99'000, -9);
  const Outcome outcome = debugged(sample.call);
  CHECK_THAT(outcome,
             invalid("d_data", {fill_in("element 77777 (-4) goes before element 77776 ($0)",
                                        {sample.items[77'776]})}));
  CHECK(cccl_error_location(outcome.error.get())->index == 77'777);
}

TARGET_TEST("Debug mode finds a counter too narrow for its 2^31 samples", "[debug]") {
  Sample sample(target, Algorithm::histogram, 1 << 16);
  const Buffer bytes(target, sample.call.n, 0, 42);
  sample.call.in = cccl_make_pointer(bytes.data(), type(CCCL_UINT8));
  sample.call.outer = 1 << 15;
  sample.call.row_stride = 0;
  CHECK_THAT(
      debugged(sample.call),
      invalid("d_output_histograms", {"at most 2147483647, but bin 8 has 2147483648 samples"}));
}

TARGET_TEST("Debug mode finds a fold of two elements that is not associative", "[debug]") {
  Sample sample(target, Algorithm::reduce, 2);
  sample.set(0, 3);
  sample.set(1, 4);
  sample.call.op = make_op(Code::source, "squares",
                           "\nvoid squares(int* a, int* b, int* r) { *r = *a + *b * *b; }");
  CHECK_THAT(debugged(sample.call),
             failed({R"(operator "squares" at squares.cu:2 is not associative)",
                     "for a = 7, b = 3 and c = 4, squares(squares(a, b), c) is 32, but squares(a, "
                     "squares(b, c)) is 368"})
                 .naming("op"));
}

TARGET_TEST("Debug mode excuses a tie that rounding turned", "[debug]") {
  struct Prefix {
    double total, best;
    int64_t n, length;
  };
  // In the first, each sum happens to equal an operand. In the second, terms cancel.
  const std::vector<Prefix> rows = GENERATE(values<std::vector<Prefix>>(
      {{{5.800000000000001, 5.4, 10, 9}, {2.7755575615628914e-17, 0, 5, 0}, {-0.4, 0, 5, 0}},
       {{0.1, 0, 1, 0}, {-2.7, 0, 1, 0}, {2.3000000000000003, 2.7, 2, 1}}}));
  const char* source = R"(
    struct Prefix { double total, best; long long n, length; };
    void op(const Prefix* a, const Prefix* b, Prefix* r) {
      *r = {a->total + b->total, a->best, a->n + b->n, a->length};
      if (a->total + b->best > a->best) r->best = a->total + b->best, r->length = a->n + b->length;
    })";
  CHECK(scanned(target, rows, source).text() == kNothing);
}

TARGET_TEST("Debug mode excuses a count of ties that rounding changed", "[debug]") {
  struct Peak {
    float total, best;
    int32_t times;
  };
  // In the first, terms cancel. In the second, whole numbers are large enough to be rounded.
  const std::vector<Peak> rows = GENERATE(
      values<std::vector<Peak>>({{{3.7e-8F, 3.7e-8F, 1}, {-0.7F, -0.7F, 1}, {0.7F, 0.7F, 1}},
                                 {{27'000'002, 27'000'002, 1}, {-1, -1, 1}, {1, 1, 1}}}));
  const char* source = R"(
    struct Peak { float total, best; int times; };
    void op(const Peak* a, const Peak* b, Peak* r) {
      const float later = a->total + b->best, best = fmaxf(a->best, later);
      *r = {a->total + b->total, best, (a->best == best) * a->times + (later == best) * b->times};
    })";
  CHECK(scanned(target, rows, source).text() == kNothing);
}

TARGET_TEST("A fold's own check does not fail the run on floats that debug mode moved", "[debug]") {
  struct Phase {
    double turns, step;
  };
  // Rounding takes one grouping of these across a full turn.
  const std::vector<Phase> rows{{0.1, 0.1}, {0.2, 0.1}, {0.7, 0.1}};
  const char* source = R"(
    struct Phase { double turns, step; };
    void op(const Phase* a, const Phase* b, Phase* r) {
      if ($0) throw std::domain_error("bad phase");
      *r = {fmod(a->turns + $1 * b->turns, 1.0), a->step};
    })";
  cccl_take_skipped_checks();
  CHECK(scanned(target, rows, fill_in(source, {"b->step != 0.1", 1})).text() == kNothing);
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_FLOAT_FOLD);

  // A check that those floats pass leaves the fold to be judged.
  CHECK(scanned(target, rows, fill_in(source, {"b->turns < 0", 1})).text() == kNothing);
  CHECK(cccl_take_skipped_checks() == 0);
  CHECK_THAT(scanned(target, rows, fill_in(source, {"b->turns < 0", "0.5"})),
             failed({"is not associative", "replaced part of the input"}));
}

TARGET_TEST("Floats that are equal stay equal when debug mode moves them", "[debug]") {
  struct Span {
    float from, to, mean;
  };
  const std::vector<Span> rows{{0.1F, 0.2F, 1.5F}, {0.2F, 0.3F, 2.5F}, {0.3F, 0.7F, 9.5F}};
  const char* source = R"(
    struct Span { float from, to, mean; };
    void op(const Span* a, const Span* b, Span* r) {
      if (a->to != b->from) throw std::domain_error("a gap");
      *r = {a->from, b->to, (a->mean + b->mean) / 2};
    })";
  CHECK_THAT(scanned(target, rows, source), failed({"is not associative"}));
}

TARGET_TEST("Debug mode tells the first two elements of a fold apart", "[debug]") {
  struct Span {
    int32_t from, to;
  };
  const char* source = R"(
    struct Span { int from, to; };
    void op(const Span* a, const Span* b, Span* r) {
      if ($0) throw std::domain_error("bad span");
      *r = {a->from, b->to};
    })";
  const std::vector<Span> rows{{-1, 1}, {2, 3}, {3, 4}};
  CHECK_THAT(scanned(target, rows, fill_in(source, {"a->to != b->from"})),
             failed({"on element 1 "}));
  CHECK_THAT(scanned(target, rows, fill_in(source, {"a->from < 0"})), failed({"on element 0 "}));
}

TARGET_TEST("Debug mode checks what an iterator reads", "[debug]") {
  Sample sample(target, Algorithm::reduce);
  void* const array = sample.in.data();
  sample.call.in = array_iterator(&array, false, "", "if (**at < 0) return;");
  CHECK(debugged(sample.call).text() == kNothing);
  sample.set(321, -1);
  CHECK_THAT(debugged(sample.call),
             failed({"fetch.cu:1 did not write its result on element 321"}).naming("d_in"));
  sample.call.in.value_type = type(CCCL_FLOAT32);
  CHECK_THAT(debugged(sample.call),
             mismatch("d_in", {"parameter 2", "points to int (4 bytes), but it is given float32"}));
}

TARGET_TEST("Debug mode shows a struct's members, and strict mode all of a key's bytes",
            "[debug]") {
  struct Row {
    int64_t id;
    std::array<int16_t, 2> codes;
    double price;
  };
  std::vector<Row> rows(1000);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = {-7, {1, 2}, i % 2 == 0 ? std::nan("") : 1000.5 - static_cast<double>(i)};
  const Buffer keys(target, bytes_of(rows));
  Call call(target, Algorithm::merge_sort);
  call.in = call.out = cccl_make_pointer(keys.data(), record(sizeof(Row), alignof(Row)));
  call.in_items = call.out_items = cccl_make_pointer(nullptr, type(CCCL_INT32));
  call.n = rows.size();
  call.op =
      make_op(Code::source, "cheaper",
              "struct Codes { short at[2]; }; struct Row { long id; Codes codes; double price; };\n"
              "void cheaper(const Row* a, const Row* b, bool* r) { *r = a->price < b->price; }");
  CHECK_THAT(debugged(call), failed({"strict weak ordering", "({-7, 1, 2, nan})"}));
  const CheckMode mode(CCCL_CHECK_STRICT);
  const Outcome strict = attempt_run(call);
  REQUIRE_THAT(strict, failed({"(bytes f9 ff"}));
  CHECK(std::strlen(cccl_error_value(strict.error.get(), 0)->hex) == 2 * sizeof(Row));
}

TARGET_TEST("Debug mode calls a function with effects once, and says so", "[debug]") {
  Sample sample(target, Algorithm::unary_transform, 50'000);
  const Buffer calls(target, sizeof(int32_t), 0, 0);
  void* const counter = calls.data();
  const std::string source =
      sample_source(Role::unary, "atomicAdd(*calls, 1); if (*a < 0) return;", "int** calls");
  sample.call.op =
      cccl_make_stateful_op(make_op(Code::source, "minus", source),
                            static_cast<const void*>(&counter), sizeof counter, sizeof counter);
  cccl_take_skipped_checks();
  CHECK(debugged(sample.call).text() == kNothing);
  CHECK(calls.read_as<int32_t>()[0] == 50'000);
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_SECOND_CALL);
  CHECK(cccl_take_skipped_checks() == 0);
  sample.set(49'999, -1);
  CHECK_THAT(debugged(sample.call), failed({"did not write its result on element 49999 (-1)"}));
}

TARGET_TEST("Debug mode calls a function once if its elements hold addresses", "[debug]") {
  constexpr size_t kCount = 5000;
  struct Row {
    int64_t id;
    int32_t* hits;
  };
  const auto [algorithm, parameters] = GENERATE(
      table<Algorithm, std::string>({{Algorithm::unary_transform, "Row* row, int* r"},
                                     {Algorithm::binary_transform, "int*, Row* row, int* r"},
                                     {Algorithm::select_if, "Row* row, bool* r"}}));
  const Buffer hits(target, kCount * sizeof(int32_t), 0, 0);
  const Buffer out(target, kCount * sizeof(Row));
  std::vector<Row> rows(kCount, {7, nullptr});
  Buffer in(target, bytes_of(rows));
  Sample sample(target, algorithm, kCount);
  const cccl_iterator_t input = cccl_make_pointer(in.data(), record(sizeof(Row), alignof(Row)));
  (algorithm == Algorithm::binary_transform ? sample.call.in_items : sample.call.in) = input;
  if (algorithm == Algorithm::select_if) {
    sample.call.out = cccl_make_pointer(out.data(), input.value_type);
  }
  const std::string source = "struct Row { long id; int* hits; };\nvoid hit(" + parameters +
                             ") { *r = row->hits && ++*row->hits; }";
  sample.call.op = make_op(Code::source, "hit", source);
  cccl_take_skipped_checks();
  CHECK(debugged(sample.call).text() == kNothing);
  CHECK(cccl_take_skipped_checks() == 0);

  std::vector<int32_t> expected(kCount);
  for (size_t i = 4321; i < kCount; ++i) {
    rows[i].hits = reinterpret_cast<int32_t*>(hits.data()) + i;
    expected[i] = 1;
  }
  in.write(bytes_of(rows));
  CHECK(debugged(sample.call).text() == kNothing);
  CHECK(hits.read_as<int32_t>() == expected);
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_SECOND_CALL);
}

TARGET_TEST("Debug mode says when it reads an iterator only once", "[debug]") {
  Sample sample(target, Algorithm::reduce);
  int64_t position = 0;
  const std::string advance = "void step(long* at, const long* n) { *at += *n; }";
  const std::string read = R"(void fetch(long* at, int* r) { if (*at < 0) printf("?"); *r = 1; })";
  sample.call.in = {.size = sizeof position,
                    .alignment = alignof(int64_t),
                    .type = CCCL_ITERATOR,
                    .advance = make_op(Code::source, "step", advance),
                    .dereference = make_op(Code::source, "fetch", read),
                    .value_type = cccl_make_type(CCCL_INT32),
                    .state = &position};
  cccl_take_skipped_checks();
  CHECK(debugged(sample.call).text() == kNothing);
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_SECOND_CALL);
}

TARGET_TEST("Debug mode says when only another grouping fails a check", "[debug]") {
  Sample sample(target, Algorithm::inclusive_scan, 3);
  for (size_t i = 0; i < 3; ++i) sample.set(i, i == 0 ? 100 : -5);
  sample.call.op = make_op(Code::source, "add",
                           "void add(int* a, int* b, int* r) { *r = *a + *b; assert(*r >= 0); }");
  CHECK_THAT(debugged(sample.call), failed({"with operands -5 and -5", "a plain loop gets past"}));
}

TARGET_TEST("Debug mode runs a deserialized build as strict mode does, and says so", "[debug]") {
  Sample sample(target, Algorithm::merge_sort);
  sample.call.op = sample_op(Role::order, "if (*a == *b) { *result = true; return; }");
  const Build original(sample.call);
  void* blob = nullptr;
  size_t size = 0;
  must(try_serialize(&original.result, Algorithm::merge_sort, &blob, &size));
  Build opened(Algorithm::merge_sort);
  must(try_deserialize(&opened.result, Algorithm::merge_sort, blob, size));
  cccl_serialization_buffer_free(blob);
  must(try_load(&opened.result, Algorithm::merge_sort));
  const Buffer storage(target, opened.storage_bytes(sample.call));
  const CheckMode mode(CCCL_CHECK_DEBUG);
  cccl_take_skipped_checks();
  CHECK_THAT(attempt([&] { return opened.start(sample.call, storage); }),
             failed({"goes before itself"}));
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_NO_CODE);
}

TEST_CASE("Debug mode with no compiler gives the result, and logs what it skipped", "[debug]") {
  in_child("no compiler",
           {"CCCL_C_CHECK=debug", "CCCL_C_CXX=/nonexistent/c++", "CCCL_C_LOG=stderr"}, [] {
             const Sample sample(Target::cpu, Algorithm::inclusive_scan_no_init);
             const std::string log = printed_by([&] { sample.run_and_verify(Build(sample.call)); });
             CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_NO_COMPILER);
             CHECK(contains(log, cccl_skipped_check_description(CCCL_SKIPPED_NO_COMPILER)));
             CHECK(contains(log, "/nonexistent/c++"));
           });
}

GPU_TEST("Debug mode lets a run be captured, and says what it skipped", "[debug]") {
  Job job(target, Algorithm::reduce);
  const CheckMode mode(CCCL_CHECK_DEBUG);
  cccl_take_skipped_checks();
  const Graph graph(job.stream, [&] { must(job.start(50)); });
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_CAPTURE);
  graph.launch(job.stream);
  CHECK_THAT(synchronized(job, job.stream), Limited::over(50).saying({" on elements "}));
}

GPU_TEST("Debug mode checks LTO-IR that was linked later", "[debug]") {
  Sample sample(target, Algorithm::reduce);
  use_names_alone(sample.call);
  Build build(Algorithm::reduce);
  must(try_compile(&build.result, sample.call));
  const std::string code = compile_to_ltoir(sample_source(Role::fold, "if (*b == 13) return;"));
  const void* blob = code.data();
  const size_t size = code.size();
  must(try_link(&build.result, Algorithm::reduce, &blob, &size, 1));
  must(try_load(&build.result, Algorithm::reduce));
  const Buffer storage(target, build.storage_bytes(sample.call));
  const CheckMode mode(CCCL_CHECK_DEBUG);
  cccl_take_skipped_checks();
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             failed({"did not write its result", " and 13"}));
  CHECK(cccl_take_skipped_checks() == CCCL_SKIPPED_LTOIR_TYPES);
}

GPU_TEST("Debug mode takes elements of any width", "[debug]") {
  const size_t words = GENERATE(5, 11, 40, 1024);
  const Algorithm algorithm = GENERATE(Algorithm::inclusive_scan_no_init, Algorithm::merge_sort,
                                       Algorithm::unary_transform);
  CAPTURE(words, run_function(algorithm));
  const bool sorts = is_sort(algorithm);
  std::vector<int32_t> values(words * 3000);
  std::iota(values.begin(), values.end(), 0);
  const Buffer in(target, bytes_of(values));
  const Buffer out(target, in.size());
  Call call(target, algorithm);
  call.in = cccl_make_pointer(in.data(), record(4 * words, 4));
  call.out = cccl_make_pointer(out.data(), call.in.value_type);
  call.in_items = call.out_items = cccl_make_pointer(nullptr, type(CCCL_INT32));
  call.init.type = call.in.value_type;
  call.n = 3000;
  call.op = make_op(Code::source, "op",
                    fill_in("struct S { int at[$0]; };\nvoid op(const S* a, $1 $2* r) { $3\n"
                            "if (a->at[1] < 0 || b->at[1] < 0) throw 1; *r = $4; }",
                            {words, algorithm == Algorithm::unary_transform ? "" : "const S* b,",
                             sorts ? "bool" : "S",
                             algorithm == Algorithm::unary_transform ? "const S* b = a;" : "",
                             sorts ? "a->at[0] < b->at[0]" : "*b"}));
  cccl_take_skipped_checks();
  CHECK(debugged(call).text() == kNothing);
  CHECK(out.read_as<int32_t>() == values);
  CHECK((cccl_take_skipped_checks() & CCCL_SKIPPED_NO_COMPILER) == 0);
  in.write(bytes_of(std::vector{-1}), (2222 * words + 1) * 4);
  CHECK_THAT(debugged(call), failed({"on element 2222 ("}));
}
