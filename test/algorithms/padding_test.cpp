// Operators see only real elements and results made from them.
#include "algorithms/sweep.hpp"

using namespace cccl_test;

namespace {

// Real elements begin and end with a stamp. It changes at each run, so that leftovers in shared
// memory or storage do not pass.
struct Watch {
  uint32_t* alarm;
  uint8_t stamp;
};

constexpr const char* kWatchful = R"(
struct Watch { unsigned* alarm; unsigned char stamp; };
extern "C" __device__ void watchful(const Watch* watch, const unsigned char* a,
                                    const unsigned char* b, unsigned char* result) {
  if (a[0] != watch->stamp || a[$0 - 1] != watch->stamp) watch->alarm[0] = 1;
  if (b[0] != watch->stamp || b[$0 - 1] != watch->stamp) watch->alarm[1] = 1;
  $1;
})";

void check_no_padding(Target target, Algorithm algorithm, cccl_type_info element,
                      const Sizes& sizes) {
  INFO(run_function(algorithm) << " of " << name_of(element));
  const bool sorts = algorithm == Algorithm::merge_sort;
  const std::string work =
      sorts ? "*result = a[1] < b[1]"
            : fill_in("for (int i = 0; i < $0; ++i) result[i] = b[i]", {element.size});
  const Buffer alarm(target, 8);
  Watch watch{reinterpret_cast<uint32_t*>(alarm.data()), 0};
  Random random(element.size);
  Array input = random_array(element, sizes.back() + 1, random);

  Flow flow(target, element, element, {});
  Call call(target, algorithm);
  call.in = flow.in.descriptor;
  call.out = flow.out.descriptor;
  call.init = cccl_make_value(input[0], element);
  call.op = cccl_make_stateful_op(
      make_op(Code::source, "watchful", fill_in(kWatchful, {element.size, work})), &watch,
      sizeof watch, alignof(Watch));
  const Build build(call);

  sweep(sizes, random, [&](size_t n, bool plain) -> std::string {
    watch.stamp = 0x10 + (watch.stamp + 1) % 61;
    for (size_t i = 0; i <= n; ++i) input[i][0] = input[i][element.size - 1] = watch.stamp;
    const bool reduces = algorithm == Algorithm::reduce;
    const std::string layout =
        flow.prepare(input.slice(1, n), reduces ? 1 : n, plain, !reduces, random);
    call.in = flow.in.descriptor;
    call.out = flow.out.descriptor;
    call.n = n;
    alarm.write(Bytes(8));
    build.run(call);
    const auto raised = alarm.read_as<uint32_t>();
    if (raised[0] == 0 && raised[1] == 0) return "";
    return fill_in("$0: padding reached the operator (left: $1, right: $2)",
                   {layout, raised[0], raised[1]});
  });
}

Sizes sizes_for(Target target, cccl_type_info element) {
  Sizes sizes = many_sizes(target, element.size);
  if (target == Target::gpu && element.size == 4)
    sizes.insert(sizes.end(), {kLargeSort, 9'000'011});
  return sizes;
}

}  // namespace

TARGET_TEST("Reduce shows the operator no padding", "[padding]") {
  for (const cccl_type_info element : {type(CCCL_UINT8), type(CCCL_UINT32), record(100, 4)}) {
    check_no_padding(target, Algorithm::reduce, element, sizes_for(target, element));
  }
}

TARGET_TEST("Scans show the operator no padding", "[padding]") {
  const auto check = [&](Algorithm scan, cccl_type_info element) {
    check_no_padding(target, scan, element, sizes_for(target, element));
  };
  check(Algorithm::exclusive_scan, type(CCCL_UINT32));
  check(Algorithm::inclusive_scan_no_init, type(CCCL_UINT32));
  check(Algorithm::inclusive_scan, type(CCCL_UINT8));
  check(Algorithm::inclusive_scan_no_init, record(12, 4));
  check(Algorithm::exclusive_scan, record(1024, 8));
}

TARGET_TEST("Sort shows the comparator no padding", "[padding][sort]") {
  for (const cccl_type_info key : {type(CCCL_UINT32), record(12, 4), record(1024, 8)}) {
    check_no_padding(target, Algorithm::merge_sort, key, sizes_for(target, key));
  }
}
