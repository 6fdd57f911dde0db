#include "algorithms/one_call.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>

#include "algorithms/algorithms.hpp"
#include "cuda/memory.hpp"
#include "device/values.cuh"
#include "error/process.hpp"
#include "lifecycle/history.hpp"
#include "lifecycle/run.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::one_call {
namespace {

void check_primitive(cccl_type_enum type, std::string_view argument) {
  check_enum(type, CCCL_BFLOAT16, argument, "cccl_type_enum");
  if (type == CCCL_STORAGE) {
    throw invalid(argument, "is CCCL_STORAGE, but this function takes primitive types only")
        .hint("for structs, use the cccl_device_ functions with an operator of your own");
  }
}

void check_builtin(cccl_op_kind_t op, Algorithm algorithm, std::string_view argument) {
  check_op_kind(op, algorithm, argument);
  if (op <= CCCL_STATEFUL) {
    throw invalid(argument, "is {}, but this function takes built-in operators only", name_of(op))
        .hint("for an operator of your own, use cccl_device_{}_build", name_of(algorithm));
  }
}

// The bits of the value that `op` leaves any other unchanged with, in the low bytes.
uint64_t identity(cccl_op_kind_t op, const Type& type) {
  if (op == CCCL_EQUAL_TO) return 1;
  if (op == CCCL_BIT_AND) return type.kind == CCCL_BOOLEAN ? 1 : ~uint64_t{0};
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double value = op == CCCL_MINIMUM                                ? kInfinity
                       : op == CCCL_MAXIMUM                              ? -kInfinity
                       : op == CCCL_MULTIPLIES || op == CCCL_LOGICAL_AND ? 1
                                                                         : 0;
  uint64_t bits = 0;
  // Conversion saturates, which turns an infinity into an integer's limit.
  const auto as = [&]<class T>(T) {
    const T converted = cccl_rt::convert<T>(value);
    std::memcpy(&bits, &converted, sizeof converted);
    return bits;
  };
  switch (type.kind) {
    case CCCL_INT8: return as(cccl_rt::i8{});
    case CCCL_INT16: return as(cccl_rt::i16{});
    case CCCL_INT32: return as(cccl_rt::i32{});
    case CCCL_INT64: return as(cccl_rt::i64{});
    case CCCL_FLOAT16: return as(cccl_rt::f16{});
    case CCCL_BFLOAT16: return as(cccl_rt::bf16{});
    case CCCL_FLOAT32: return as(float{});
    case CCCL_FLOAT64: return as(double{});
    case CCCL_BOOLEAN: return value > 0 ? 1 : 0;
    default: return as(cccl_rt::u64{});
  }
}

// Loaded programs for the life of the process. There are only so many built-in combinations.
std::shared_ptr<Program> program_for(const GpuAlgorithm& algorithm, const Spec& spec, int cc) {
  using Key = std::array<int64_t, 8>;
  static constinit ProcessMutex mutex;
  static Immortal<std::map<Key, std::shared_ptr<Program>>> programs;
  const Type item = spec.items ? spec.items->in.value : Type{.size = 0};
  const Key key{cc,
                static_cast<int64_t>(algorithm.id),
                spec.operand.kind,
                spec.op.kind,
                spec.inclusive,
                spec.init_kind,
                static_cast<int64_t>(item.size),
                static_cast<int64_t>(item.alignment)};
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

void execute_on_host(const GpuAlgorithm& algorithm, const Spec& spec, Call call,
                     const Regions& regions) {
  for (const Region& region : regions.all()) cuda::check_on_host(region);
  check_overlaps(regions);
  // A copy on the default stream may still be filling pinned memory.
  const auto is_pinned = [](const Region& region) {
    return cuda::locate(region.data).kind == cuda::Memory::pinned;
  };
  if (call.stream == nullptr && cuda::active_driver() != nullptr &&
      std::ranges::any_of(regions.all(), is_pinned)) {
    call.stream = CU_STREAM_LEGACY;
  }
  const auto program = program_for(algorithm, spec, CCCL_CC_HOST);
  const auto storage = std::make_unique_for_overwrite<char[]>(program->storage_bytes(call.n));
  call.storage = storage.get();
  run_on_host(*program, call);
}

void execute_on_device(const GpuAlgorithm& algorithm, const Spec& spec, Call call,
                       const Regions& regions, const cuda::Device& home, bool result_to_host) {
  const cuda::ContextScope scope(call.stream, home, true);
  const bool capturing = scope.is_capturing();
  for (const Region& region : regions.all()) {
    result_to_host&& region.written ? cuda::check_on_host(region)
                                    : cuda::check_on_device(region, scope.device(), capturing);
  }
  check_overlaps(regions);
  if (result_to_host && capturing) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, "out", "is host memory, and a graph cannot wait for it")
        .hint("while capturing, write the result to device memory");
  }

