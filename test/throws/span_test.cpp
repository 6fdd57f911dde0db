// cccl::span, which C callers fill in as a plain struct.
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

struct State {
  const int32_t* data;
  size_t size;
  int which;
};

// Case I is on line I.
constexpr const char* kSource =
    R"(struct State { cccl::span<const int> table; int which; }; enum class Row : short {};
  int pick(cccl::span<const int> table, int which, int i) noexcept { switch (which) {
    case 3: return table[i];
    case 4: return table[Row(i)];
    case 5: return table[int8_t(i)];
    case 6: return table[unsigned(i)];
    case 7: return table[uint64_t(i)];
    case 8: return table[__int128(i)];
    case 9: return table[__int128(i) << 64];
    case 10: return table.front();
    case 11: return table.back(); }
    int own[2] = {};
    const cccl::span writable(own);
    for (const int x : table) writable[0] += x;
    const cccl::span<const int> view = writable;
    return view[0] + int(cccl::span(view.data(), 1).size()) + cccl::span<char>().empty();
  }
  static_assert(__is_trivially_copyable(State) && __is_standard_layout(State));
  static_assert(sizeof(cccl::span<char>) == 16 && alignof(cccl::span<char>) == 8);
  template <class T> concept Index = requires(cccl::span<int> s, T i) { s[i]; };
  static_assert(Index<bool> && Index<Row> && !Index<float> && !Index<int*>);
  void look_up(State* s, const int* i, int* r) { *r = pick(s->table, s->which, *i); }
)";

cccl_op_t look_up(const State& state) {
  return cccl_make_stateful_op(make_op(Code::source, "look_up", kSource), &state, sizeof state,
                               alignof(State));
}

}  // namespace

TARGET_TEST("A span checks each index, and names the caller's line", "[span]") {
  const Buffer table(target, bytes_of(std::vector<int32_t>{5, 6, 7, 8, 9, 10, 11, 12, 13, 14}));
  State state{reinterpret_cast<const int32_t*>(table.data()), 10, 0};
  Sample sample(target, Algorithm::unary_transform, 1);
  sample.call.op = look_up(state);
  const Build build(sample.call);
  const Buffer storage(target, 0);
  const auto run = [&](int which, int index) {
    state.which = which;
    sample.set(0, index);
    return attempt([&] { return build.start(sample.call, storage); });
  };
  const auto result = [&](int which, int index) {
    CHECK(run(which, index).text() == kNothing);
    return sample.out.read_as<int32_t>()[0];
  };
  const auto check_fails = [&](int which, int index, const std::string& message) {
    CHECK_THAT(run(which, index), Fails(CCCL_ERROR_OPERATOR_FAILED)
                                      .naming("op")
                                      .saying({fill_in("look_up.cu:$0 ", {which}), message}));
  };

  for (int which = 3; which <= 8; ++which) {
    CAPTURE(which);
    const char* shown = which == 6 ? "4294967293" : which == 7 ? "18446744073709551613" : "-3";
    check_fails(which, -3, fill_in("index $0 is out of range for a span of 10 elements", {shown}));
    check_fails(which, 10, "index 10 is out of range");
    CHECK(result(which, 0) == 5);
    CHECK(result(which, 9) == 14);
  }
  check_fails(9, 1, "index 1.8446744073709552e+19 is");
  CHECK(result(10, 0) == 5);
  CHECK(result(11, 0) == 14);
  CHECK(result(12, 0) == 97);

  state = {nullptr, 0, 0};
  check_fails(3, 0, "a span of 0 elements");
  check_fails(10, 0, "an empty span has no front()");
  check_fails(11, 0, "an empty span has no back()");
}

TARGET_TEST("A span blames the function that indexed it", "[span]") {
  const char* first = "int two[2] = {}; if (cccl::span(two)[$0]) return;";
  Sample sample(target, Algorithm::three_way_partition);
  sample.call.op = sample_op(Role::predicate, fill_in(first, {"*a == -2 ? 2 : 0"}));
  sample.call.second_op = sample_op(Role::second_predicate, fill_in(first, {"*a == -1 ? 2 : 0"}));
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  for (const auto& [poison, name] : {std::pair{-2, "is_high"}, std::pair{-1, "is_odd"}}) {
    sample.set(500, poison);
    CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
               Fails(CCCL_ERROR_OPERATOR_FAILED)
                   .saying({fill_in("\"$0\"", {name}), fill_in("$0.cu:2 ", {name})}));
  }
  sample.set(500, 1);
  CHECK_NOTHROW(sample.run_and_verify(build));
}

TEST_CASE("A span compiles for a GPU, whose probe sees the caller's line", "[span]") {
  const State state{};
  Sample sample(Target::cpu, Algorithm::unary_transform);
  sample.call.cc_major = 9;
  sample.call.op = look_up(state);
  Build build(Algorithm::unary_transform);
  CHECK(attempt([&] { return try_compile(&build.result, sample.call); }).text() == kNothing);

  sample.call.op = sample_op(Role::unary, "int two[2] = {}; cccl::span(two)[-3] = 1;");
  Build refused(Algorithm::unary_transform);
  CHECK_THAT(attempt([&] { return try_compile(&refused.result, sample.call); }),
             Fails(CCCL_ERROR_COMPILATION)
                 .saying({"minus.cu:2", "index -3 is out of range for a span of 2 elements"}));
}
