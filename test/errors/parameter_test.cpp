// The arguments that only one or two algorithms have: shapes, bits, levels and modes.
#include <cmath>

#include "errors/trial.hpp"

using namespace cccl_test;

namespace {

void check_runs(const Sample& sample, const std::vector<RunMistake>& mistakes) {
  check_mistakes(sample, Build(sample.call), mistakes);
}

// A value that lives as long as the process.
template <class T>
cccl_value_t value_of(cccl_type_enum primitive, T value) {
  return cccl_make_value(keep({reinterpret_cast<const char*>(&value), sizeof value}),
                         type(primitive));
}

template <class T>
RunMistake levels(cccl_type_enum primitive, T lower, T upper, const Fails& fails) {
  return {"levels from " + std::to_string(lower) + " to " + std::to_string(upper),
          [=](Run& run) {
            run.lower = value_of(primitive, lower);
            run.upper = value_of(primitive, upper);
          },
          fails};
}

}  // namespace

// clang-format off
TARGET_TEST("A run refuses bad numbers of segments and values", "[run][parameters]") {
  constexpr auto kNegative = static_cast<uint64_t>(-5);
  for (const Algorithm algorithm : every_algorithm()) {
    if (has_equal_segments(algorithm)) {
      check_runs(Sample(target, algorithm), {
          {"outer", [](Run& r) { r.outer = kNegative; }, invalid("outer", {"-5"})},
          {"inner", [](Run& r) { r.inner = kNegative; }, invalid("inner", {"-5"})},
          {"a product that wraps to 0", [](Run& r) { r.outer = r.inner = uint64_t{1} << 32; },
           unsupported("", {"4294967296 x 1000 x 4294967296"})}});
    } else if (has_offsets(algorithm) || algorithm == Algorithm::binary_search) {
      const char* name = has_offsets(algorithm) ? "num_segments" : "num_values";
      check_runs(Sample(target, algorithm), {
          {"negative", [](Run& r) { r.count = kNegative; }, invalid(name, {"-5"})},
          {"past the limit", [](Run& r) { r.count = uint64_t{1} << 41; },
           unsupported(name, {"2199023255552"})}});
    }
  }
}

TARGET_TEST("Offsets and positions are integers", "[build][parameters]") {
  for (const Algorithm algorithm : every_build()) {
    std::vector<BuildMistake> table;
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      const bool is_bound = algorithm == Algorithm::binary_search && argument.is_output();
      if (argument.use != Use::offsets && !is_bound) continue;
      const auto row = [&](cccl_type_info element, const char* shown) {
        table.push_back({shown, [=](Call& c) { (c.*argument.member).value_type = element; },
                         mismatch(argument.name, {shown})});
      };
      row(type(CCCL_FLOAT32), "float32");
      row(record(8, 8), "8-byte struct");
    }
    if (!table.empty()) check_mistakes(Sample(target, algorithm), table);
  }
}

TARGET_TEST("A sort by image refuses what has no image", "[build][parameters]") {
  for (const Algorithm algorithm : {Algorithm::radix_sort, Algorithm::segmented_sort}) {
    check_mistakes(Sample(target, algorithm), {
        {"order", [](Call& c) { c.order = static_cast<cccl_sort_order_t>(2); },
         invalid("sort_order", {"2"})},
        {"struct keys", [](Call& c) { c.in.value_type = record(8, 4); },
         mismatch("d_keys_in", {"8-byte struct", "comparator"})}});
  }
  check_mistakes(Sample(target, Algorithm::radix_sort), {
      {"a decomposer", [](Call& c) { c.second_op = sample_op(Role::unary); },
       unsupported("decomposer")}});
}

TARGET_TEST("Radix sort refuses bits outside the key", "[run][parameters]") {
  const auto bits = [](int begin, int end, const char* argument) {
    return RunMistake{argument, [=](Run& r) { r.begin_bit = begin, r.end_bit = end; },
                      invalid(argument, {fill_in("$0 and $1", {begin, end}), "32"})};
  };
  check_runs(Sample(target, Algorithm::radix_sort),
             {bits(-1, 32, "begin_bit"), bits(9, 8, "begin_bit"), bits(0, 33, "end_bit"),
              bits(0, -1, "end_bit"), bits(40, 40, "end_bit")});
}

