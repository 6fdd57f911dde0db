// Calls that look like mistakes, but that bindings of NVIDIA's library make.
#include <sys/mman.h>

#include "builds/blob.hpp"
#include "errors/trial.hpp"

using namespace cccl_test;

namespace {

// Bytes that end where readable memory does, so that reading their padding would crash.
class AtPageEnd {
 public:
  AtPageEnd(const void* bytes, size_t size)
      : pages_(static_cast<char*>(
            mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        data_(std::memcpy(pages_ + kPage - size, bytes, size)) {
    REQUIRE(mprotect(pages_ + kPage, kPage, PROT_NONE) == 0);
  }
  AtPageEnd(const AtPageEnd&) = delete;
  AtPageEnd& operator=(const AtPageEnd&) = delete;
  ~AtPageEnd() { munmap(pages_, 2 * kPage); }

  [[nodiscard]] void* data() const { return data_; }

 private:
  static constexpr size_t kPage = 65536;
  char* pages_;
  void* data_;
};

cccl_op_t renamed(const std::string& name, const char* pattern) {
  return make_op(Code::ltoir, name, fill_in("extern \"C\" __device__ void $0$1", {name, pattern}));
}

}  // namespace

GPU_TEST("A run's LTO-IR may have another name and code than the build's", "[arguments]") {
  for (const Algorithm algorithm : every_build()) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    void* const data = sample.buffer_of(sample.first_argument()).data();
    cccl_iterator_t& in = sample.call.*sample.first_argument().member;
    const auto describe = [&](const std::string& suffix) {
      for (const OperatorArgument& argument : operator_arguments(algorithm)) {
        const std::string name = sample_name(argument.role) + suffix;
        sample.call.*argument.member =
            make_op(Code::ltoir, name, sample_source(argument.role, "", "", name));
      }
      in = cccl_make_iterator(renamed("skip" + suffix, "(int** at, long* n) { *at += *n; }"),
                              renamed("get" + suffix, "(int** at, int* r) { *r = **at; }"),
                              in.value_type, static_cast<const void*>(&data), 8, 8);
    };
    describe("_1");
    const Build build(sample.call);
    describe("_of_another_wrapper");
    CHECK_NOTHROW(sample.run_and_verify(build));

    size_t bytes = 0;
    in.size = 16;
    CHECK_THAT(attempt([&] { return try_run(build.result, sample.call, nullptr, &bytes); }),
               mismatch(sample.first_argument().name));
  }
}

TEST_CASE("An iterator may repeat another's names, with LTO-IR of an empty source", "[arguments]") {
  Call call = Sample(Target::cpu, Algorithm::binary_transform).call;
  call.cc_major = 9;
  call.in = cccl_make_iterator(renamed("skip", "(int** at, long* n) { *at += *n; }"),
                               renamed("get", "(int** at, int* r) { *r = **at; }"),
                               call.in.value_type, nullptr, 8, 8);
  call.in_items = call.in;
  call.in_items.advance = make_op(Code::ltoir, "skip", "");
  call.in_items.dereference = make_op(Code::ltoir, "get", "");
  const std::string blob = blob_of(call);
  CHECK(cccl_serialization_validate_blob(blob.data(), blob.size()) == CCCL_SUCCESS);
}

GPU_TEST("The ends may repeat the starts' names, with LTO-IR of an empty source", "[arguments]") {
  Sample sample(target, Algorithm::segmented_reduce);
  const std::array<void*, 2> data{sample.starts.data(), sample.ends.data()};
  Call& call = sample.call;
  call.starts = cccl_make_iterator(renamed("skip", "(int** at, long* n) { *at += *n; }"),
                                   renamed("get", "(int** at, int* r) { *r = **at; }"),
                                   call.in.value_type, static_cast<const void*>(&data[0]), 8, 8);
  call.ends = cccl_make_iterator(make_op(Code::ltoir, "skip", ""), make_op(Code::ltoir, "get", ""),
                                 call.in.value_type, static_cast<const void*>(&data[1]), 8, 8);
  CHECK_NOTHROW(sample.run_and_verify(Build(call)));
}

TARGET_TEST("Iterators that do nothing stand for values and parts that nobody wants",
            "[arguments]") {
  constexpr const char* kSource = R"(void stay(void*, const void*) {}
    void ignore(void*, void*) {}
    void never(const int*, bool* r) { *r = false; })";
  const cccl_iterator_t nothing = cccl_make_iterator(cccl_make_source_op("stay", kSource),
                                                     cccl_make_source_op("ignore", kSource),
                                                     cccl_make_type(CCCL_INT32), nullptr, 0, 1);
  for (const auto& [algorithm, alike] :
       {std::pair{Algorithm::unique_by_key, Algorithm::unique_by_key},
        {Algorithm::three_way_partition, Algorithm::select_if}}) {
    const Sample usual(target, alike, 70'001);
    usual.run_and_verify(Build(usual.call));
    Sample sample(target, algorithm, 70'001);
    Call& call = sample.call;
    call.in_items = call.out_items = call.out_rest = nothing;
    call.second_op = cccl_make_source_op("never", kSource);
    Build(call).run(call);
    CHECK((sample.out.read() == usual.out.read()));
    CHECK(sample.counts.read_as<int32_t>()[0] == usual.counts.read_as<int32_t>()[0]);
  }
}

TARGET_TEST("A state may lack its tail padding", "[arguments]") {
  constexpr const char* kSource = R"(struct State { const int* at; int one; };
    void skip(State* s, const uint64_t* n) { s->at += *n * s->one; }
    void get(State* s, int* r) { *r = *s->at; })";
  for (const Algorithm algorithm : affordable(target, every_build())) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    const struct {
      const void* at;
      int32_t one;
    } whole{sample.buffer_of(sample.first_argument()).data(), 1};
    const AtPageEnd state(&whole, 12);
    sample.call.*sample.first_argument().member = cccl_make_iterator(
        cccl_make_source_op("skip", kSource), cccl_make_source_op("get", kSource),
        sample.call.init.type, state.data(), 12, 8);
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      const std::string source =
          sample_source(argument.role, "if (words[2] != 1) { *result = 0; return; }", "int* words");
      sample.call.*argument.member = cccl_make_stateful_op(
          make_op(Code::source, sample_name(argument.role), source), state.data(), 12, 8);
    }
    const Build build(sample.call);
    CHECK_NOTHROW(sample.run_and_verify(build));

