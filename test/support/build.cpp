#include "support/build.hpp"

#include <stdexcept>

#include "support/description.hpp"

namespace cccl_test {

bool is_exclusive(Algorithm algorithm) {
  return algorithm == Algorithm::exclusive_scan ||
         algorithm == Algorithm::exclusive_scan_future_value ||
         algorithm == Algorithm::segmented_exclusive_scan ||
         algorithm == Algorithm::equal_segmented_exclusive_scan;
}

bool is_reduce(Algorithm algorithm) { return family_of(algorithm).ends_with("_reduce"); }
bool is_sort(Algorithm algorithm) { return family_of(algorithm).ends_with("_sort"); }
bool has_offsets(Algorithm algorithm) { return description_of(algorithm).has(Use::offsets); }

bool has_equal_segments(Algorithm algorithm) {
  return builder_of(algorithm).starts_with("cccl_device_equal_");
}

cccl_init_kind_t init_kind_of(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::exclusive_scan_future_value:
    case Algorithm::inclusive_scan_future_value: return CCCL_FUTURE_VALUE_INIT;
    case Algorithm::reduce:
    case Algorithm::exclusive_scan:
    case Algorithm::inclusive_scan:
    case Algorithm::segmented_reduce:
    case Algorithm::segmented_reduce_bounded:
    case Algorithm::equal_segmented_reduce:
    case Algorithm::segmented_exclusive_scan:
    case Algorithm::segmented_inclusive_scan:
    case Algorithm::equal_segmented_exclusive_scan:
    case Algorithm::equal_segmented_inclusive_scan: return CCCL_VALUE_INIT;
    default: return CCCL_NO_INIT;
  }
}

std::string run_function(Algorithm algorithm) { return description_of(algorithm).run.name; }
std::string family_of(Algorithm algorithm) { return description_of(algorithm).family.name; }
std::string builder_of(Algorithm algorithm) { return description_of(algorithm).builder.name; }

Call::Call(Target on, Algorithm what)
    : target(on), algorithm(what), init_kind(init_kind_of(what)), cc_major(cc_major_of(on)) {}

cccl_build_config portable_config() {
  static const char* flag = "-DCCCL_C_PORTABLE";
  return {&flag, 1, nullptr, 0};
}

cccl_status_t try_build(BuildResult* result, const Call& call) {
  const bool is_plain =
      call.config.num_extra_compile_flags == 0 && call.config.num_extra_include_dirs == 0;
  return description_of(call.algorithm)
      .builder.call(is_plain ? Suffix::build : Suffix::build_ex, result, call);
}

cccl_status_t try_compile(BuildResult* result, const Call& call) {
  return description_of(call.algorithm).builder.call(Suffix::compile, result, call);
}

cccl_status_t try_run(const BuildResult& result, const Call& call, void* storage, size_t* bytes) {
  return description_of(call.algorithm).run.call(result, call, storage, bytes);
}

cccl_status_t try_load(BuildResult* result, Algorithm algorithm) {
  return description_of(algorithm).family.load(result);
}

cccl_status_t try_cleanup(BuildResult* result, Algorithm algorithm) {
  return description_of(algorithm).family.cleanup(result);
}

cccl_status_t try_link(BuildResult* result, Algorithm algorithm, const void** blobs,
                       const size_t* sizes, size_t count) {
  return description_of(algorithm).family.link(result, blobs, sizes, count);
}

cccl_status_t try_serialize(const BuildResult* result, Algorithm algorithm, void** buffer,
                            size_t* size) {
  return description_of(algorithm).family.serialize(result, buffer, size);
}

cccl_status_t try_deserialize(BuildResult* result, Algorithm algorithm, const void* buffer,
                              size_t size) {
  return description_of(algorithm).family.deserialize(result, buffer, size);
}

cccl_build_handle_t& handle_of(BuildResult& result, Algorithm algorithm) {
  return description_of(algorithm).family.handle(result);
}

bool is_zeroed(const BuildResult& result, Algorithm algorithm) {
  BuildResult copy = result;
  const cccl_build_handle_t& handle = handle_of(copy, algorithm);
  return copy.reduce.cc == 0 && copy.reduce.payload == nullptr && copy.reduce.payload_size == 0 &&
         handle.opaque[0] == 0 && handle.opaque[1] == 0;
}

size_t Build::storage_bytes(const Call& call) const {
  if (!description_of(algorithm_).run.takes_storage) return 0;
  size_t bytes = 0;
  must(try_run(result, call, nullptr, &bytes));
  if (bytes == 0) throw std::runtime_error("the size query gave 0 bytes");
  return bytes;
}

cccl_status_t Build::start(const Call& call, const Buffer& storage) const {
  size_t bytes = storage.size();
  return try_run(result, call, storage.data(), &bytes);
}

void Build::run(const Call& call) const {
  // Small numbers and all ones are what flags and counters could mistake for their own.
  static constexpr std::array<uint8_t, 7> kDirt{0xFF, 0x00, 0x01, 0x02, 0x03, 0x80, 0x5B};
  static constexpr std::array<size_t, 5> kOffsets{0, 1, 8, 129, 255};
  const Buffer storage(call.target, storage_bytes(call), kOffsets[call.n % kOffsets.size()],
                       kDirt[call.n % kDirt.size()]);
  must(start(call, storage));
  must(cccl_synchronize(call.stream));
  storage.check_guards();
}

}  // namespace cccl_test
