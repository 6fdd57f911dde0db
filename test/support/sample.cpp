#include "support/sample.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

#include "support/code.hpp"

namespace cccl_test {
namespace {

using Values = std::vector<int32_t>;

Values random_values(size_t n, unsigned seed) {
  std::mt19937 random(seed);
  Values values(n);
  for (int32_t& value : values) value = static_cast<int32_t>(random() % 100);
  return values;
}

Values positions(size_t n) {
  Values values(n);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void compare(const char* what, const Buffer& buffer, const Values& expected) {
  const Values actual = buffer.read_as<int32_t>();
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return;
  throw std::runtime_error(fill_in("$0 $1 of $2 is $3, not $4",
                                   {what, got - actual.begin(), actual.size(), *got, *wanted}));
}

}  // namespace

const char* sample_name(Algorithm algorithm) {
  return algorithm == Algorithm::merge_sort ? "less" : "add";
}

std::string sample_source(Algorithm algorithm, const std::string& first) {
  const bool sorts = algorithm == Algorithm::merge_sort;
  return fill_in(
      "extern \"C\" __device__ void $0(const int* a, const int* b, $1* result) {\n"
      "  $2\n"
      "  *result = *a $3 *b;\n"
      "}\n",
      {sample_name(algorithm), sorts ? "bool" : "int", first, sorts ? "<" : "+"});
}

cccl_op_t sample_op(Algorithm algorithm, const std::string& first) {
  return make_op(Code::source, sample_name(algorithm), sample_source(algorithm, first));
}

Sample::Sample(Target target, Algorithm algorithm, size_t n, unsigned seed)
    : values(random_values(n, seed)),
      in(target, bytes_of(values)),
      out(target, sizeof(int32_t) * (algorithm == Algorithm::reduce ? 1 : n)),
      in_items(target, bytes_of(positions(algorithm == Algorithm::merge_sort ? n : 0))),
      out_items(target, in_items.size()),
      future_init(target, bytes_of(Values{kInit})),
      call(target, algorithm) {
  const cccl_type_info type = cccl_make_type(CCCL_INT32);
  call.in = cccl_make_pointer(in.data(), type);
  call.out = cccl_make_pointer(out.data(), type);
  call.in_items = cccl_make_pointer(in_items.data(), type);
  call.out_items = cccl_make_pointer(out_items.data(), type);
  call.op = cccl_make_builtin_op(algorithm == Algorithm::merge_sort ? CCCL_LESS : CCCL_PLUS);
  call.init = cccl_make_value(&kInit, type);
  call.future_init = cccl_make_pointer(future_init.data(), type);
  call.n = n;
}

void Sample::set(size_t index, int32_t value) {
  values.at(index) = value;
  in.write(bytes_of(Values{value}), index * sizeof value);
}

bool Sample::input_intact() const {
  return in.read_as<int32_t>() == values &&
         in_items.read_as<int32_t>() == positions(in_items.size() / sizeof(int32_t));
}

bool Sample::output_untouched() const { return out.untouched() && out_items.untouched(); }

void Sample::clear_output() const {
  for (const Buffer* buffer : {&out, &out_items}) {
    buffer->write(Bytes(buffer->size(), Buffer::kFill));
  }
}

void Sample::verify() const {
  Values expected(values.size());
  if (call.algorithm == Algorithm::merge_sort) {
    Values order = positions(values.size());
    std::ranges::stable_sort(order, {}, [&](int32_t i) { return values[i]; });
    std::ranges::transform(order, expected.begin(), [&](int32_t i) { return values[i]; });
    compare("item", out_items, order);
  } else if (call.algorithm == Algorithm::reduce) {
    expected = {std::accumulate(values.begin(), values.end(), kInit)};
  } else if (is_exclusive(call.algorithm)) {
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), kInit);
  } else {
    std::inclusive_scan(values.begin(), values.end(), expected.begin(), std::plus{},
                        call.algorithm == Algorithm::inclusive_scan_no_init ? 0 : kInit);
  }
  compare("output", out, expected);
}

void Sample::run_and_verify(const Build& build) const {
  clear_output();
  build.run(call);
  verify();
}

}  // namespace cccl_test
