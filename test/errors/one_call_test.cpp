// Every argument of the functions that need no build.
#include "errors/trial.hpp"

using namespace cccl_test;

namespace {

// For a sort, `in` is the keys and `out` the values.
struct Arguments {
  void* in;
  void* out;
  uint64_t n;
  cccl_type_enum type;
  cccl_op_kind_t op;
  const void* init = nullptr;
  size_t value_size = 4;
  cccl_stream_t stream = nullptr;
};

struct Function {
  std::string name;
  decltype(&cccl_reduce) fold;  // NULL for the sort
  std::string in, out, type, op;

  cccl_status_t operator()(const Arguments& a) const {
    return fold != nullptr
               ? fold(a.in, a.out, a.n, a.type, a.op, a.init, a.stream)
               : cccl_merge_sort(a.in, a.type, a.out, a.value_size, a.n, a.op, a.stream);
  }
};

std::vector<Function> functions() {
  return {{"cccl_reduce", cccl_reduce, "in", "out", "type", "op"},
          {"cccl_inclusive_scan", cccl_inclusive_scan, "in", "out", "type", "op"},
          {"cccl_exclusive_scan", cccl_exclusive_scan, "in", "out", "type", "op"},
          {"cccl_merge_sort", nullptr, "keys", "values", "key_type", "order"}};
}

struct Mistake {
  std::function<void(Arguments&)> commit;
  Fails expected;
};

void check(Target target, const Function& function, const std::vector<Mistake>& mistakes) {
  const Sample sample(target, Algorithm::inclusive_scan);
  const Arguments good{sample.in.data(), sample.out.data(), sample.call.n, CCCL_INT32,
                       function.fold != nullptr ? CCCL_PLUS : CCCL_LESS};
  for (const Mistake& mistake : mistakes) {
    Arguments arguments = good;
    mistake.commit(arguments);
    CHECK_THAT(attempt([&] { return function(arguments); }), mistake.expected.in(function.name));
    must(cccl_synchronize(nullptr));
    CHECK((sample.input_intact() && sample.output_untouched()));
  }
  must(function(good));
  must(cccl_synchronize(nullptr));
  CHECK_FALSE((sample.input_intact() && sample.output_untouched()));
}

void* past(void* pointer, size_t bytes) { return static_cast<char*>(pointer) + bytes; }

}  // namespace

TARGET_TEST("One-call functions refuse bad arguments", "[one-call]") {
  void* const nowhere = reinterpret_cast<void*>(0x100);
  // clang-format off
  for (const Function& f : functions()) {
    check(target, f, {
        {[](auto& a) { a.in = nullptr; }, invalid(f.in, {"NULL", "1000"})},
        {[](auto& a) { a.in = past(a.in, 1); }, invalid(f.in, {"misaligned"})},
        {[=](auto& a) { a.in = nowhere; }, invalid(f.in, {"0x100"})},
        {[=](auto& a) { a.out = nowhere; }, invalid(f.out, {"0x100"})},
        {[](auto& a) { a.out = past(a.in, 4); }, invalid("", {"overlaps", f.in + " (", f.out + " ("})},
        {[](auto& a) { a.n = static_cast<uint64_t>(-1); }, invalid("n", {"-1"})},
        {[](auto& a) { a.type = static_cast<cccl_type_enum>(14); }, invalid(f.type, {"14"})},
        {[](auto& a) { a.type = CCCL_STORAGE; }, invalid(f.type, {"CCCL_STORAGE"})},
        {[](auto& a) { a.op = static_cast<cccl_op_kind_t>(-1); }, invalid(f.op, {"-1"})},
        {[](auto& a) { a.op = CCCL_STATELESS; }, invalid(f.op, {"built-in", "_build"})},
        {[](auto& a) { a.op = CCCL_MINUS; }, invalid(f.op, {"CCCL_MINUS"})},
        {[](auto& a) { a.op = CCCL_LESS_EQUAL; }, invalid(f.op, {"CCCL_LESS_EQUAL"})},
        {[=](auto& a) { a.stream = static_cast<cccl_stream_t>(nowhere); }, invalid("stream")},
    });
    if (f.fold != nullptr) {
      check(target, f, {
          {[](auto& a) { a.out = nullptr; }, invalid("out", {"NULL"})},
          {[](auto& a) { a.out = past(a.out, 2); }, invalid("out", {"misaligned"})},
          {[=](auto& a) { a.init = nowhere; }, invalid("init", {"0x100"})},
          {[](auto& a) { a.type = CCCL_FLOAT32, a.op = CCCL_BIT_OR; }, mismatch("op", {"float32"})},
      });
    } else {
      check(target, f, {
          {[](auto& a) { a.op = static_cast<cccl_op_kind_t>(CCCL_DESCENDING); }, invalid("order", {"CCCL_DESCENDING", "CCCL_GREATER"})},
          {[](auto& a) { a.value_size = 0; }, invalid("value_size", {"0"})},
          {[](auto& a) { a.value_size = 5000; }, unsupported("value_size", {"5000", "4096"})},
          {[](auto& a) { a.out = a.in; }, invalid("", {"overlaps", "keys", "values"})},
      });
    }
  }
  // clang-format on
}

TEST_CASE("An output of another size is not told to be its input", "[one-call][cpu]") {
  std::vector<int32_t> data(4);
  const auto reduce_in_place = [&] {
    return cccl_reduce(data.data(), data.data(), 4, CCCL_INT32, CCCL_PLUS, nullptr, nullptr);
  };
  CHECK_THAT(attempt(reduce_in_place), invalid("out", {"overlaps", "its own memory"}));
}

GPU_TEST("One-call functions refuse a mixture of host and device memory", "[one-call]") {
  const Buffer host(Target::cpu, 4000);
  for (const Function& f : functions()) {
    std::vector<Mistake> table{
        {[&](Arguments& a) { a.in = host.data(); }, invalid(f.out, {"device", f.in + " is host"})},
        {[](Arguments& a) { a.n = 100'000'000; }, invalid(f.in, {"100000000 int32"})}};
    if (f.fold != cccl_reduce) {
      table.push_back({[&](Arguments& a) { a.out = host.data(); },
                       invalid(f.out, {"host", f.in + " is device"})});
    }
    check(target, f, table);
    CHECK(host.untouched());
  }
}

TEST_CASE("One-call functions take NULL for no elements", "[one-call][cpu]") {
  const int32_t init = 5;
  int32_t result = 0;
  must(cccl_reduce(nullptr, &result, 0, CCCL_INT32, CCCL_PLUS, &init, nullptr));
  CHECK(result == init);
  for (const auto scan : {cccl_inclusive_scan, cccl_exclusive_scan}) {
    CHECK(scan(nullptr, nullptr, 0, CCCL_INT32, CCCL_PLUS, nullptr, nullptr) == CCCL_SUCCESS);
  }
  CHECK(cccl_merge_sort(nullptr, CCCL_INT32, nullptr, 0, 0, CCCL_LESS, nullptr) == CCCL_SUCCESS);
}

TEST_CASE("Constant data can be read but is refused as an output", "[one-call][cpu]") {
  static const std::array<int32_t, 3> constant{3, 1, 2};
  auto* const data = const_cast<int32_t*>(constant.data());
  CHECK_THAT(
      attempt([&] { return cccl_merge_sort(data, CCCL_INT32, nullptr, 0, 3, CCCL_LESS, nullptr); }),
      invalid("keys", {"read-only"}));
  int32_t sum = 0;
  must(cccl_reduce(data, &sum, 3, CCCL_INT32, CCCL_PLUS, nullptr, nullptr));
  CHECK(sum == 6);
}
