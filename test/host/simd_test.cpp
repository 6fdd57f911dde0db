// Each set of vector instructions gives the bits of the portable code, on any number of threads.
// A set that this CPU lacks stands for the next narrower one.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>

#include "support/array.hpp"
#include "support/build.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

constexpr std::array kKeyTypes{CCCL_INT32,  CCCL_UINT32,  CCCL_INT64,
                               CCCL_UINT64, CCCL_FLOAT32, CCCL_FLOAT64};

// A cached build would keep the instructions that it was first loaded with.
void without_cache(const std::function<void()>& body) {
  in_child("uncached", {"CCCL_C_CACHE=off"}, body);
}

void check_like_portable(cccl_type_enum element, const std::function<Bytes()>& run) {
  const auto run_with = [&](const char* widest, const char* threads) {
    setenv("CCCL_C_SIMD", widest, 1);
    setenv("OMP_NUM_THREADS", threads, 1);
    return run();
  };
  const Bytes expected = run_with("off", "2");
  for (const auto& [widest, threads] :
       {std::pair{"avx2", "1"}, {"avx2", "2"}, {"avx512", "1"}, {"avx512", "7"}}) {
    CAPTURE(widest, threads);
    REQUIRE(difference(type(element), run_with(widest, threads), expected).empty());
  }
}

enum class Data : uint8_t { any_bits, specials, few_specials, no_positives, no_negatives };
constexpr std::array kData{Data::any_bits, Data::specials, Data::few_specials, Data::no_positives,
                           Data::no_negatives};

