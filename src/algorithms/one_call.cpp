#include "algorithms/one_call.hpp"

#include <algorithm>
#include <map>

#include "cuda/memory.hpp"
#include "cuda/scratch.hpp"
#include "error/process.hpp"
#include "lifecycle/history.hpp"
#include "lifecycle/run.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::one_call {
namespace {

// A program whose failures name a one-call function's arguments, also when they come later.
struct NamedProgram {
  NamedProgram(const Program& original, const Names& names)
      : description(*original.spec().description),
        program(original.algorithm(), renamed(original)) {
    for (const Slot slot : slots_of(description.iterators)) {
      iterators.at(slot) = description.iterators[slot];
      if (names.at(slot) != nullptr) iterators.at(slot).name = names.at(slot);
    }
    description.iterators = std::span(iterators).first(description.iterators.size());
  }

  Image renamed(const Program& original) const {
    Image image = original.image();
    image.recipe.spec.description = &description;
    return image;
  }

  std::array<IteratorParameter, kMostIterators> iterators{};
  Description description;
  Program program;
};

// What to run. Each algorithm has one set of names.
struct Request {
  const Algorithm& algorithm;
  const Spec& spec;
  const Names& names;
};

// Loaded programs for the life of the process. There are only so many built-in combinations.
std::shared_ptr<Program> program_for(const Request& request, int cc) {
  using Types = std::array<std::array<uint64_t, 3>, kMostIterators>;
  using Key = std::tuple<const Algorithm*, int, uint64_t, cccl_init_kind_t, cccl_type_enum,
                         std::array<cccl_op_kind_t, kMostOperators>, Types>;
  static constinit ProcessMutex mutex;
  static Immortal<std::map<Key, std::shared_ptr<Program>>> programs;
  const Spec& spec = request.spec;
  Key key{&request.algorithm, cc, spec.options, spec.init_kind, spec.init.kind, {}, {}};
  for (const Slot slot : slots_of(spec.operators)) {
    std::get<5>(key).at(slot) = spec.operators[slot].kind;
  }
  for (const Slot slot : slots_of(spec.iterators)) {
    const Type& type = spec.iterators[slot].value;
    std::get<Types>(key).at(slot) = {static_cast<uint64_t>(type.kind), type.size, type.alignment};
  }
  {
    const std::lock_guard lock(mutex);
    if (const auto known = programs->find(key); known != programs->end()) return known->second;
  }
  const auto named = std::make_shared<NamedProgram>(
      *Program::obtain(request.algorithm, {.spec = spec, .cc = cc}), request.names);
  named->program.load();
  const std::lock_guard lock(mutex);
  return programs->try_emplace(key, named, &named->program).first->second;
}

template <class Check>
void check_regions(const Regions& regions, Call& call, Check check) {
  for (const Region& region : regions.all()) regions.check_memory(region, call, check);
  regions.check_overlaps();
}

// The device that a region is on, or null for the host.
const cuda::Device* home_of(const Region& region, cccl_stream_t stream) {
  const cuda::Memory memory = cuda::locate_if_cuda_is_active(region.data);
  // After a fork, or with an outdated driver, cuda::driver explains why the GPU cannot be used.
  if (memory.kind == cuda::Memory::device || memory.kind == cuda::Memory::managed) {
    return &cuda::driver().devices.at(memory.ordinal);
  }
  if (cuda::driver_in_use() == nullptr && !cuda::is_inherited()) return nullptr;
  if (host_can_read(region.data)) return nullptr;
  // A graph's memory, or else no memory at all, which the device's checks will say.
  return &cuda::ContextScope(stream, cuda::driver().devices.front()).device();
}

void refuse_mixed(const Region& region, const Region& first, bool first_is_on_device) {
  if (first_is_on_device) cuda::check_on_host(region);
  throw invalid(region.argument, "is {} memory, but {} is {} memory",
                first_is_on_device ? "host" : "device", first.argument,
                first_is_on_device ? "device" : "host")
      .hint(
          "put both on the GPU or both on the host; only cccl_reduce's result and cccl_unique's "
          "count may cross over");
}

void execute_on_host(const Request& request, Call call, const Regions& regions) {
  check_regions(regions, call, [](const Region& region, uint64_t wanted) {
    cuda::check_on_host(region);
    return wanted;
  });
  // A copy on the default stream may still be filling pinned memory.
  const auto is_pinned = [](const Region& region) {
    return cuda::locate_if_cuda_is_active(region.data).kind == cuda::Memory::pinned;
  };
  if (call.stream == nullptr &&
      (cuda::active_driver() != nullptr || cuda::outdated_driver() != nullptr) &&
      std::ranges::any_of(regions.all(), is_pinned)) {
    call.stream = CU_STREAM_LEGACY;
  }
  const auto program = program_for(request, CCCL_CC_HOST);
  const auto storage = std::make_unique_for_overwrite<char[]>(program->storage_bytes(call));
  call.storage = storage.get();
  run_on_host(program, call);
}

void execute_on_device(const Request& request, Call call, const Regions& regions,
                       const cuda::Device& home, const Region* host_result) {
  const cuda::ContextScope scope(call.stream, home, true);
  const bool capturing = scope.is_capturing();
  check_regions(regions, call, [&](const Region& region, uint64_t wanted) {
    if (&region != host_result) {
      return cuda::check_on_device(region, scope.device(), capturing, wanted);
    }
    cuda::check_on_host(region);
    return wanted;
  });
  if (host_result != nullptr && capturing) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, host_result->argument,
                  "is host memory, and a graph cannot wait for it")
        .hint("while capturing, write the result to device memory");
  }

  const auto program = program_for(request, scope.device().cc);
  const cuda::Scratch scratch(sizeof(uint64_t) + program->storage_bytes(call), scope);
  call.storage = static_cast<uint64_t*>(scratch.data()) + 1;
  if (host_result != nullptr) call.iterators.at(host_result->slot) = scratch.data();
  const auto fetch_result = [&] {
    if (host_result == nullptr) return;
    CCCL_C_CUDA(cuMemcpyDtoHAsync, const_cast<void*>(host_result->data),
                reinterpret_cast<CUdeviceptr>(scratch.data()), host_result->bytes(), call.stream);
    CCCL_C_CUDA(cuStreamSynchronize, call.stream);
  };
  with_context([&] { run_on_device(program, call, scope); },
               // A count is written even if the output was too short for it.
               [&](Error& error) {
                 if (error.status() != CCCL_ERROR_INVALID_ARGUMENT) return;
                 if (can_fail_on_data(request.spec, call)) fetch_result();
               });
  fetch_result();
}

}  // namespace

