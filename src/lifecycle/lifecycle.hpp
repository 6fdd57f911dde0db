// The life of a build, the same for every algorithm: compile, link, load, store, clean up.
#pragma once

#include "lifecycle/registry.hpp"
#include "model/recipe_reader.hpp"

namespace cccl_c {

// What a C build result shows.
struct Published {
  cccl_build_handle_t handle{};
  std::shared_ptr<Program> program;
};

namespace lifecycle {

Published compile(const GpuAlgorithm& algorithm, const BuildArguments& arguments, bool and_load);
Published link(cccl_build_handle_t handle, Algorithm algorithm, std::span<const Piece> blobs);
Published load(cccl_build_handle_t handle, Algorithm algorithm);
std::string serialize(cccl_build_handle_t handle, Algorithm algorithm);
Published deserialize(const GpuAlgorithm& algorithm, std::string_view bytes);
void clean_up(cccl_build_handle_t handle, Algorithm algorithm);

// The build, if it can run.
std::shared_ptr<const Build> loaded(cccl_build_handle_t handle, Algorithm algorithm);

}  // namespace lifecycle
}  // namespace cccl_c