// With numbers of one sign, a zero of either sign is the minimum or the maximum.
Array make(Data data, cccl_type_enum element, size_t n, Random& random) {
  if (data == Data::any_bits) return random_array(type(element), n, random);
  const Array specials = special_values(element);
  if (data == Data::specials) return drawn_from(specials, n, random);
  Array values(type(element), n);
  for (size_t i = 0; i < n; ++i) {
    const double size = static_cast<double>(random.below(100'000) + 1) / 7;
    const double number = data == Data::no_positives ? -size : size;
    store(element, values[i], is_float(element) ? number : std::trunc(number));
  }
  for (int k = 0; k < 4 && n != 0; ++k) {
    uint8_t* const place = values[random.below(n)];
    if (data == Data::few_specials) {
      std::copy_n(specials[random.below(specials.size())], values.type.size, place);
    } else {
      store(element, place, k % 2 == 0 ? 0.0 : -0.0);
    }
  }
  return values;
}

// Runs from and to arrays that start anywhere in a cache line, and gives the output.
Bytes output_of(Call call, const Array& values, size_t results, bool in_place) {
  const size_t offset = values.size() % 16 * values.type.size;
  const Buffer in(Target::cpu, values.bytes, offset);
  const Buffer apart(Target::cpu, results * values.type.size, 256 - offset);
  const Buffer& out = in_place ? in : apart;
  call.in = cccl_make_pointer(in.data(), values.type);
  call.out = cccl_make_pointer(out.data(), values.type);
  call.in_items = call.out_items = cccl_make_pointer(nullptr, values.type);
  call.n = values.size() / call.inner;
  Build(call).run(call);
  return call.selector == 0 ? in.read() : out.read();
}

}  // namespace

TEST_CASE("vector instructions change no fold's result", "[host][simd]") {
  without_cache([] {
    Random random(1);
    for (const cccl_type_enum element : kPrimitives) {
      if (element == CCCL_FLOAT16 || element == CCCL_BFLOAT16 || element == CCCL_BOOLEAN) continue;
      for (const size_t n : {1, 3, 4, 8, 17, 32, 63, 64, 65, 255, 256, 511, 512, 1029, 40'003}) {
        for (const Data data : kData) {
          const Array values = make(data, element, n, random);
          const Array init = make(Data::no_negatives, element, 1, random);
          for (const cccl_op_kind_t kind : {CCCL_PLUS, CCCL_MINIMUM, CCCL_MAXIMUM}) {
            CAPTURE(name_of(values.type), n, data, kind);
            const auto fold = [&](Algorithm algorithm, size_t results, bool in_place) {
              Call call(Target::cpu, algorithm);
              call.op = cccl_make_builtin_op(kind);
              // An initial value that no minimum or maximum could lose to would hide them.
              call.init = cccl_make_value(kind == CCCL_PLUS ? init[0] : values[0], values.type);
              check_like_portable(element,
                                  [&] { return output_of(call, values, results, in_place); });
            };
            fold(Algorithm::reduce, 1, false);
            if (kind != CCCL_PLUS || data != Data::any_bits) continue;
            fold(Algorithm::inclusive_scan, n, n % 2 == 0);
            fold(Algorithm::exclusive_scan, n, n % 2 == 1);
          }
        }
      }
    }
  });
}

TEST_CASE("vector instructions change no result down columns", "[host][simd]") {
  without_cache([] {
    Random random(4);
    for (const cccl_type_enum element : kPrimitives) {
      if (element == CCCL_FLOAT16 || element == CCCL_BFLOAT16 || element == CCCL_BOOLEAN) continue;
      for (const auto& [rows, width] : {std::pair{70U, 3U}, {33, 21}, {5, 211}, {40, 1029}}) {
        for (const Data data : kData) {
          const Array values = make(data, element, size_t{rows} * width, random);
          for (const cccl_op_kind_t kind : {CCCL_PLUS, CCCL_MINIMUM, CCCL_MAXIMUM}) {
            CAPTURE(name_of(values.type), rows, width, data, kind);
            const auto fold = [&, width = width](Algorithm algorithm, size_t results) {
              Call call(Target::cpu, algorithm);
              call.op = cccl_make_builtin_op(kind);
              call.init = cccl_make_value(values[0], values.type);
              call.inner = width;
              const bool in_place = results == values.size() && data == Data::specials;
              check_like_portable(element,
                                  [&] { return output_of(call, values, results, in_place); });
            };
            fold(Algorithm::equal_segmented_reduce_no_init, width);
            fold(Algorithm::equal_segmented_inclusive_scan_no_init, values.size());
          }
        }
      }
    }
  });
}

TEST_CASE("vector instructions change no sort's result", "[host][simd]") {
  without_cache([] {
    Random random(2);
    for (const cccl_type_enum element : kKeyTypes) {
      for (const size_t n : {2, 9, 129, 1000, 16'384, 16'385, 26'219, 70'001}) {
        for (const Data data : {Data::any_bits, Data::specials, Data::few_specials}) {
          const Array keys = make(data, element, n, random);
          for (const Algorithm algorithm : {Algorithm::merge_sort, Algorithm::radix_sort}) {
            const bool descends = random.below(2) == 0;
            const bool reuses_input = random.below(2) == 0;
            CAPTURE(name_of(keys.type), n, data, run_function(algorithm), descends, reuses_input);
            Call call(Target::cpu, algorithm);
            call.op = cccl_make_builtin_op(descends ? CCCL_GREATER : CCCL_LESS);
            call.order = descends ? CCCL_DESCENDING : CCCL_ASCENDING;
            call.end_bit = static_cast<int>(8 * keys.type.size);
            call.may_overwrite = reuses_input && algorithm == Algorithm::radix_sort;
            const bool in_place = reuses_input && !call.may_overwrite;
            check_like_portable(element, [&] { return output_of(call, keys, n, in_place); });
          }
        }
      }
    }
  });
}

TEST_CASE("vector instructions change no segmented sort's result", "[host][simd]") {
  Random random(3);
  without_cache([&] {
    std::vector<int64_t> offsets{1};
    for (const uint64_t longest : {4, 40, 400, 4000}) {
      for (int i = 0; i < 12; ++i) {
        offsets.push_back(offsets.back() + static_cast<int64_t>(random.below(longest)));
      }
    }
    offsets.push_back(offsets.back() + 70'000);
    for (const cccl_type_enum element : kKeyTypes) {
      for (const Data data : {Data::specials, Data::no_positives}) {
        CAPTURE(name_of(type(element)), data);
        const Array keys = make(data, element, offsets.back() + 1, random);
        check_like_portable(element, [&] {
          Array sorted = keys;
          must(cccl_segmented_sort(sorted[0], element, nullptr, 0, keys.size(), offsets.data(),
                                   CCCL_INT64, offsets.size() - 1,
                                   data == Data::specials ? CCCL_LESS : CCCL_GREATER, nullptr));
          return sorted.bytes;
        });
      }
    }
  });
}

TEST_CASE("the quicksort copes with patterns, and with more keys than a leaf holds",
          "[host][simd]") {
  using Pattern = uint32_t (*)(uint32_t i, uint32_t n);
  constexpr std::array<Pattern, 5> kPatterns{
      [](uint32_t i, uint32_t n) { return n - 1 - i; },
      [](uint32_t i, uint32_t n) { return std::min(i, n - 1 - i); },
      [](uint32_t i, uint32_t) { return i % 1024; },
      [](uint32_t i, uint32_t) { return i % 1000 == 1 ? i : 5000U; },
      [](uint32_t i, uint32_t) { return i == 0 ? 1U : 0U; }};
  for (const auto& [threads, n] : {std::pair{"1", 2'700'000U}, {"5", 300'000U}}) {
    in_child(threads, {std::string("OMP_NUM_THREADS=") + threads}, [&, n = n] {
      for (const Pattern pattern : kPatterns) {
        std::vector<uint32_t> keys(n);
        std::vector<uint32_t> counts(n);
        for (uint32_t i = 0; i < n; ++i) ++counts[keys[i] = pattern(i, n)];
        must(cccl_merge_sort(keys.data(), CCCL_UINT32, nullptr, 0, n, CCCL_LESS, nullptr));
        for (const uint32_t key : keys) --counts.at(key);
        CHECK(std::ranges::is_sorted(keys));
        CHECK(std::ranges::count(counts, 0) == n);
      }
    });
  }
}
