// The bodies of the exports that every algorithm has, for its own build result struct.
#pragma once

#include "buffers.hpp"
#include "error/slot.hpp"
#include "lifecycle/lifecycle.hpp"
#include "lifecycle/run.hpp"
#include "model/rules.hpp"

namespace cccl_c {

template <class Result, const GpuAlgorithm& algorithm>
struct BuildExports {
  static cccl_status_t build(const char* function, Result* result,
                             const BuildArguments& arguments) {
    return make(function, result, arguments, true);
  }

  static cccl_status_t compile(const char* function, Result* result,
                               const BuildArguments& arguments) {
    return make(function, result, arguments, false);
  }

  static cccl_status_t link(const char* function, Result* result, const void** blobs,
                            const size_t* sizes, size_t count) {
    return guard(function, [&] {
      const cccl_build_handle_t handle = handle_of(result);
      registry::find(handle, algorithm.id);
      *result = show(lifecycle::link(handle, algorithm.id, read_blobs(blobs, sizes, count)));
    });
  }

  static cccl_status_t load(const char* function, Result* result) {
    return guard(function, [&] {
      const Result loaded = show(lifecycle::load(handle_of(result), algorithm.id));
      // Threads may load through one struct, which only a link through another copy outdates.
      if (loaded.payload != result->payload) *result = loaded;
    });
  }

  static cccl_status_t serialize(const char* function, const Result* result, void** buffer,
                                 size_t* size) {
    return guard(function, [&] {
      const cccl_build_handle_t handle = handle_of(result);
      require_address(static_cast<const void*>(buffer), "buffer",
                      "the address of a pointer to fill");
      require_address(size, "size", "the address of a size_t to fill");
      const std::string bytes = lifecycle::serialize(handle, algorithm.id);
      *buffer = hand_out(bytes);
      *size = bytes.size();
    });
  }

  static cccl_status_t deserialize(const char* function, Result* result, const void* buffer,
                                   size_t size) {
    return guard(function, [&] {
      require_result(result);
      *result = show(lifecycle::deserialize(algorithm, read_buffer(buffer, size)));
    });
  }

  static cccl_status_t clean_up(const char* function, Result* result) {
    return guard(function, [&] {
      lifecycle::clean_up(handle_of(result), algorithm.id);
      zero(result);
    });
  }

  static cccl_status_t run(const Result& result, void* storage, size_t* storage_bytes,
                           const RunArguments& arguments) {
    return guard(arguments.function, [&] {
      cccl_c::run(*lifecycle::loaded(result.handle, algorithm.id), storage, storage_bytes,
                  arguments);
    });
  }

 private:
  static void require_result(const Result* result) {
    require_address(result, "build", "the address of a build result");
  }

  static cccl_build_handle_t handle_of(const Result* result) {
    require_result(result);
    return result->handle;
  }

  // Padding too, for callers who compare bytes.
  static void zero(Result* result) { std::memset(result, 0, sizeof *result); }

  static cccl_status_t make(const char* function, Result* result, const BuildArguments& arguments,
                            bool and_load) {
    return guard(function, [&] {
      if (result == nullptr) {
        Problems problems;
        problems.check([&] { require_result(result); });
        problems.check([&] { read_recipe(arguments, !and_load); });
        problems.raise_if_any();
        return;
      }
      require_result(result);
      zero(result);
      *result = show(lifecycle::compile(algorithm, arguments, and_load));
    });
  }

  static Result show(const Published& published) {
    const Image& image = published.program->image();
    const std::string& payload = image.compiled.payload;
    Result result{};
    result.cc = image.recipe.cc;
    result.payload = payload.empty() ? nullptr : const_cast<char*>(payload.data());
    result.payload_size = payload.size();
    result.payload_kind = image.compiled.kind;
    if constexpr (requires { result.determinism; }) result.determinism = image.spec().determinism;
    result.handle = published.handle;
    return result;
  }
};

}  // namespace cccl_c
