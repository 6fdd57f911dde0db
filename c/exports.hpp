// The bodies of the exports that every algorithm has, for its own build result struct.
#pragma once

#include "algorithms/catalog.hpp"
#include "buffers.hpp"
#include "error/slot.hpp"
#include "lifecycle/lifecycle.hpp"
#include "lifecycle/run.hpp"
#include "model/rules.hpp"

namespace cccl_c {

template <class Result>
struct Exports {
  static cccl_status_t make(const char* function, const Algorithm& algorithm, Result* result,
                            const BuildArguments& arguments, bool and_load) {
    return guard(function, [&] {
      if (result == nullptr) {
        Problems problems;
        problems.check([&] { require_result(result); });
        problems.check([&] { read_recipe(algorithm.description, arguments, !and_load); });
        problems.raise_if_any();
        return;
      }
      require_result(result);
      zero(result);
      *result = show(lifecycle::compile(algorithm, arguments, and_load));
    });
  }

  static cccl_status_t link(const char* function, const char* family, Result* result,
                            const void** blobs, const size_t* sizes, size_t count) {
    return guard(function, [&] {
      const cccl_build_handle_t handle = handle_of(result);
      registry::find(handle, family);
      *result = show(lifecycle::link(handle, family, read_blobs(blobs, sizes, count)));
    });
  }

  static cccl_status_t load(const char* function, const char* family, Result* result) {
    return guard(function, [&] {
      const Result loaded = show(lifecycle::load(handle_of(result), family));
      // Threads may load through one struct, which only a link through another copy outdates.
      if (fields(loaded).payload != fields(*result).payload) *result = loaded;
    });
  }

  static cccl_status_t serialize(const char* function, const char* family, const Result* result,
                                 void** buffer, size_t* size) {
    return guard(function, [&] {
      const cccl_build_handle_t handle = handle_of(result);
      require_address(static_cast<const void*>(buffer), "buffer",
                      "the address of a pointer to fill");
      require_address(size, "size", "the address of a size_t to fill");
      const std::string bytes = lifecycle::serialize(handle, family);
      *buffer = hand_out(bytes);
      *size = bytes.size();
    });
  }

  static cccl_status_t deserialize(const char* function, const char* family, Result* result,
                                   const void* buffer, size_t size) {
    return guard(function, [&] {
      require_result(result);
      *result = show(lifecycle::deserialize(read_buffer(buffer, size), family, catalog));
    });
  }

  static cccl_status_t clean_up(const char* function, const char* family, Result* result) {
    return guard(function, [&] {
      lifecycle::clean_up(handle_of(result), family);
      zero(result);
    });
  }

 private:
  static void require_result(const Result* result) {
    require_address(result, "build", "the address of a build result");
  }

  static cccl_build_handle_t handle_of(const Result* result) {
    require_result(result);
    return fields(*result).handle;
  }

  // A search's result keeps them in a member.
  static auto& fields(auto& result) {
    if constexpr (requires { result.transform; }) {
      return result.transform;
    } else {
      return result;
    }
  }

  // Padding too, for callers who compare bytes.
  static void zero(Result* result) { std::memset(result, 0, sizeof *result); }

  static Result show(const Published& published) {
    const Image& image = published.program->image();
    const std::string& payload = image.compiled.payload;
    Result result{};
    auto& shown = fields(result);
    shown.cc = image.recipe.cc;
    shown.payload = payload.empty() ? nullptr : const_cast<char*>(payload.data());
    shown.payload_size = payload.size();
    shown.payload_kind = image.compiled.kind;
    shown.handle = published.handle;
    if constexpr (requires { result.determinism; }) result.determinism = image.spec().determinism;
    if constexpr (requires { result.op_state_size; }) {
      result.op_state_size = image.spec().operators[0].state.size;
      result.op_state_alignment = image.spec().operators[0].state.alignment;
    }
    return result;
  }
};

// `complete` checks the arguments that have no place in `arguments`, and adds what follows from
// them.
inline cccl_status_t run_export(const Algorithm& algorithm, cccl_build_handle_t handle,
                                RunArguments arguments,
                                Callback<const Spec&, RunArguments&> complete = {}) {
  return guard(arguments.function, [&] {
    const auto build = lifecycle::loaded(handle, algorithm);
    complete(build->program->spec(), arguments);
    run(*build, arguments);
  });
}

// Completes a run over equal segments.
inline auto equal_segments(uint64_t outer, uint64_t length, uint64_t inner) {
  return [=](const Spec&, RunArguments& arguments) {
    arguments.shape = Shape::of_equal_segments(outer, length, inner);
    arguments.n = arguments.shape.count * length;
  };
}

}  // namespace cccl_c

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CCCL_C_UNWRAP(...) __VA_ARGS__
#define CCCL_C_TARGET_PARAMETERS                                             \
  int cc_major, int cc_minor, const char *cub_path, const char *thrust_path, \
      const char *libcudacxx_path, const char *ctk_path
