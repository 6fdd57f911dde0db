// The forms that the caller's code can take: state, LTO-IR, and several pieces.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

// The modulus is the state's last word.
template <size_t words>
using State = std::array<uint32_t, words>;

template <size_t words>
cccl_op_t with_state(cccl_op_t op, const State<words>& state) {
  return cccl_make_stateful_op(op, &state, sizeof state, alignof(uint32_t));
}

constexpr const char* kAddModulo = R"(
extern "C" __device__ void add_modulo(const unsigned* state, const unsigned* a, const unsigned* b,
                                      unsigned* sum) {
  *sum = (*a + *b) % state[$0];
})";

constexpr const char* kByResidue = R"(
extern "C" __device__ void by_residue(const unsigned* state, const unsigned* a, const unsigned* b,
                                      bool* first) {
  *first = *a % state[$0] < *b % state[$0];
})";

template <size_t words>
void check_stateful(Target target, Code code, uint32_t modulus) {
  State<words> state{};
  state.back() = modulus;
  const auto residue = [=](const uint8_t* x) { return bits_of(load(CCCL_UINT32, x)) % modulus; };

  Fold fold = builtin_fold(CCCL_PLUS, CCCL_UINT32);
  fold.name = fill_in("sum modulo $0, with $1 words of state", {modulus, words});
  fold.op = with_state(make_op(code, "add_modulo", fill_in(kAddModulo, {words - 1})), state);
  fold.combine = [=](const uint8_t* a, const uint8_t* b, uint8_t* sum) {
    store(CCCL_UINT32, sum, (residue(a) + residue(b)) % modulus);
  };
  fold.generate = [=](cccl_type_info element, size_t n, Random& random) {
    Array array(element, n);
    for (size_t i = 0; i < n; ++i) store(CCCL_UINT32, array[i], random.below(modulus));
    return array;
  };
  check_reduce_and_scan(target, words, fold, few_sizes(target, 4));

  Sort sort = builtin_sort(CCCL_LESS, CCCL_UINT32);
  sort.name = fill_in("residue modulo $0, with $1 words of state", {modulus, words});
  sort.op = with_state(make_op(code, "by_residue", fill_in(kByResidue, {words - 1})), state);
  sort.rank = residue;
  check_sort(target, sort, few_sizes(target, 4));
}

// Operator source that leaves the work to `helper`, which it only declares.
cccl_op_t delegating_op(Algorithm algorithm, Code code) {
  return make_op(code, sample_name(algorithm),
                 "extern \"C\" __device__ int helper(int);\n" +
                     sample_source(algorithm, "const int x = helper(*a) - 1; a = &x;"));
}

void check_extra_piece(Target target, Code main, Code extra) {
  const cccl_op_t helper =
      make_op(extra, "helper", "extern \"C\" __device__ int helper(int x) { return x + 1; }");
  const char* code = helper.code;
  size_t size = helper.code_size;
  cccl_op_code_type code_type = helper.code_type;
  for (const Algorithm algorithm : {Algorithm::reduce, Algorithm::merge_sort}) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    cccl_op_t& op = sample.call.op = delegating_op(algorithm, main);
    op.extra_ltoirs = &code;
    op.extra_ltoir_sizes = &size;
    op.extra_code_types = extra == Code::ltoir ? nullptr : &code_type;
    op.num_extra_ltoirs = 1;
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  }
}

}  // namespace

TARGET_TEST("Operators have state", "[code]") {
  check_stateful<1>(target, Code::source, 1'000'003);
}

TARGET_TEST("State may be as large as the limit", "[code]") {
  check_stateful<1024>(target, Code::source, 977);
}

