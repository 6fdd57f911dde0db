#include "lifecycle/run.hpp"

#include <strings.h>

#include <algorithm>
#include <bitset>

#include "cuda/memory.hpp"
#include "cuda/stream.hpp"
#include "error/thread.hpp"
#include "jit/toolchain/files.hpp"
#include "lifecycle/debug/run.hpp"
#include "lifecycle/deferred.hpp"
#include "lifecycle/history.hpp"
#include "model/rules.hpp"

namespace cccl_c {
namespace {

// With several GPUs, a run on a default stream may follow its data out of the thread's context.
// These are the devices where this thread has left such work.
std::bitset<256>& visited_devices(cccl_stream_t default_stream) {
  return this_thread().visited_devices.at(default_stream == CU_STREAM_PER_THREAD ? 1 : 0);
}

void check_storage(const Spec& spec, const Call& call, size_t given, size_t needed) {
  if (given >= needed) return;
  const Description& description = *spec.description;
  std::string job =
      fmt::format("{} {} {}", call.n, spec.iterators.front().value, description.items);
  if (has_offsets(spec)) {
    job = fmt::format("{}{} segments", call.shape.is_open ? "" : job + " in ", call.shape.count);
  }
  throw refusal(CCCL_ERROR_INSUFFICIENT_STORAGE, "temp_storage_bytes", "is {}, but {} need {}",
                given, job, needed)
      .hint("call once with d_temp_storage = NULL to get the size");
}

// The device that the first pointer's memory is on.
const cuda::Device& device_of(const Regions& regions, const Program& program) {
  const std::vector<cuda::Device>& devices = cuda::driver().devices;
  if (devices.size() == 1) return devices.front();
  const cuda::Memory memory = cuda::locate(regions.all().front().data);
  return memory.kind == cuda::Memory::device ? devices.at(memory.ordinal) : program.home_device();
}

template <class Check>
void check_regions(const Regions& regions, Call& call, Check check) {
  Problems problems;
  for (const Region& region : regions.all()) {
    problems.check([&] { regions.check_memory(region, call, check); });
  }
  problems.raise_if_any();
  regions.check_overlaps();
}

}  // namespace

void run(const Build& build, const RunArguments& arguments) {
  const Program& program = *build.program;
  const Spec& spec = program.spec();
  const bool takes_storage = spec.description->takes_storage;
  Problems problems;
  if (takes_storage) {
    problems.check([&] {
      require_address(arguments.storage_bytes, "temp_storage_bytes",
                      "the address of a size_t that holds the size");
    });
  }
  problems.check([&] { check_against_build(arguments, spec, build.origin); });
  problems.raise_if_any();
  const size_t needed =
      takes_storage ? program.storage_bytes({.n = arguments.n, .shape = arguments.shape}) : 0;
  if (takes_storage && arguments.storage == nullptr) {
    *arguments.storage_bytes = needed;
    return;
  }
  const size_t given = takes_storage ? *arguments.storage_bytes : 0;

  Regions regions;
  Call call = read_call(arguments, spec, build.origin, regions);
  // A count that is too large shows better as an overrun of the data than as a lack of storage.
  const auto check_memory = [&](auto check) {
    if (given < needed) check_regions(regions, call, check);
    check_storage(spec, call, given, needed);
    regions.add(
        {.argument = "d_temp_storage", .data = call.storage, .count = given, .written = true});
    check_regions(regions, call, check);
  };
  if (program.on_host()) {
    // The run itself finds where an open region's pages end.
    check_memory([](const Region& region, uint64_t wanted) {
      cuda::check_on_host(region);
      return wanted;
    });
    run_on_host(build.program, call, build.tag);
    return;
  }
  with_context(
      [&] {
        const cuda::ContextScope scope(call.stream, regions.all().empty()
                                                        ? program.home_device()
                                                        : device_of(regions, program));
        const bool capturing = scope.is_capturing();
        check_memory([&](const Region& region, uint64_t wanted) {
          return cuda::check_on_device(region, scope.device(), capturing, wanted);
        });
        program.check_runs_on(scope.device());
        run_on_device(build.program, call, scope, build.tag);
      },
      [&](Error& error) { history::name_suspects(error, call.stream); });
}

void run_on_host(const std::shared_ptr<Program>& program, Call call, const BuildTag& tag) {
  call.mode = check_mode();
  cuda::wait_before_host_work(call.stream);
  if (call.mode == CCCL_CHECK_DEBUG) return debug::run(program, call, nullptr, tag);
  try {
    program->host_code().run(program->algorithm().cpu, call);
  } catch (const Error& error) {
    // As on the GPU, so that error handling can be tested without one.
    const bool is_in_data = error.status() == CCCL_ERROR_OPERATOR_FAILED ||
                            error.status() == CCCL_ERROR_INVALID_ARGUMENT;
    if (call.mode != CCCL_CHECK_DEFERRED || !is_in_data) throw;
    deferred::postpone(call.stream, tag, call.function, error);
  }
}

void run_on_device(const std::shared_ptr<Program>& program, Call call,
                   const cuda::ContextScope& scope, const BuildTag& tag) {
  call.mode = check_mode();
  if (!scope.is_callers() && cuda::is_default_stream(call.stream) &&
      cuda::driver().devices.size() > 1) {
    visited_devices(call.stream).set(scope.device().handle);
  }

  if (call.mode == CCCL_CHECK_DEBUG) return debug::run(program, call, &scope, tag);
  enqueue(program, call, scope, tag);
}

void synchronize(cccl_stream_t stream, const Build* build) {
  deferred::BuildTag* const tag = build != nullptr ? build->tag.get() : nullptr;
  const bool is_default = cuda::is_default_stream(stream);
  const cuda::Driver* driver = is_default ? cuda::active_driver() : &cuda::driver();
  if (driver == nullptr) {
    cuda::wait_with_outdated_driver(stream);
    deferred::report({stream, deferred::host_stream_id(stream)}, nullptr, tag);
    return;
  }
  with_context(
      [&] {
        const cuda::ContextScope scope(stream, driver->devices.front());
        scope.refuse_capture("so nothing can wait for it");
        deferred::Query query{stream, deferred::wait(scope)};
        for (const cuda::Device& device : driver->devices) {
          if (!is_default || !visited_devices(stream).test(device.handle)) continue;
          query.on_other_devices.push_back(deferred::wait({stream, device, true}));
        }
        history::note_synchronize(stream);
        deferred::report(std::move(query), &scope, tag);
        // A build's query leaves the failures of others on those devices.
        if (is_default && build == nullptr) visited_devices(stream).reset();
      },
      [&](Error& error) { history::name_suspects(error, stream); });
}

cccl_check_mode_t check_mode() noexcept {
  std::optional<cccl_check_mode_t>& mode = this_thread().check_mode;
  if (!mode) {
    const auto is = [](const char* name) { return jit::variable_is("CCCL_C_CHECK", {name}); };
    mode = is("debug")      ? CCCL_CHECK_DEBUG
           : is("strict")   ? CCCL_CHECK_STRICT
           : is("deferred") ? CCCL_CHECK_DEFERRED
                            : CCCL_CHECK_DEFAULT;
  }
  return *mode;
}

void set_check_mode(cccl_check_mode_t mode) noexcept { this_thread().check_mode = mode; }

}  // namespace cccl_c
