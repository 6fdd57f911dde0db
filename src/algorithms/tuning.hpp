// Chooses the tuning values for a recipe.
#pragma once

#include "lifecycle/image.hpp"

namespace cccl_c::tuning {

Geometry reduce(const Recipe& recipe);
Geometry scan(const Recipe& recipe);
Geometry merge_sort(const Recipe& recipe);

}  // namespace cccl_c::tuning