#define CCCL_C_MAKE(algorithm, fields, config, and_load)                                    \
  cccl_c::Exports<std::remove_pointer_t<decltype(build)>>::make(                            \
      __func__, algorithm, build,                                                           \
      {CCCL_C_UNWRAP fields, .target = {cc_major,                                           \
                                        cc_minor,                                           \
                                        {cub_path, thrust_path, libcudacxx_path, ctk_path}, \
                                        config}},                                           \
      and_load)

// Defines cccl_device_NAME_build, _build_ex and _compile. `parameters` are those before the target,
// the first named `build`, and `fields` are those of BuildArguments; both stand in parentheses.
#define CCCL_C_DEFINE_BUILDS(NAME, algorithm, parameters, fields)                                 \
  cccl_status_t cccl_device_##NAME##_build(CCCL_C_UNWRAP parameters, CCCL_C_TARGET_PARAMETERS) {  \
    return CCCL_C_MAKE(algorithm, fields, nullptr, true);                                         \
  }                                                                                               \
  cccl_status_t cccl_device_##NAME##_build_ex(CCCL_C_UNWRAP parameters, CCCL_C_TARGET_PARAMETERS, \
                                              cccl_build_config* config) {                        \
    return CCCL_C_MAKE(algorithm, fields, config, true);                                          \
  }                                                                                               \
  cccl_status_t cccl_device_##NAME##_compile(CCCL_C_UNWRAP parameters, CCCL_C_TARGET_PARAMETERS,  \
                                             cccl_build_config* config) {                         \
    return CCCL_C_MAKE(algorithm, fields, config, false);                                         \
  }

// Defines cccl_device_FAMILY_link_ltoir, and the four below.
#define CCCL_C_DEFINE_LIFE_CYCLE(FAMILY, Result)                                         \
  cccl_status_t cccl_device_##FAMILY##_link_ltoir(Result* build, const void** blobs,     \
                                                  const size_t* sizes, size_t count) {   \
    return cccl_c::Exports<Result>::link(__func__, #FAMILY, build, blobs, sizes, count); \
  }                                                                                      \
  CCCL_C_DEFINE_LINKED_LIFE_CYCLE(FAMILY, Result)

// Defines cccl_device_FAMILY_load, _serialize, _deserialize and _cleanup.
#define CCCL_C_DEFINE_LINKED_LIFE_CYCLE(FAMILY, Result)                                  \
  cccl_status_t cccl_device_##FAMILY##_load(Result* build) {                             \
    return cccl_c::Exports<Result>::load(__func__, #FAMILY, build);                      \
  }                                                                                      \
  cccl_status_t cccl_device_##FAMILY##_serialize(const Result* build, void** buffer,     \
                                                 size_t* size) {                         \
    return cccl_c::Exports<Result>::serialize(__func__, #FAMILY, build, buffer, size);   \
  }                                                                                      \
  cccl_status_t cccl_device_##FAMILY##_deserialize(Result* build, const void* buffer,    \
                                                   size_t size) {                        \
    return cccl_c::Exports<Result>::deserialize(__func__, #FAMILY, build, buffer, size); \
  }                                                                                      \
  cccl_status_t cccl_device_##FAMILY##_cleanup(Result* build) {                          \
    return cccl_c::Exports<Result>::clean_up(__func__, #FAMILY, build);                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
