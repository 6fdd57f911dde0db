#include "lifecycle/debug/target.hpp"

#include <algorithm>

#include "cpu/task_group.hpp"

namespace cccl_c::debug {
namespace {

using cccl_rt::ceil_div;
using cccl_rt::InspectionArgs;

uint64_t positions_of(const InspectionArgs& args) {
  return ceil_div(args.end - args.begin, args.step);
}

template <class Body>
std::optional<RunFailure> failure_of(Call& call, Body body) {
  RunFailure failure{};
  call.failure = &failure;
  try {
    body();
    return std::nullopt;
  } catch (const Error&) {
    if (failure.report.what == 0) throw;
    return failure;
  }
}

struct HostInspection {
  Inspection inspection;
  const InspectionArgs& args;
};

void inspect_on_host(const cpu::Code& code, const Call& call) {
  constexpr uint64_t kPositionsInTask = 16384;
  const auto& job = *static_cast<const HostInspection*>(call.parameters);
  const Inspection& inspection = job.inspection;
  const void* second =
      inspection.iterator != kNoSlot ? call.iterators.at(inspection.iterator) : nullptr;
  const void* first = inspection.op != kNoSlot         ? call.operators.at(inspection.op)
                      : inspection.iterator != kNoSlot ? call.iterators.at(inspection.iterator - 1)
                                                       : nullptr;
  const cpu::Parts parts{job.args.end - job.args.begin, kPositionsInTask * job.args.step};
  cpu::TaskGroup(code, call, positions_of(job.args) * sizeof(uint64_t))
      .for_each(parts.count(), [&](uint64_t part) {
        code.steps.inspections[inspection.kind](job.args, job.args.begin + parts.begin(part),
                                                job.args.begin + parts.end(part), first, second);
      });
}

}  // namespace

void Target::read(void* to, const void* from, size_t bytes) const {
  if (scope == nullptr) return static_cast<void>(std::memcpy(to, from, bytes));
  CCCL_C_CUDA(cuMemcpyDtoHAsync, to, reinterpret_cast<CUdeviceptr>(from), bytes, scope->stream());
  CCCL_C_CUDA(cuStreamSynchronize, scope->stream());
}

void Target::copy(void* to, const void* from, size_t bytes) const {
  if (scope == nullptr) return read(to, from, bytes);
  CCCL_C_CUDA(cuMemcpyDtoDAsync, reinterpret_cast<CUdeviceptr>(to),
              reinterpret_cast<CUdeviceptr>(from), bytes, scope->stream());
}

std::optional<RunFailure> Target::run(const std::shared_ptr<Program>& program, Call call) const {
  return failure_of(call, [&] {
    scope != nullptr ? enqueue(program, call, *scope, tag)
                     : program->host_code().run(program->algorithm().cpu, call);
  });
}

std::optional<RunFailure> Target::inspect(const std::shared_ptr<Program>& program, Call call,
                                          cccl_rt::Inspection kind,
                                          const InspectionArgs& args) const {
  constexpr uint64_t kBlocksPerSm = 16;
  if (args.begin >= args.end) return std::nullopt;
  const std::vector<Inspection> all = inspections_of(program->spec());
  const size_t index = std::ranges::find(all, kind, &Inspection::kind) - all.begin();
  const HostInspection job{all.at(index), args};
  const auto launch = [&](Launcher& launcher) {
    const auto [unused, op, iterator] = job.inspection;
    launcher.launch(program->algorithm().gpu.kernels(program->image()).size() + index,
                    std::min(ceil_div<uint64_t>(positions_of(args), cccl_rt::kInspectionThreads),
                             kBlocksPerSm * launcher.device().multiprocessors),
                    cccl_rt::kInspectionThreads,
                    {&args, op != kNoSlot ? launcher.op(op) : launcher.iterator(iterator - 1),
                     launcher.iterator(iterator)});
  };
  const Callback<Launcher&> instead(launch);
  call.parameters = &job;
  return failure_of(call, [&] {
    scope != nullptr ? enqueue(program, call, *scope, tag, &instead)
                     : program->host_code().run({inspect_on_host}, call);
  });
}

Memory::Memory(const Target& target, size_t bytes, const void* contents) : target_(target) {
  if (target.scope == nullptr) {
    on_host_ = std::make_unique_for_overwrite<std::byte[]>(bytes + limits::kAlignment);
    data_ = cpu::aligned(on_host_.get());
    if (contents != nullptr) std::memcpy(data_, contents, bytes);
    return;
  }
  const CUstream stream = target.scope->stream();
  data_ = on_device_.emplace(std::max<size_t>(bytes, 1), *target.scope).data();
  if (contents == nullptr) return;
  CCCL_C_CUDA(cuMemcpyHtoDAsync, reinterpret_cast<CUdeviceptr>(data_), contents, bytes, stream);
}

std::optional<Inspection> find_inspection(const Spec& spec, cccl_rt::Inspection kind) {
  const std::vector<Inspection> all = inspections_of(spec);
  const auto found = std::ranges::find(all, kind, &Inspection::kind);
  return found != all.end() ? std::optional(*found) : std::nullopt;
}

void* keep(Call& call, const void* bytes, size_t size, size_t room) {
  const auto& copy = call.padded_states.emplace_back(
      std::make_shared<char[]>(std::max(size, room) + limits::kAlignment));
  return std::memcpy(cpu::aligned(copy.get()), bytes, size);
}

}  // namespace cccl_c::debug
