#include "support/build.hpp"

#include <stdexcept>

namespace cccl_test {
namespace {

// Calls the function of the algorithm's family on the matching member of the union.
template <class Result, class Reduce, class Scan, class Sort, class... Arguments>
cccl_status_t by_family(Algorithm algorithm, Reduce reduce, Scan scan, Sort sort, Result* result,
                        Arguments... arguments) {
  switch (algorithm) {
    case Algorithm::reduce: return reduce(result ? &result->reduce : nullptr, arguments...);
    case Algorithm::merge_sort: return sort(result ? &result->sort : nullptr, arguments...);
    default: return scan(result ? &result->scan : nullptr, arguments...);
  }
}

#define FAMILIES(suffix) \
  cccl_device_reduce_##suffix, cccl_device_scan_##suffix, cccl_device_merge_sort_##suffix

template <class Reduce, class Scan, class Sort, class... Config>
cccl_status_t create(Reduce reduce, Scan scan, Sort sort, BuildResult* result, const Call& c,
                     Config... config) {
  const auto finish = [&](auto function, auto... first) {
    return function(first..., c.cc_major, c.cc_minor, c.paths[0], c.paths[1], c.paths[2],
                    c.paths[3], config...);
  };
  return by_family(
      c.algorithm,
      [&](auto* build) { return finish(reduce, build, c.in, c.out, c.op, c.init, c.determinism); },
      [&](auto* build) {
        return finish(scan, build, c.in, c.out, c.op, c.init.type, !is_exclusive(c.algorithm),
                      c.init_kind);
      },
      [&](auto* build) { return finish(sort, build, c.in, c.in_items, c.out, c.out_items, c.op); },
      result);
}

}  // namespace

bool is_exclusive(Algorithm algorithm) {
  return algorithm == Algorithm::exclusive_scan ||
         algorithm == Algorithm::exclusive_scan_future_value;
}

cccl_init_kind_t init_kind_of(Algorithm algorithm) {
  switch (algorithm) {
    case Algorithm::exclusive_scan_future_value:
    case Algorithm::inclusive_scan_future_value: return CCCL_FUTURE_VALUE_INIT;
    case Algorithm::inclusive_scan_no_init:
    case Algorithm::merge_sort: return CCCL_NO_INIT;
    default: return CCCL_VALUE_INIT;
  }
}

std::string run_function(Algorithm algorithm) {
  static constexpr std::array kNames{"reduce",
                                     "exclusive_scan",
                                     "inclusive_scan",
                                     "inclusive_scan_no_init",
                                     "exclusive_scan_future_value",
                                     "inclusive_scan_future_value",
                                     "merge_sort"};
  return std::string("cccl_device_") + kNames.at(static_cast<size_t>(algorithm));
}

std::string family_of(Algorithm algorithm) {
  const bool is_scan = algorithm != Algorithm::reduce && algorithm != Algorithm::merge_sort;
  return is_scan ? "cccl_device_scan" : run_function(algorithm);
}

Call::Call(Target on, Algorithm what)
    : target(on), algorithm(what), init_kind(init_kind_of(what)), cc_major(cc_major_of(on)) {}

cccl_build_config portable_config() {
  static const char* flag = "-DCCCL_C_PORTABLE";
  return {&flag, 1, nullptr, 0};
}

cccl_status_t try_build(BuildResult* result, const Call& call) {
  cccl_build_config config = call.config;
  if (config.num_extra_compile_flags == 0 && config.num_extra_include_dirs == 0) {
    return create(FAMILIES(build), result, call);
  }
  return create(FAMILIES(build_ex), result, call, &config);
}

cccl_status_t try_compile(BuildResult* result, const Call& call) {
  cccl_build_config config = call.config;
  return create(FAMILIES(compile), result, call, &config);
}

cccl_status_t try_run(const BuildResult& result, const Call& c, void* storage, size_t* bytes) {
  const auto scan = [&](auto function, auto... init) {
    return function(result.scan, storage, bytes, c.in, c.out, c.n, c.op, init..., c.stream);
  };
  switch (c.algorithm) {
    case Algorithm::reduce:
      return (c.determinism == CCCL_NOT_GUARANTEED ? cccl_device_reduce_nondeterministic
                                                   : cccl_device_reduce)(
          result.reduce, storage, bytes, c.in, c.out, c.n, c.op, c.init, c.stream);
    case Algorithm::exclusive_scan: return scan(cccl_device_exclusive_scan, c.init);
    case Algorithm::inclusive_scan: return scan(cccl_device_inclusive_scan, c.init);
    case Algorithm::inclusive_scan_no_init: return scan(cccl_device_inclusive_scan_no_init);
    case Algorithm::exclusive_scan_future_value:
      return scan(cccl_device_exclusive_scan_future_value, c.future_init);
    case Algorithm::inclusive_scan_future_value:
      return scan(cccl_device_inclusive_scan_future_value, c.future_init);
    default:
      return cccl_device_merge_sort(result.sort, storage, bytes, c.in, c.in_items, c.out,
                                    c.out_items, c.n, c.op, c.stream);
  }
}

cccl_status_t try_load(BuildResult* result, Algorithm algorithm) {
  return by_family(algorithm, FAMILIES(load), result);
}

cccl_status_t try_cleanup(BuildResult* result, Algorithm algorithm) {
  return by_family(algorithm, FAMILIES(cleanup), result);
}

cccl_status_t try_link(BuildResult* result, Algorithm algorithm, const void** blobs,
                       const size_t* sizes, size_t count) {
  return by_family(algorithm, FAMILIES(link_ltoir), result, blobs, sizes, count);
}

cccl_status_t try_serialize(const BuildResult* result, Algorithm algorithm, void** buffer,
                            size_t* size) {
  return by_family(algorithm, FAMILIES(serialize), result, buffer, size);
}

cccl_status_t try_deserialize(BuildResult* result, Algorithm algorithm, const void* buffer,
                              size_t size) {
  return by_family(algorithm, FAMILIES(deserialize), result, buffer, size);
}

bool is_zeroed(const BuildResult& result, Algorithm algorithm) {
  const auto check = [](const auto* build) {
    const bool zeroed = build->cc == 0 && build->payload == nullptr && build->payload_size == 0 &&
                        build->handle.opaque[0] == 0 && build->handle.opaque[1] == 0;
    return zeroed ? CCCL_SUCCESS : CCCL_ERROR_INVALID_BUILD;
  };
  return by_family(algorithm, check, check, check, &result) == CCCL_SUCCESS;
}

size_t Build::storage_bytes(const Call& call) const {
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
