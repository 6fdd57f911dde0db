// Builds from any descriptors, and runs what builds with the same or with others. Pointers are
// NULL or lead to as much memory as the descriptor claims; all else is up to the fuzzer.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <list>
#include <memory>

#include "faults/fuzz.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

class Descriptors {
 public:
  Descriptors(const uint8_t* bytes, size_t size) : input_(bytes, size) {}

  Call call(Algorithm algorithm) {
    Call made(Target::cpu, algorithm);
    made.n = input_.ConsumeIntegralInRange(0, 300);
    made.init = {type(cccl_make_type(CCCL_INT32))};
    made.init.state = memory(made.init.type.size);
    made.in = iterator(made.init.type, made.n);
    made.out = rarely() ? made.in : iterator(made.init.type, made.n);
    made.future_init = iterator(made.init.type, 1);
    if (!is_sort(algorithm) || input_.ConsumeBool()) {
      made.in_items = iterator(made.init.type, made.n);
      made.out_items = rarely() ? made.in_items : iterator(made.in_items.value_type, made.n);
    }
    made.out_rest = rarely() ? made.out : iterator(made.init.type, made.n);
    made.counts = iterator(cccl_make_type(CCCL_INT32), 2);
    if (algorithm >= Algorithm::segmented_reduce) add_sizes_and_levels(made);
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      // No compiler is at hand, so only built-ins get as far as a run.
      const cccl_op_kind_t kind = sample_kind(argument.role);
      made.*argument.member = function(kind == CCCL_STATELESS ? CCCL_LOGICAL_NOT : kind);
    }
    made.determinism = number(made.determinism);
    made.init_kind = number(made.init_kind);
    made.cc_major = number(made.cc_major);
    made.cc_minor = number(made.cc_minor);
    if (rarely()) {
      for (const char*& path : made.paths) path = text();
      made.config = {texts(), 2, texts(), 2};
    }
    return made;
  }

  Algorithm algorithm() {
    static const Algorithms kAll = every_algorithm();
    return kAll[input_.ConsumeIntegralInRange<size_t>(0, kAll.size() - 1)];
  }
  bool rarely() { return input_.ConsumeIntegral<uint8_t>() >= 224; }

  // Of the exact size, so that the sanitizer sees any access beyond it.
  void* memory(size_t size) {
    if (size > (1 << 22) || rarely()) return nullptr;
    std::vector<uint8_t>& block = blocks_.emplace_back(size);
    if (size != 0) input_.ConsumeData(block.data(), std::min<size_t>(size, 8));
    return block.data();
  }

 private:
  template <class T>
  T number(T usual) {
    if (!rarely()) return usual;
    return static_cast<T>(rarely() ? input_.ConsumeIntegral<int64_t>()
                                   : input_.ConsumeIntegralInRange(-2, 33));
  }

  // No size claims more elements than the other arguments have.
  void add_sizes_and_levels(Call& made) {
    made.count = input_.ConsumeIntegralInRange<uint64_t>(0, made.n);
    made.starts = iterator(cccl_make_type(CCCL_INT8), made.n);
    made.ends = iterator(cccl_make_type(CCCL_INT8), made.n);
    // The end of a heap block is hidden from the library, which is not told the input's length.
    if (made.algorithm == Algorithm::segmented_reduce) made.count = 0;
    if (has_equal_segments(made.algorithm) && made.n != 0) {
      made.inner = input_.ConsumeIntegralInRange<uint64_t>(1, made.n);
      made.outer = input_.ConsumeIntegralInRange<uint64_t>(1, made.n / made.inner);
      made.n /= made.outer * made.inner;
    }
    made.order = number(made.order);
    made.mode = number(made.mode);
    made.begin_bit = number(0);
    made.end_bit = number(8);
    made.may_overwrite = input_.ConsumeBool();
    static constexpr int kLevels = 3;
    made.levels = cccl_make_value(&kLevels, type(cccl_make_type(CCCL_INT32)));
    made.lower = made.upper = made.init;
    made.upper.state = memory(made.upper.type.size);
  }

  const char* text() {
    return rarely() ? nullptr
                    : strings_.emplace_back(input_.ConsumeRandomLengthString(200)).c_str();
  }

  const char** texts() {
    return rarely() ? nullptr : lists_.emplace_back(std::array{text(), text()}).data();
  }

  cccl_type_info type(cccl_type_info usual) {
    const cccl_type_info chosen =
        input_.ConsumeBool()
            ? cccl_make_type(static_cast<cccl_type_enum>(input_.ConsumeIntegralInRange(0, 13)))
            : usual;
    return {number(chosen.size), number(chosen.alignment), number(chosen.type)};
  }

  cccl_op_t function(cccl_op_kind_t usual) {
    cccl_op_t op{number(usual)};
    if (op.type > CCCL_STATEFUL && !rarely()) return op;
    op.name = rarely() ? text() : "f";
    const std::string code = input_.ConsumeRandomLengthString(200);
    op.code_size = code.size();
    op.code = rarely()
                  ? nullptr
                  : reinterpret_cast<char*>(blocks_.emplace_back(code.begin(), code.end()).data());
    op.code_type = number(CCCL_OP_CPP_SOURCE);
    op.size = number<size_t>(8);
    op.alignment = number<size_t>(8);
    op.state = memory(op.size);
    if (rarely()) {
      Extra& extra =
          extras_.emplace_back(Extra{op.code, op.code_size / 2, number(CCCL_OP_CPP_SOURCE)});
      op.num_extra_ltoirs = 1;
      op.extra_ltoirs = rarely() ? nullptr : &extra.code;
      op.extra_ltoir_sizes = rarely() ? nullptr : &extra.size;
      op.extra_code_types = rarely() ? nullptr : &extra.type;
    }
    return op;
  }

  cccl_iterator_t iterator(cccl_type_info usual, size_t n) {
    cccl_iterator_t made{.type = number(CCCL_POINTER), .value_type = type(usual)};
    if (made.type == CCCL_POINTER) {
      made.state = memory(std::min<size_t>(made.value_type.size, 1 << 23) * std::max<size_t>(n, 1));
      return made;
    }
    made.size = number<size_t>(8);
    made.alignment = number<size_t>(8);
    made.state = memory(made.size);
    made.advance = function(CCCL_STATELESS);
    made.dereference = function(CCCL_STATELESS);
    return made;
  }

  struct Extra {
    const char* code;
    size_t size;
    cccl_op_code_type type;
  };

  FuzzedDataProvider input_;
  std::list<std::vector<uint8_t>> blocks_;
  std::list<std::string> strings_;
  std::list<std::array<const char*, 2>> lists_;
  std::list<Extra> extras_;
};

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  hide_toolchain();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  Descriptors descriptors(bytes, size);
  const Algorithm algorithm = descriptors.algorithm();
  const Call built = descriptors.call(algorithm);
  BuildResult result;
  std::memset(&result, 0xA5, sizeof result);
  if (!succeeded(try_build(&result, built))) {
    demand(is_zeroed(result, algorithm), "a failed build is zeroed");
    return 0;
  }
  const Call run = descriptors.rarely() ? descriptors.call(descriptors.algorithm()) : built;
  size_t needed = 0;
  if (succeeded(try_run(result, run, nullptr, &needed)) &&
      description_of(run.algorithm).run.takes_storage) {
    demand(needed != 0, "the size is at least 1");
    needed -= descriptors.rarely() ? 1 : 0;
    succeeded(try_run(result, run, descriptors.memory(needed), &needed));
  }
  demand(succeeded(try_cleanup(&result, algorithm)), "cleanup succeeds");
  return 0;
}
