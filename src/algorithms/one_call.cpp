#include "algorithms/one_call.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "cuda/memory.hpp"
#include "error/process.hpp"
#include "lifecycle/history.hpp"
#include "lifecycle/run.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"
#include "model/spec_rules.hpp"

namespace cccl_c::one_call {
namespace {

// The bits of the value that `op` leaves any other unchanged with, in the low bytes.
uint64_t identity(cccl_op_kind_t op, const Type& type) {
  if (op == CCCL_EQUAL_TO) return 1;
  if (op == CCCL_BIT_AND) return type.kind == CCCL_BOOLEAN ? 1 : ~uint64_t{0};
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double value = op == CCCL_MINIMUM                                ? kInfinity
                       : op == CCCL_MAXIMUM                              ? -kInfinity
                       : op == CCCL_MULTIPLIES || op == CCCL_LOGICAL_AND ? 1
                                                                         : 0;
  if (type.kind == CCCL_BOOLEAN) return value > 0 ? 1 : 0;
  uint64_t bits = 0;
  // Conversion saturates, which turns an infinity into an integer's limit.
  cpu::with_primitive(type, [&]<class T>(T) {
    const T converted = cccl_rt::convert<T>(value);
    std::memcpy(&bits, &converted, sizeof converted);
  });
  return bits;
}

// Loaded programs for the life of the process. There are only so many built-in combinations.
std::shared_ptr<Program> program_for(const Algorithm& algorithm, const Spec& spec, int cc) {
  using Key = std::tuple<const Algorithm*, int, uint64_t, cccl_init_kind_t, cccl_op_kind_t,
                         std::array<std::array<uint64_t, 3>, kMostIterators>>;
  static constinit ProcessMutex mutex;
  static Immortal<std::map<Key, std::shared_ptr<Program>>> programs;
  Key key{&algorithm, cc, spec.options, spec.init_kind, spec.operators.front().kind, {}};
  for (const Slot slot : slots_of(spec.iterators)) {
    const Type& type = spec.iterators[slot].value;
    std::get<5>(key).at(slot) = {static_cast<uint64_t>(type.kind), type.size, type.alignment};
  }
  {
    const std::lock_guard lock(mutex);
    if (const auto known = programs->find(key); known != programs->end()) return known->second;
  }
  const auto program = Program::obtain(algorithm, {.spec = spec, .cc = cc});
  program->load();
  const std::lock_guard lock(mutex);
  return programs->try_emplace(key, program).first->second;
}

// The device that a region is on, or null for the host.
const cuda::Device* home_of(const Region& region, cccl_stream_t stream) {
  const cuda::Driver* driver = cuda::active_driver();
  if (driver == nullptr) {
    // After a fork, this explains why device memory cannot be used.
    if (cuda::is_inherited() && !host_can_read(region.data)) cuda::driver();
    return nullptr;
  }
  const cuda::Memory memory = cuda::locate(region.data);
  if (memory.kind == cuda::Memory::device || memory.kind == cuda::Memory::managed) {
    return &driver->devices.at(memory.ordinal);
  }
  if (host_can_read(region.data)) return nullptr;
  // A graph's memory, or else no memory at all, which the device's checks will say.
  return &cuda::ContextScope(stream, driver->devices.front()).device();
}

void refuse_mixed(const Region& region, const Region& first, bool first_is_on_device) {
  if (first_is_on_device) cuda::check_on_host(region);
  throw invalid(region.argument, "is {} memory, but {} is {} memory",
                first_is_on_device ? "host" : "device", first.argument,
                first_is_on_device ? "device" : "host")
      .hint("put both on the GPU or both on the host; only cccl_reduce's result may cross over");
}

void execute_on_host(const Algorithm& algorithm, const Spec& spec, Call call,
                     const Regions& regions) {
  for (const Region& region : regions.all()) cuda::check_on_host(region);
  regions.check_overlaps();
  // A copy on the default stream may still be filling pinned memory.
  const auto is_pinned = [](const Region& region) {
    return cuda::locate(region.data).kind == cuda::Memory::pinned;
  };
  if (call.stream == nullptr && cuda::active_driver() != nullptr &&
      std::ranges::any_of(regions.all(), is_pinned)) {
    call.stream = CU_STREAM_LEGACY;
  }
  const auto program = program_for(algorithm, spec, CCCL_CC_HOST);
  const auto storage = std::make_unique_for_overwrite<char[]>(program->storage_bytes(call));
  call.storage = storage.get();
  run_on_host(*program, call);
}

void execute_on_device(const Algorithm& algorithm, const Spec& spec, Call call,
                       const Regions& regions, const cuda::Device& home,
                       const Region* host_result) {
  const cuda::ContextScope scope(call.stream, home, true);
  const bool capturing = scope.is_capturing();
  for (const Region& region : regions.all()) {
    if (&region == host_result) {
      cuda::check_on_host(region);
    } else {
      cuda::check_on_device(region, scope.device(), capturing);
    }
  }
  regions.check_overlaps();
  if (host_result != nullptr && capturing) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, host_result->argument,
                  "is host memory, and a graph cannot wait for it")
        .hint("while capturing, write the result to device memory");
  }