GPU_TEST("LTO-IR operators have state", "[code]") {
  check_stateful<3>(target, Code::ltoir, 65'537);
}

GPU_TEST("Operators and iterators may be LTO-IR", "[code]") {
  const Setup iterators{Access::iterator, Access::iterator, Code::ltoir};
  const Sizes sizes = few_sizes(target, 12);
  check_reduce_and_scan(target, 0, affine_fold(record(12, 4), Code::ltoir), sizes);
  check_reduce_and_scan(target, 1, affine_fold(type(CCCL_UINT32), Code::source), sizes, iterators);
  check_reduce_and_scan(target, 2, builtin_fold(CCCL_PLUS, CCCL_INT64), sizes, iterators);
  check_sort(target, coarse_sort(record(12, 4), Code::ltoir), sizes);
  check_sort(target, coarse_sort(type(CCCL_UINT32), Code::ltoir).with_items(record(7, 1)), sizes,
             {.in = Access::iterator, .out = Access::iterator});
}

TARGET_TEST("Source may come in several pieces", "[code]") {
  check_extra_piece(target, Code::source, Code::source);
}

GPU_TEST("Source and LTO-IR pieces link together", "[code]") {
  check_extra_piece(target, Code::source, Code::ltoir);
  check_extra_piece(target, Code::ltoir, Code::source);
  check_extra_piece(target, Code::ltoir, Code::ltoir);
}

TARGET_TEST("State is copied at each run", "[code]") {
  Sample sample(target, Algorithm::reduce, 50'000);
  State<1> state{1};
  sample.call.op = with_state(make_op(Code::source, "add_modulo", fill_in(kAddModulo, {0})), state);
  const Build build(sample.call);
  const Buffer storage(target, build.storage_bytes(sample.call));
  int32_t sum = Sample::kInit;
  for (const int32_t value : sample.values) sum += value;
  for (const int32_t modulus : {101, 1009, 10'007}) {
    state[0] = modulus;
    must(build.start(sample.call, storage));
    state[0] = 1;
    must(cccl_synchronize(nullptr));
    CHECK(sample.out.read_as<int32_t>()[0] == sum % modulus);
  }
}

TARGET_TEST("A result never aliases an operand", "[code]") {
  for (const Algorithm algorithm : {Algorithm::reduce, Algorithm::inclusive_scan}) {
    Sample sample(target, algorithm, 100'000);
    sample.call.op = cccl_make_source_op("add", R"(
      extern "C" __device__ void add(int* a, int* b, int* sum) {
        *sum = 0;
        *sum += *a;
        *sum += *b;
        *a = *b = -1;
      })");
    CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
    CHECK(sample.input_intact());
  }
}

TARGET_TEST("A built-in kind on a struct calls the code that comes with it", "[code]") {
  Fold fold = affine_fold(record(12, 4));
  fold.op.type = CCCL_PLUS;
  check_fold(target, Algorithm::reduce, fold, few_sizes(target, 12));
  Sort sort = coarse_sort(record(12, 4));
  sort.op.type = CCCL_LESS;
  check_sort(target, sort, few_sizes(target, 12));
}

TARGET_TEST("Name and code need live only through the build", "[code]") {
  for (const Algorithm algorithm : builds_with_operators()) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    auto name = std::make_unique<std::string>(sample_name(algorithm));
    auto source = std::make_unique<std::string>(sample_source(algorithm) + "not part of it");
    sample.call.op = cccl_make_source_op(name->c_str(), source->c_str());
    sample.call.op.code_size = sample_source(algorithm).size();
    const Build build(sample.call);
    name->assign(name->size(), '?');
    source->assign(source->size(), '?');
    name.reset();
    source.reset();
    CHECK_NOTHROW(sample.run_and_verify(build));

    // An equal operator elsewhere in memory, and a zeroed one, also mean the one built.
    for (const cccl_op_t& op : {sample_op(algorithm), cccl_op_t{}}) {
      sample.call.op = op;
      CHECK_NOTHROW(sample.run_and_verify(build));
    }
  }
}

TARGET_TEST("Fields that do not apply are never read", "[code]") {
  const auto garbage = [](auto& descriptor) {
    std::memset(static_cast<void*>(&descriptor), 0x5A, sizeof descriptor);
  };
  for (const Algorithm algorithm : every_build()) {
    INFO(run_function(algorithm));
    Sample sample(target, algorithm);
    Call& call = sample.call;
    for (cccl_iterator_t* pointer : {&call.in, &call.out, &call.in_items, &call.out_items,
                                     &call.out_rest, &call.counts, &call.starts, &call.ends}) {
      const cccl_iterator_t given = *pointer;
      garbage(*pointer);
      pointer->type = given.type;
      pointer->value_type = given.value_type;
      pointer->state = given.state;
    }
    for (int pass = 0; pass < 2; ++pass) {
      for (const OperatorArgument& argument : operator_arguments(algorithm)) {
        cccl_op_t& op = call.*argument.member;
        if (const cccl_op_kind_t kind = op.type; kind != CCCL_STATELESS) {
          garbage(op);
          op.type = kind;
        }
        garbage(op.size);
        garbage(op.alignment);
        garbage(op.state);
      }
      CHECK_NOTHROW(sample.run_and_verify(Build(call)));
      use_source(call);
    }
  }
}