void run(const Algorithm& algorithm, const Spec& spec, Call call, const Names& names) {
  Regions regions;
  Problems problems;
  const Slot starts = spec.description->offsets;
  for (const Slot slot : slots_of(spec.iterators)) {
    const bool is_null = call.iterators.at(slot) == nullptr;
    call.limits.at(slot) = is_null ? 0 : call.n;
    if (spec.iterators[slot].is_absent() || slot == starts + 1) continue;
    problems.check([&] {
      if (slot != starts) return regions.add(spec, call, slot, names.at(slot));
      const Type& type = spec.iterators[slot].value;
      const uint64_t count = call.shape.count;
      regions.add({.argument = names.at(slot),
                   .data = call.iterators.at(slot),
                   .count = count != 0 ? count + 1 : 0,
                   .type = &type,
                   .slot = slot});
      if (!is_null)
        call.iterators.at(slot + 1) = cpu::element(call.iterators.at(slot), 1, type.size);
    });
  }
  if (call.init != nullptr)
    problems.check([&] { check_host_bytes(call.init, spec.init.size, "init"); });
  problems.raise_if_any();
  if (regions.all().empty()) return;

  const Request request{algorithm, spec, names};
  const auto place_and_run = [&] {
    const Region& first = regions.all().front();
    const cuda::Device* home = home_of(first, call.stream);
    const Region* host_result = nullptr;
    for (const Region& region : regions.all().subspan(1)) {
      if (region.data == first.data) continue;
      const cuda::Device* other = home_of(region, call.stream);
      if ((other != nullptr) == (home != nullptr)) continue;
      if (home != nullptr && spec.description->iterators[region.slot].extent == Extent::fixed) {
        host_result = &region;
        continue;
      }
      // A freed pointer is a better explanation than a mixture.
      const cuda::Device& device = home != nullptr ? *home : *other;
      const cuda::ContextScope scope(call.stream, device, true);
      cuda::check_on_device(home != nullptr ? first : region, scope.device(), scope.is_capturing());
      refuse_mixed(region, first, home != nullptr);
    }
    home != nullptr ? execute_on_device(request, call, regions, *home, host_result)
                    : execute_on_host(request, call, regions);
  };
  with_context(place_and_run, [&](Error& error) { history::name_suspects(error, call.stream); });
}

}  // namespace cccl_c::one_call