TARGET_TEST("The selector is written by each run that succeeds, and never NULL", "[run][parameters]") {
  for (const Algorithm algorithm : {Algorithm::radix_sort, Algorithm::segmented_sort}) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm, 0);
    Call& c = sample.call;
    const Build build(c);
    const Buffer storage(target, build.storage_bytes(c));
    CHECK(c.selector == 0);
    for (const bool may_overwrite : {false, true}) {
      c.may_overwrite = may_overwrite;
      c.selector = -1;
      must(build.start(c, storage));
      CHECK(c.selector == (may_overwrite ? 0 : 1));
    }
    Sample refused(target, algorithm, 100'000);
    refused.call.selector = -1;
    refused.call.in.state = nullptr;
    CHECK(build.start(refused.call, storage) != CCCL_SUCCESS);
    CHECK(refused.call.selector == -1);

    size_t bytes = storage.size();
    CHECK_THAT(attempt([&] {
      return algorithm == Algorithm::radix_sort
          ? cccl_device_radix_sort(build.result.radix_sort, storage.data(), &bytes, c.in, c.out,
                                   c.in_items, c.out_items, {}, 0, 0, 32, false, nullptr, nullptr)
          : cccl_device_segmented_sort(build.result.segmented_sort, storage.data(), &bytes, c.in,
                                       c.out, c.in_items, c.out_items, 0, 0, c.starts, c.ends,
                                       false, nullptr, nullptr);
    }), invalid("selector", {"NULL"}));
  }
}

TARGET_TEST("A decomposer with an empty name is none", "[arguments][parameters]") {
  Sample sample(target, Algorithm::radix_sort);
  sample.call.second_op = {.type = CCCL_STATELESS, .name = "", .code = ""};
  CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
}

TARGET_TEST("A histogram refuses bad bins and rows", "[run][parameters]") {
  const auto count = [](int given) {
    return RunMistake{"levels", [=](Run& r) { r.levels = value_of(CCCL_INT32, given); },
                      invalid("num_output_levels", {std::to_string(given)})};
  };
  Sample sample(target, Algorithm::histogram);
  check_runs(sample, {
      count(1), count(0), count(-3),
      levels(CCCL_INT32, 100, 7, invalid("", {"100", "7"})),
      levels(CCCL_INT32, 55, 55, invalid("", {"55"})),
      levels(CCCL_FLOAT32, 0.0F, 100.0F, mismatch("lower_level", {"float32", "int32"})),
      {"no count", [](Run& r) { r.levels.state = nullptr; },
       invalid("num_output_levels", {"NULL"})},
      {"no lower", [](Run& r) { r.lower.state = nullptr; }, invalid("lower_level", {"NULL"})},
      {"no upper", [](Run& r) { r.upper.state = nullptr; }, invalid("upper_level", {"NULL"})},
      {"rows", [](Run& r) { r.outer = static_cast<uint64_t>(-2); }, invalid("num_rows", {"-2"})},
      {"stride", [](Run& r) { r.outer = 2, r.n = 10, r.row_stride = -10; },
       invalid("row_stride_samples", {"-10"})}});

  sample.call.lower = value_of(CCCL_FLOAT32, 0.0F);
  sample.call.upper = value_of(CCCL_FLOAT32, 100.0F);
  check_runs(sample, {levels(CCCL_FLOAT32, NAN, 1.0F, invalid("", {"nan"})),
                      levels(CCCL_FLOAT32, 0.0F, NAN, invalid("", {"nan"})),
                      levels(CCCL_FLOAT32, 0.0F, INFINITY, invalid("", {"inf"})),
                      levels(CCCL_FLOAT32, 2.5F, -1.5F, invalid("", {"2.5", "-1.5"}))});

  sample.call.lower = value_of(CCCL_INT64, int64_t{0});
  sample.call.upper = value_of(CCCL_INT64, int64_t{100});
  check_runs(sample, {levels(CCCL_INT64, int64_t{0}, int64_t{1} << 60, invalid("", {"20"}))});
}

TARGET_TEST("A histogram has one channel of even bins", "[build][parameters]") {
  const Sample sample(target, Algorithm::histogram);
  const Call& c = sample.call;
  const auto build = [&](int channels, int active, bool is_even) {
    Build made(c.algorithm);
    return attempt([&] {
      return cccl_device_histogram_build(&made.result.histogram, channels, active, c.in, 21,
                                         c.counts, c.lower.type, 1, 1, is_even, c.cc_major, 0,
                                         nullptr, nullptr, nullptr, nullptr);
    });
  };
  CHECK_THAT(build(4, 1, true), unsupported("num_channels", {"4"}));
  CHECK_THAT(build(1, 3, true), unsupported("", {"num_active_channels", "3"}));
  CHECK_THAT(build(1, 1, false), unsupported("is_evenly_segmented"));
  check_mistakes(sample, {
      {"struct samples", [](Call& b) { b.in.value_type = record(4, 4); },
       mismatch("", {"4-byte struct"})},
      {"struct levels", [](Call& b) { b.lower.type = record(4, 4); },
       mismatch("", {"level_type", "4-byte struct"})}});
}

