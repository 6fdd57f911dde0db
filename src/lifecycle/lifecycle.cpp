#include "lifecycle/lifecycle.hpp"

#include "cuda/context.hpp"
#include "lifecycle/blob.hpp"
#include "lifecycle/deferred.hpp"
#include "model/host_memory.hpp"
#include "model/rules.hpp"

namespace cccl_c::lifecycle {
namespace {

Origin origin_of(const BuildArguments& arguments, const Spec& spec) {
  Origin origin;
  const auto note = [&](const cccl_op_t& op) {
    origin.names_and_code.emplace_back(op.name, op.code);
  };
  if (spec.op.function) note(*arguments.op);
  for (const cccl_iterator_t* iterator :
       {arguments.in, arguments.in_items, arguments.out, arguments.out_items}) {
    if (iterator == nullptr || iterator->type != CCCL_ITERATOR) continue;
    note(iterator->advance);
    note(iterator->dereference);
  }
  if (spec.op.kind == CCCL_STATEFUL && arguments.op->state != nullptr) {
    check_host_bytes(arguments.op->state, arguments.op->size, "op.state");
    origin.op_state.assign(static_cast<const char*>(arguments.op->state), arguments.op->size);
    origin.op_state.resize(spec.op.state.size);
  }
  return origin;
}

void check_linked(const Program& program) {
  if (program.image().is_linked()) return;
  throw refusal(CCCL_ERROR_INVALID_BUILD, "build", "is not linked yet: a function still lacks code")
      .hint("call cccl_device_{0}_link_ltoir, then cccl_device_{0}_load",
            name_of(program.spec().algorithm));
}

Published publish(Build build) {
  auto program = build.program;
  return {registry::add(std::move(build)), std::move(program)};
}

Published republish(cccl_build_handle_t handle, Build build) {
  auto program = build.program;
  registry::replace(handle, program->spec().algorithm, std::move(build));
  return {handle, std::move(program)};
}

}  // namespace

Published compile(const GpuAlgorithm& algorithm, const BuildArguments& arguments, bool and_load) {
  Recipe recipe = read_recipe(arguments, !and_load);
  Build build{.origin = origin_of(arguments, recipe.spec), .is_loaded = and_load};
  build.program = Program::obtain(algorithm, std::move(recipe));
  if (and_load) build.program->load();
  return publish(std::move(build));
}

Published link(cccl_build_handle_t handle, Algorithm algorithm, std::span<const Piece> blobs) {
  Build build = *registry::find(handle, algorithm);
  if (build.program->image().is_linked()) {
    throw invalid("build", "is already linked, so the blobs would have no effect")
        .hint("to link an operator later, give _compile its name, no code, and CCCL_OP_LTOIR");
  }
  build.unlinked = std::exchange(build.program, build.program->linked_with(blobs));
  return republish(handle, std::move(build));
}

Published load(cccl_build_handle_t handle, Algorithm algorithm) {
  Build build = *registry::find(handle, algorithm);
  check_linked(*build.program);
  build.program->load();
  build.is_loaded = true;
  return republish(handle, std::move(build));
}

std::string serialize(cccl_build_handle_t handle, Algorithm algorithm) {
  const auto build = registry::find(handle, algorithm);
  return blob::write(build->program->image(), build->origin.op_state);
}

Published deserialize(const GpuAlgorithm& algorithm, std::string_view bytes) {
  blob::Contents contents = blob::read(bytes);
  if (const Algorithm stored = contents.image.spec().algorithm; stored != algorithm.id) {
    throw refusal(CCCL_ERROR_INVALID_DATA, "buffer", "holds a {} build, not a {} build",
                  name_of(stored), name_of(algorithm.id))
        .hint("open it with cccl_device_{}_deserialize", name_of(stored));
  }
  return publish({.program = std::make_shared<Program>(algorithm, std::move(contents.image)),
                  .origin = {.op_state = std::move(contents.op_state)}});
}

void clean_up(cccl_build_handle_t handle, Algorithm algorithm) {
  if (registry::is_zeroed(handle)) return;
  registry::remove(handle, algorithm);
  deferred::release_dead_graphs();
}

std::shared_ptr<const Build> loaded(cccl_build_handle_t handle, Algorithm algorithm) {
  auto build = registry::find(handle, algorithm);
  if (!build->is_loaded) {
    check_linked(*build->program);
    throw refusal(CCCL_ERROR_INVALID_BUILD, "build", "is compiled but not loaded")
        .hint("call cccl_device_{}_load first", name_of(algorithm));
  }
  return build;
}

}  // namespace cccl_c::lifecycle
