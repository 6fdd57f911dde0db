// The life of a build, the same for every algorithm: compile, link, load, store, clean up.
#pragma once

#include "lifecycle/blob.hpp"
#include "lifecycle/registry.hpp"
#include "model/recipe_reader.hpp"

namespace cccl_c {

// What a C build result shows.
struct Published {
  cccl_build_handle_t handle{};
  std::shared_ptr<Program> program;
};

namespace lifecycle {

// `family` is that of the result which holds the handle.
Published compile(const Algorithm& algorithm, const BuildArguments& arguments, bool and_load);
Published link(cccl_build_handle_t handle, std::string_view family, std::span<const Piece> blobs);
Published load(cccl_build_handle_t handle, std::string_view family);
std::string serialize(cccl_build_handle_t handle, std::string_view family);
Published deserialize(std::string_view bytes, std::string_view family,
                      const blob::Catalog& catalog);
void clean_up(cccl_build_handle_t handle, std::string_view family);

// The build, if it can run as this algorithm.
std::shared_ptr<const Build> loaded(cccl_build_handle_t handle, const Algorithm& algorithm);

}  // namespace lifecycle
}  // namespace cccl_c