TARGET_TEST("A search refuses bad modes and positions that do not fit", "[parameters]") {
  Sample sample(target, Algorithm::binary_search);
  check_mistakes(sample, {
      {"mode", [](Call& c) { c.mode = static_cast<cccl_binary_search_mode_t>(2); },
       invalid("mode", {"2"})}});
  sample.call.out.value_type = type(CCCL_INT8);
  sample.call.n = 128;
  CHECK_THAT(attempt_run(sample.call), invalid("d_out", {"int8", "128"}));
  CHECK(sample.output_untouched());
  sample.call.n = 127;
  CHECK(attempt_run(sample.call).text() == kNothing);
}

TEST_CASE("A search takes no code later", "[parameters][cpu]") {
  check_mistakes(Sample(Target::cpu, Algorithm::binary_search), {
      {"a name alone", [](Call& c) { c.cc_major = 9, use_names_alone(c); }, invalid("op")}});
}

TARGET_TEST("Reduce at the 3.6 level refuses other kinds of init", "[build][parameters]") {
  const Sample sample(target, Algorithm::reduce);
  const Call& c = sample.call;
  const auto build = [&](int kind) {
    Build made(c.algorithm);
    return attempt([&] {
      return cccl_device_reduce_v306_build(&made.result.reduce, c.in, c.out, c.op, c.init.type,
                                           static_cast<cccl_init_kind_t>(kind), c.determinism,
                                           c.cc_major, 0, nullptr, nullptr, nullptr, nullptr);
    });
  };
  CHECK_THAT(build(CCCL_FUTURE_VALUE_INIT), unsupported("init_kind", {"CCCL_NO_INIT"}));
  CHECK_THAT(build(3), invalid("init_kind", {"3"}));
}
// clang-format on

TARGET_TEST("One call refuses bad offsets, bins and orders", "[one_call][parameters]") {
  const Sample sample(target, Algorithm::segmented_reduce_bounded);
  void* const in = sample.in.data();
  void* const out = sample.out.data();
  auto* const wide = static_cast<int64_t*>(out);
  const Buffer offsets(target, bytes_of(Sample::Values{0, 10, 1001}));
  const auto refused = [&](const Fails& fails, const std::function<cccl_status_t()>& call) {
    CHECK_THAT(attempt(call), fails);
    must(cccl_synchronize(nullptr));
    CHECK((sample.input_intact() && sample.output_untouched()));
  };
  using Segmented = std::function<cccl_status_t(const void*, cccl_type_enum, uint64_t)>;
  const auto fold = [&](decltype(&cccl_segmented_reduce) function) -> Segmented {
    return [=](const void* given, cccl_type_enum kind, uint64_t count) {
      return function(in, out, 1000, given, kind, count, CCCL_INT32, CCCL_PLUS, nullptr, nullptr);
    };
  };
  const Segmented sort = [=](const void* given, cccl_type_enum kind, uint64_t count) {
    return cccl_segmented_sort(in, CCCL_INT32, nullptr, 0, 1000, given, kind, count, CCCL_LESS,
                               nullptr);
  };
  for (const Segmented& call : {fold(cccl_segmented_reduce), fold(cccl_segmented_inclusive_scan),
                                fold(cccl_segmented_exclusive_scan), sort}) {
    refused(invalid("offsets", {"NULL"}), [&] { return call(nullptr, CCCL_INT32, 1); });
    refused(invalid("num_segments", {"-1"}),
            [&] { return call(offsets.data(), CCCL_INT32, ~uint64_t{0}); });
    refused(invalid("offset_type", {"77"}),
            [&] { return call(offsets.data(), static_cast<cccl_type_enum>(77), 1); });
    refused(invalid("offsets", {"segment 0 runs from 10 to 1001"}),
            [&] { return call(offsets.data() + 4, CCCL_INT32, 1); });
  }
  const int32_t low = 3;
  const int32_t high = 90;
  const auto histogram = [&](int bins, const int32_t* lower, const int32_t* upper) {
    return [=] {
      return cccl_histogram(in, 1000, CCCL_INT32, wide, bins, lower, upper, CCCL_INT32, nullptr);
    };
  };
  refused(invalid("bins", {"0"}), histogram(0, &low, &high));
  refused(invalid("lower", {"NULL"}), histogram(5, nullptr, &high));
  refused(invalid("", {"90", "3"}), histogram(5, &high, &low));
  refused(invalid("order", {"CCCL_PLUS"}),
          [&] { return cccl_lower_bound(in, 9, in, 9, CCCL_INT32, wide, CCCL_PLUS, nullptr); });
  refused(invalid("sorted", {"NULL"}), [&] {
    return cccl_upper_bound(nullptr, 9, in, 9, CCCL_INT32, wide, CCCL_LESS, nullptr);
  });
  refused(invalid("num_unique", {"NULL"}),
          [&] { return cccl_unique(in, out, 9, CCCL_INT32, nullptr, nullptr); });
}
