#include "lifecycle/lifecycle.hpp"

#include "cuda/context.hpp"
#include "lifecycle/deferred.hpp"
#include "model/rules.hpp"

namespace cccl_c::lifecycle {
namespace {

void check_linked(const Program& program) {
  if (program.image().is_linked()) return;
  throw refusal(CCCL_ERROR_INVALID_BUILD, "build", "is not linked yet: a function still lacks code")
      .hint("call cccl_device_{0}_link_ltoir, then cccl_device_{0}_load",
            program.spec().description->family);
}

const char* article(std::string_view name) { return name.starts_with('e') ? "an" : "a"; }

Published publish(Build build) {
  auto program = build.program;
  return {registry::add(std::move(build)), std::move(program)};
}

Published republish(cccl_build_handle_t handle, Build build) {
  auto program = build.program;
  registry::replace(handle, program->spec().description->family, std::move(build));
  return {handle, std::move(program)};
}

}  // namespace

Published compile(const Algorithm& algorithm, const BuildArguments& arguments, bool and_load) {
  Recipe recipe = read_recipe(algorithm.description, arguments, !and_load);
  Build build{.origin = origin_of(arguments, recipe.spec), .is_loaded = and_load};
  build.program = Program::obtain(algorithm, std::move(recipe));
  if (and_load) build.program->load();
  return publish(std::move(build));
}

Published link(cccl_build_handle_t handle, std::string_view family, std::span<const Piece> blobs) {
  Build build = *registry::find(handle, family);
  if (build.program->image().is_linked()) {
    throw invalid("build", "is already linked, so the blobs would have no effect")
        .hint("{}", build.program->spec().description->links_late
                        ? "to link an operator later, compile for a GPU with its name, no code, "
                          "and CCCL_OP_LTOIR"
                        : "this algorithm takes all its code at _compile; go on with _load");
  }
  build.unlinked = std::exchange(build.program, build.program->linked_with(blobs));
  return republish(handle, std::move(build));
}

Published load(cccl_build_handle_t handle, std::string_view family) {
  Build build = *registry::find(handle, family);
  check_linked(*build.program);
  build.program->load();
  build.is_loaded = true;
  return republish(handle, std::move(build));
}

std::string serialize(cccl_build_handle_t handle, std::string_view family) {
  const auto build = registry::find(handle, family);
  if (const Function* host = build->program->spec().first_host_function()) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, "build",
                  "calls the host function \"{}\", whose address holds only in this process",
                  host->name)
        .hint("build it again where it is needed, or pass source with cccl_make_source_op");
  }
  return blob::write(build->program->image(), build->origin.op_states);
}

Published deserialize(std::string_view bytes, std::string_view family,
                      const blob::Catalog& catalog) {
  blob::Contents contents = blob::read(bytes, catalog);
  if (const char* stored = contents.algorithm->description.family; stored != family) {
    throw refusal(CCCL_ERROR_INVALID_DATA, "buffer", "holds a {} build, not a {} build", stored,
                  family)
        .hint("open it with cccl_device_{}_deserialize", stored);
  }
  if (contents.image.spec().first_host_function() != nullptr) {
    throw refusal(CCCL_ERROR_INVALID_DATA, "buffer", "holds a build that calls host functions")
        .hint("pass what _serialize wrote, not a file of the cache");
  }
  return publish(
      {.program = std::make_shared<Program>(*contents.algorithm, std::move(contents.image)),
       .origin = {.op_states = std::move(contents.op_states)}});
}

void clean_up(cccl_build_handle_t handle, std::string_view family) {
  if (registry::is_zeroed(handle)) return;
  registry::remove(handle, family);
  deferred::release_dead_graphs();
}

std::shared_ptr<const Build> loaded(cccl_build_handle_t handle, const Algorithm& algorithm) {
  const Description& wanted = algorithm.description;
  auto build = registry::find(handle, wanted.family);
  if (const Description& built = *build->program->spec().description; &built != &wanted) {
    throw refusal(CCCL_ERROR_INVALID_BUILD, "build", "is {} {} build, not {} {} build",
                  article(built.name), built.name, article(wanted.name), wanted.name)
        .hint("call cccl_device_{}, or build with cccl_device_{}_build", built.runs, wanted.name);
  }
  if (!build->is_loaded) {
    check_linked(*build->program);
    throw refusal(CCCL_ERROR_INVALID_BUILD, "build", "is compiled but not loaded")
        .hint("call cccl_device_{}_load first", wanted.family);
  }
  return build;
}

}  // namespace cccl_c::lifecycle