    Build reopened(algorithm);
    must(try_open(reopened, algorithm, serialize(build, algorithm)));
    must(try_load(&reopened.result, algorithm));
    sample.call.op = sample.call.second_op = {};
    CHECK_NOTHROW(sample.run_and_verify(reopened));
  }
}

TARGET_TEST("Equality and inequality fold booleans", "[arguments]") {
  Bytes flags(70'001);
  for (size_t i = 0; i < flags.size(); ++i) flags[i] = i * i % 7 % 3;  // 2 is true as well
  const Buffer in(target, flags);
  const Buffer out(target, flags.size());
  Sample by_key(target, Algorithm::reduce_by_key, flags.size());
  by_key.in.write(Bytes(by_key.in.size()));
  by_key.call.in_items = cccl_make_pointer(in.data(), cccl_make_type(CCCL_BOOLEAN));
  by_key.call.out_items.value_type = by_key.call.in_items.value_type;
  for (const cccl_op_kind_t kind : {CCCL_EQUAL_TO, CCCL_NOT_EQUAL_TO}) {
    Bytes expected;
    bool running = kind == CCCL_EQUAL_TO;
    for (const uint8_t flag : flags) {
      expected.push_back(running ? 1 : 0);
      running = (running == (flag != 0)) == (kind == CCCL_EQUAL_TO);
    }
    must(cccl_exclusive_scan(in.data(), out.data(), flags.size(), CCCL_BOOLEAN, kind, nullptr,
                             nullptr));
    CHECK((out.read() == expected));
    uint8_t total = 2;
    must(cccl_reduce(in.data(), &total, flags.size(), CCCL_BOOLEAN, kind, nullptr, nullptr));
    CHECK(total == (running ? 1 : 0));
    by_key.call.second_op = cccl_make_builtin_op(kind);
    Build(by_key.call).run(by_key.call);
    CHECK(by_key.out_items.read()[0] == total);
    CHECK_THAT(attempt([&] {
                 return cccl_reduce(in.data(), &total, 1, CCCL_UINT8, kind, nullptr, nullptr);
               }),
               Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"not associative"}));
  }
}