  const auto program = program_for(algorithm, spec, scope.device().cc);
  const cuda::Scratch scratch(sizeof(uint64_t) + program->storage_bytes(call), scope.device(),
                              call.stream);
  call.storage = static_cast<uint64_t*>(scratch.data()) + 1;
  if (host_result != nullptr) call.iterators.at(host_result->slot) = scratch.data();
  run_on_device(program, call, scope);
  if (host_result == nullptr) return;
  CCCL_C_CUDA(cuMemcpyDtoHAsync, const_cast<void*>(host_result->data),
              reinterpret_cast<CUdeviceptr>(scratch.data()), host_result->bytes(), call.stream);
  CCCL_C_CUDA(cuStreamSynchronize, call.stream);
}

}  // namespace

void check_primitive(cccl_type_enum type, std::string_view argument) {
  check_enum(type, CCCL_BFLOAT16, argument, "cccl_type_enum");
  if (type == CCCL_STORAGE) {
    throw invalid(argument, "is CCCL_STORAGE, but this function takes primitive types only")
        .hint("for structs, use the cccl_device_ functions with an operator of your own");
  }
}

void check_builtin(cccl_op_kind_t op, const Algorithm& algorithm, std::string_view argument) {
  const Description& description = algorithm.description;
  check_op_kind(op, description.operators.front().role, description.name, argument);
  if (op <= CCCL_STATEFUL) {
    throw invalid(argument, "is {}, but this function takes built-in operators only", name_of(op))
        .hint("for an operator of your own, use cccl_device_{}_build", description.name);
  }
}

void run(const Algorithm& algorithm, const Spec& spec, const Call& call,
         const std::array<const char*, kMostIterators>& names) {
  Regions regions;
  Problems problems;
  for (const Slot slot : slots_of(spec.iterators)) {
    if (spec.iterators[slot].is_absent()) continue;
    problems.check([&] { regions.add(spec, call, slot, names.at(slot)); });
  }
  if (call.init != nullptr)
    problems.check([&] { check_host_bytes(call.init, spec.init.size, "init"); });
  problems.raise_if_any();
  if (regions.all().empty()) return;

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
    home != nullptr ? execute_on_device(algorithm, spec, call, regions, *home, host_result)
                    : execute_on_host(algorithm, spec, call, regions);
  };
  with_context(place_and_run, [&](Error& error) { history::name_suspects(error, call.stream); });
}

void fold(const Algorithm& algorithm, const FoldArguments& given, bool needs_init,
          uint64_t options) {
  Problems problems;
  problems.check([&] { check_item_count(given.n, "n", true); });
  const bool has_type = problems.check([&] { check_primitive(given.type, "type"); });
  problems.check([&] {
    check_builtin(given.op, algorithm, "op");
    if (!has_type) return;
    check_op_fits(given.op, Role::fold, {{Type::primitive(given.type)}}, algorithm.description.name,
                  "op");
  });
  problems.raise_if_any();

  const Type type = Type::primitive(given.type);
  const uint64_t neutral = identity(given.op, type);
  const void* init = given.init == nullptr && needs_init ? &neutral : given.init;
  run(algorithm,
      {.description = &algorithm.description,
       .iterators = {{type}, {type}},
       .operators = {{given.op}},
       .init = type,
       .init_kind = init != nullptr ? CCCL_VALUE_INIT : CCCL_NO_INIT,
       .options = options},
      {.function = given.function,
       .iterators = {const_cast<void*>(given.in), given.out},
       .init = init,
       .n = given.n,
       .stream = given.stream},
      {"in", "out"});
}

}  // namespace cccl_c::one_call