  const auto program = program_for(algorithm, spec, scope.device().cc);
  const cuda::Scratch scratch(sizeof(uint64_t) + program->storage_bytes(call.n), scope.device(),
                              call.stream);
  call.storage = static_cast<uint64_t*>(scratch.data()) + 1;
  void* const host_result = result_to_host ? std::exchange(call.out, scratch.data()) : nullptr;
  run_on_device(program, call, scope);
  if (!result_to_host) return;
  CCCL_C_CUDA(cuMemcpyDtoHAsync, host_result, reinterpret_cast<CUdeviceptr>(scratch.data()),
              spec.operand.size, call.stream);
  CCCL_C_CUDA(cuStreamSynchronize, call.stream);
}

void execute(const GpuAlgorithm& algorithm, const Spec& spec, const RunArguments& arguments) {
  Regions regions;
  const Call call = read_call(arguments, spec, {}, regions);
  if (regions.all().empty()) return;

  const auto place_and_run = [&] {
    const Region& first = regions.all().front();
    const cuda::Device* home = home_of(first, call.stream);
    bool result_to_host = false;
    for (const Region& region : regions.all().subspan(1)) {
      if (region.data == first.data) continue;
      const cuda::Device* other = home_of(region, call.stream);
      if ((other != nullptr) == (home != nullptr)) continue;
      if (home != nullptr && algorithm.id == Algorithm::reduce) {
        result_to_host = true;
        continue;
      }
      // A freed pointer is a better explanation than a mixture.
      const cuda::Device& device = home != nullptr ? *home : *other;
      const cuda::ContextScope scope(call.stream, device, true);
      cuda::check_on_device(home != nullptr ? first : region, scope.device(), scope.is_capturing());
      refuse_mixed(region, first, home != nullptr);
    }
    home != nullptr ? execute_on_device(algorithm, spec, call, regions, *home, result_to_host)
                    : execute_on_host(algorithm, spec, call, regions);
  };
  with_context(place_and_run, [&](Error& error) { history::name_suspects(error, call.stream); });
}

cccl_iterator_t pointer_to(const void* data) {
  return {.type = CCCL_POINTER, .state = const_cast<void*>(data)};
}

void fold(const GpuAlgorithm& algorithm, const Fold& given, bool inclusive) {
  Problems problems;
  problems.check([&] { check_item_count(given.n, "n", true); });
  const bool has_type = problems.check([&] { check_primitive(given.type, "type"); });
  problems.check([&] {
    check_builtin(given.op, algorithm.id, "op");
    if (has_type) check_op_fits(given.op, Type::primitive(given.type), algorithm.id, "op");
  });
  problems.raise_if_any();

  const Type type = Type::primitive(given.type);
  const bool has_init = given.init != nullptr || !inclusive;
  const uint64_t neutral = identity(given.op, type);
  const cccl_value_t init{.state =
                              const_cast<void*>(given.init != nullptr ? given.init : &neutral)};
  const cccl_iterator_t in = pointer_to(given.in);
  const cccl_iterator_t out = pointer_to(given.out);
  execute(algorithm,
          {.algorithm = algorithm.id,
           .data = {{type}, {type}},
           .op = {given.op},
           .operand = type,
           .inclusive = inclusive,
           .init_kind = has_init ? CCCL_VALUE_INIT : CCCL_NO_INIT},
          {.function = given.function,
           .in = &in,
           .out = &out,
           .n = given.n,
           .init = has_init ? &init : nullptr,
           .stream = given.stream,
           .names = {.in = "in", .out = "out", .init = "init"}});
}

}  // namespace

void reduce(const Fold& arguments) { fold(algorithms::reduce, arguments, false); }

void scan(const Fold& arguments, bool inclusive) { fold(algorithms::scan, arguments, inclusive); }

void merge_sort(void* keys, cccl_type_enum key_type, void* values, size_t value_size, uint64_t n,
                cccl_op_kind_t order, cccl_stream_t stream) {
  // Values move in the widest words that their size and address allow.
  const uint64_t low_bits = value_size | reinterpret_cast<uintptr_t>(values) | 16;
  const Type item{CCCL_STORAGE, value_size, low_bits & -low_bits};
  Problems problems;
  problems.check([&] { check_primitive(key_type, "key_type"); });
  problems.check([&] {
    if (values == nullptr) return;
    if (value_size == 0) {
      throw invalid("value_size", "is 0, but values is not NULL")
          .hint("pass the size of one value in bytes, or NULL to sort keys only");
    }
    check_type(item, "value_size");
  });
  problems.check([&] { check_item_count(n, "n", true); });
  problems.check([&] { check_builtin(order, Algorithm::merge_sort, "order"); });
  problems.raise_if_any();

  const Type key = Type::primitive(key_type);
  Spec spec{
      .algorithm = Algorithm::merge_sort, .data = {{key}, {key}}, .op = {order}, .operand = key};
  if (values != nullptr) spec.items = {{item}, {item}};
  const cccl_iterator_t key_pointer = pointer_to(keys);
  const cccl_iterator_t value_pointer = pointer_to(values);
  execute(algorithms::merge_sort, spec,
          {.function = "cccl_merge_sort",
           .in = &key_pointer,
           .out = &key_pointer,
           .in_items = &value_pointer,
           .out_items = &value_pointer,
           .n = n,
           .stream = stream,
           .names = {"keys", "keys", "values", "values"}});
}

}  // namespace cccl_c::one_call
