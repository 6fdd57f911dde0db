// Cancelling a run on the CPU. The callbacks count, so that no test depends on a clock.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <thread>

#include "host/functions.hpp"
#include "support/array.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

class CancelAfter {
 public:
  explicit CancelAfter(uint64_t polls)
      : left_(polls), outer_(cccl_set_cancel_callback({ask, this})) {}
  CancelAfter(const CancelAfter&) = delete;
  CancelAfter& operator=(const CancelAfter&) = delete;
  ~CancelAfter() { cccl_set_cancel_callback(outer_); }

  bool was_asked_elsewhere = false;

 private:
  static int ask(void* self) {
    auto& that = *static_cast<CancelAfter*>(self);
    that.was_asked_elsewhere |= std::this_thread::get_id() != that.thread_;
    if (that.left_ > 0) --that.left_;
    return that.left_ == 0;
  }

  uint64_t left_;
  std::thread::id thread_ = std::this_thread::get_id();
  cccl_cancel_callback_t outer_;
};

cccl_status_t start(const Build& build, const Call& call, const Buffer& storage, uint64_t polls) {
  const CancelAfter cancel(polls);
  const cccl_status_t status = build.start(call, storage);
  CHECK_FALSE(cancel.was_asked_elsewhere);
  return status;
}

// A sort's items are the positions that its keys started at.
bool has_every_pair(const Sample& sample) {
  const auto keys = sample.in.read_as<int32_t>();
  const auto items = sample.in_items.read_as<int32_t>();
  std::vector<char> seen(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    if (seen.at(items[i])++ != 0 || keys[i] != sample.values[items[i]]) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("every algorithm can be cancelled, and then runs again", "[host][cancel]") {
  // Another thread could do all the work before this one has asked twice.
  in_child("alone", {"OMP_NUM_THREADS=1"}, [] {
    for (const Algorithm algorithm : every_algorithm()) {
      CAPTURE(run_function(algorithm));
      Sample sample(Target::cpu, algorithm, 200'000);
      use_host_functions(sample.call, false);
      const Build build(sample.call);
      const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
      CHECK_THAT(attempt([&] { return start(build, sample.call, storage, 2); }),
                 Fails(CCCL_ERROR_CANCELLED).saying({"the run was cancelled"}));
      sample.clear_output();
      sample.run_and_verify(build);
    }
  });
}

TEST_CASE("a cancelled sort keeps every key with its item", "[host][cancel]") {
  enum Memory : uint8_t { in_place, keys_in_place, overwritten };
  const auto [algorithm, memory] =
      GENERATE(table<Algorithm, Memory>({{Algorithm::merge_sort, in_place},
                                         {Algorithm::merge_sort, keys_in_place},
                                         {Algorithm::segmented_merge_sort, in_place},
                                         {Algorithm::radix_sort, overwritten},
                                         {Algorithm::segmented_sort, overwritten},
                                         {Algorithm::equal_segmented_sort, in_place}}));
  const bool compares = GENERATE(false, true);
  if (compares && operator_arguments(algorithm).empty()) return;
  Sample sample(Target::cpu, algorithm, 70'000);
  for (int32_t& key : sample.values) key = static_cast<int32_t>(key * 0x01234567U);
  if (compares) use_host_functions(sample.call, false);
  Call& call = sample.call;
  call.may_overwrite = memory == overwritten;
  if (memory != overwritten) call.out = call.in;
  if (memory == in_place) call.out_items = call.in_items;
  const Build build(call);
  const Buffer storage(Target::cpu, build.storage_bytes(call));
  for (uint64_t polls = 1;; polls += polls / 2 + 1) {
    CAPTURE(run_function(algorithm), memory, compares, polls);
    sample.in.write(bytes_of(sample.values));
    sample.in_items.write(bytes_of(sample.items));
    const cccl_status_t status = start(build, call, storage, polls);
    if (status == CCCL_SUCCESS && polls > 1) break;
    REQUIRE(status == CCCL_ERROR_CANCELLED);
    REQUIRE(has_every_pair(sample));
  }
}

TEST_CASE("a cancelled sort of keys alone keeps the bits of each", "[host][cancel]") {
  constexpr size_t kKeys = 70'000;
  Random random(1);
  Array keys = random_array(type(CCCL_FLOAT32), kKeys, random);
  std::ranges::copy(drawn_from(special_values(CCCL_FLOAT32), kKeys / 4, random).bytes, keys[0]);
  const auto sorted_bits = [](const Buffer& buffer) {
    auto bits = buffer.read_as<uint32_t>();
    must(cccl_merge_sort(bits.data(), CCCL_UINT32, nullptr, 0, kKeys, CCCL_LESS, nullptr));
    return bits;
  };
  in_child("many", {"OMP_NUM_THREADS=3"}, [&] {
    const Buffer in(Target::cpu, keys.bytes);
    const Buffer scratch(Target::cpu, in.size());
    const auto expected = sorted_bits(in);
    for (const Algorithm algorithm : {Algorithm::merge_sort, Algorithm::radix_sort}) {
      Call call(Target::cpu, algorithm);
      call.may_overwrite = algorithm == Algorithm::radix_sort;
      call.in = cccl_make_pointer(in.data(), keys.type);
      call.out = call.may_overwrite ? cccl_make_pointer(scratch.data(), keys.type) : call.in;
      call.in_items = call.out_items = cccl_make_pointer(nullptr, keys.type);
      call.op = cccl_make_builtin_op(CCCL_LESS);
      call.n = kKeys;
      const Build build(call);
      const Buffer storage(Target::cpu, build.storage_bytes(call));
      for (uint64_t polls = 1;; polls += polls / 8 + 1) {
        CAPTURE(run_function(algorithm), polls);
        in.write(keys.bytes);
        const cccl_status_t status = start(build, call, storage, polls);
        if (status == CCCL_SUCCESS && polls > 1) break;
        REQUIRE(status == CCCL_ERROR_CANCELLED);
        REQUIRE((sorted_bits(in) == expected));
      }
    }
  });
}

TEST_CASE("slow code is cancelled between its calls, and may ask within one", "[host][cancel]") {
  Sample sample(Target::cpu, Algorithm::for_each, 1000);
  sample.call.op =
      make_op(Code::source, "mark", "void mark(int* x) { while (*x < 256) *x += 256; }");
  const Buffer none(Target::cpu, 0);
  CHECK(start(Build(sample.call), sample.call, none, 5) == CCCL_ERROR_CANCELLED);
  const auto visited = std::ranges::count_if(
      sample.buffer_of(sample.first_argument()).read_as<int32_t>(), [](int x) { return x >= 256; });
  CHECK((0 < visited && visited < 100));

  in_child("many", {"OMP_NUM_THREADS=3"}, [&] {
    Sample endless(Target::cpu, Algorithm::for_each, 1'000'000);
    endless.call.op = plain_op(
        "wait", +[](int32_t*) {
          while (cccl_operator_should_stop() == 0) std::this_thread::yield();
        });
    CHECK(start(Build(endless.call), endless.call, none, 10'000) == CCCL_ERROR_CANCELLED);
  });
}
