// What tells two builds apart, and what does not.
#include <functional>

#include "builds/cache.hpp"
#include "support/code.hpp"

using namespace cccl_test;
namespace fs = std::filesystem;

namespace {

constexpr const char* kIterator = R"(
extern "C" __device__ void step(int* at, const unsigned long long* by) { *at += *by; }
extern "C" __device__ void peek(const int* at, int* value) { *value = *at; }
extern "C" __device__ void twice(const int* at, int* value) { *value = 2 * *at; }
)";

cccl_iterator_t counting(const char* dereference, size_t state_bytes) {
  static constexpr std::array<int, 2> kState{};
  return cccl_make_iterator(cccl_make_source_op("step", kIterator),
                            cccl_make_source_op(dereference, kIterator), cccl_make_type(CCCL_INT32),
                            kState.data(), state_bytes, sizeof(int));
}

void set_flag(Call& call, const char* flag) {
  static const char* flags = nullptr;
  flags = flag;
  call.config = {&flags, 1};
}

}  // namespace

TEST_CASE("whatever can change the code is in the key", "[cache]") {
  FreshCache cache;
  Sample sample(Target::cpu, Algorithm::reduce);
  Call& call = sample.call;
  call.cc_major = EACH_COMPILER;
  call.op = sample_op(Algorithm::reduce);
  const char* extra = "int unused_one();";
  size_t extra_size = std::strlen(extra);
  cccl_op_code_type extra_type = CCCL_OP_CPP_SOURCE;

  // Each change stays, so every build differs from the one before in just one thing.
  std::vector<std::pair<const char*, std::function<void()>>> changes{
      {"nothing yet", [] {}},
      {"source", [&] { call.op = sample_op(Algorithm::reduce, "if (*a == 1) {}"); }},
      {"input type", [&] { call.in.value_type = cccl_make_type(CCCL_UINT32); }},
      {"output type", [&] { call.out.value_type = cccl_make_type(CCCL_FLOAT32); }},
      {"accumulator", [&] { call.init.type = cccl_make_type(CCCL_UINT32); }},
      {"determinism", [&] { call.determinism = CCCL_GPU_TO_GPU; }},
      {"algorithm", [&] { call.algorithm = Algorithm::inclusive_scan; }},
      {"exclusive", [&] { call.algorithm = Algorithm::exclusive_scan; }},
      {"kind of init", [&] { call.init_kind = CCCL_FUTURE_VALUE_INIT; }},
      {"iterator", [&] { call.in = counting("peek", 4); }},
      {"function name", [&] { call.in = counting("twice", 4); }},
      {"state size", [&] { call.in = counting("twice", 8); }},
      {"flag", [&] { set_flag(call, "-DLEVEL=1"); }},
      {"flag's value", [&] { set_flag(call, "-DLEVEL=2"); }},
      {"extra piece",
       [&] {
         call.op.extra_ltoirs = &extra;
         call.op.extra_ltoir_sizes = &extra_size;
         call.op.extra_code_types = &extra_type;
         call.op.num_extra_ltoirs = 1;
       }},
      {"extra piece's text", [&] { extra = "int unused_two();"; }},
      {"built-in", [&] { call.op = cccl_make_builtin_op(CCCL_MINIMUM); }},
      {"built-in's kind", [&] { call.op = cccl_make_builtin_op(CCCL_MAXIMUM); }},
      {"target", [&] { call.cc_major = 8; }},
      {"minor version", [&] { call.cc_minor = 6; }}};
  for (const auto& [what, change] : changes) {
    INFO(what);
    change();
    payload_of(call);
    CHECK(cache.events() == "miss write");
  }
}

TEST_CASE("the contents of included headers are in the key", "[cache]") {
  FreshCache cache;
  const TempFolder first;
  const TempFolder second;
  std::array folders{first.path().c_str(), second.path().c_str()};
  const int cc_major = EACH_COMPILER;
  const std::string include = GENERATE(as<std::string>{}, "#include \"outer.h\"\n",
                                       "#define NAME <outer.h>\n#include NAME\n");
  second.write("outer.h", "#include <inner.h>\n");
  const auto build_with = [&](const TempFolder& folder, int answer) {
    folder.write("inner.h", fill_in("#define ANSWER $0\n", {answer}));
    Job job(cc_major, answer);
    job.sample.call.op =
        make_op(Code::source, "add",
                include + sample_source(Algorithm::reduce, "*result = ANSWER; return;"));
    job.sample.call.config = {nullptr, 0, folders.data(), folders.size()};
    job.build();
    return cache.events();
  };
  CHECK(build_with(second, 0x5EED0001).starts_with("miss"));
  CHECK(build_with(second, 0x5EED0002).starts_with("miss"));
  // A new file that hides the old one.
  CHECK(build_with(first, 0x5EED0003).starts_with("miss"));
  // Saved again as it was. A name made by a macro cannot be followed, so it is never cached.
  CHECK(build_with(first, 0x5EED0003) == (include.starts_with("#include") ? "memory" : "miss"));
}

TEST_CASE("a new header that hides one of the standard library's is seen", "[cache]") {
  const std::string name =
      GENERATE("stdint.h", "initializer_list", "bits/wordsize.h", "bits/types/mbstate_t.h");
  CAPTURE(name);
  FreshCache cache;
  const TempFolder folder;
  folder.write("bits/types/notes.txt", "");
  const char* path = folder.path().c_str();
  const auto build_with = [&](int answer) {
    Job job(CCCL_CC_HOST, answer);
    job.sample.call.op = make_op(Code::source, "add",
                                 "#include <cstdint>\n#include <cwchar>\n#include <utility>\n"
                                 "#ifndef ANSWER\n#define ANSWER 0x5EED0001\n#endif\n" +
                                     sample_source(Algorithm::reduce, "*result = ANSWER; return;"));
    job.sample.call.config = {nullptr, 0, &path, 1};
    job.build();
    return cache.events();
  };
  CHECK(build_with(0x5EED0001) == "miss write");
  folder.write("notes.txt", "");
  CHECK(build_with(0x5EED0001) == "memory");
  folder.write(name, "#include_next <" + name + ">\n#define ANSWER 0x5EED0002\n");
  CHECK(build_with(0x5EED0002).starts_with("miss"));
}

TEST_CASE("the host compiler is in the key", "[cache]") {
  FreshCache cache;
  const TempFolder tools;
  const Job job(CCCL_CC_HOST);
  for (const char* release : {"9", "10"}) {
    const std::string compiler =
        tools.write("c++", "#!/bin/sh\nexec c++ \"$@\" # " + std::string(release));
    fs::permissions(compiler, fs::perms::owner_all);
    const Setting setting("CCCL_C_CXX", compiler.c_str());
    job.build();
    job.build();
    CHECK(cache.events() == "memory miss write");
  }
}

TEST_CASE("linked LTO-IR is in the key", "[cache]") {
  FreshCache cache;
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.cc_major = kGpuMajor;
  sample.call.op = cccl_make_ltoir_op("add", nullptr, 0);
  const auto events_of_link = [&](const char* first) {
    Build build(Algorithm::reduce);
    must(try_compile(&build.result, sample.call));
    cache.events();
    const cccl_op_t op = make_op(Code::ltoir, "add", sample_source(Algorithm::reduce, first));
    const void* blob = op.code;
    must(try_link(&build.result, Algorithm::reduce, &blob, &op.code_size, 1));
    return cache.events();
  };
  CHECK(events_of_link("") == "miss write");
  CHECK(events_of_link("*result = 1; return;") == "miss write");
  CHECK(events_of_link("") == "memory");
}

TARGET_TEST("state, init and addresses are not in the key", "[cache]") {
  FreshCache cache;
  constexpr const char* kCapped = R"(
extern "C" __device__ void capped(const int* cap, const int* a, const int* b, int* result) {
  *result = *a + *b < *cap ? *a + *b : *cap;
})";
  for (const int32_t cap : {100, 200}) {
    Sample sample(target, Algorithm::reduce);
    const int32_t init = cap / 10;
    sample.call.init.state = const_cast<int32_t*>(&init);
    sample.call.op = cccl_make_stateful_op(make_op(Code::source, "capped", kCapped), &cap,
                                           sizeof cap, sizeof cap);
    Build(sample.call).run(sample.call);
    CHECK(sample.out.read_as<int32_t>()[0] == cap);
  }
  CHECK(cache.events() == "memory miss write");
}

TEST_CASE("each of several iterators and operators is in the key", "[cache]") {
  FreshCache cache;
  for (const Algorithm algorithm : {Algorithm::binary_transform, Algorithm::three_way_partition}) {
    Call call = Sample(Target::cpu, algorithm).call;
    call.cc_major = kGpuMajor;
    use_source(call);
    const auto check_is_new = [&](const std::string& what) {
      INFO(builder_of(algorithm) << ": " << what);
      payload_of(call);
      CHECK(cache.events() == "miss write");
    };
    check_is_new("the algorithm");
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      (call.*argument.member).value_type = cccl_make_type(CCCL_UINT32);
      check_is_new(argument.name);
    }
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      call.*argument.member = sample_op(argument.role, ";");
      check_is_new(argument.name);
    }
    if (!description_of(algorithm).has(Role::second_predicate)) continue;
    std::swap(call.op, call.second_op);
    check_is_new("the predicates' order");
  }
}
