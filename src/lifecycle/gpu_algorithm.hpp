// What an algorithm supplies to the one lifecycle.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "lifecycle/image.hpp"
#include "lifecycle/launcher.hpp"

namespace cccl_c {

struct GpuAlgorithm {
  Algorithm id;
  Geometry (*tune)(const Recipe& recipe);
  // Constants and kernels, to follow the glue.
  std::string (*source)(const Spec& spec, const Geometry& geometry);
  // In the order that `launch` numbers them; null for one that this image lacks.
  std::vector<const char*> (*kernels)(const Image& image);
  // Takes its storage from `arena`, and then, unless `launcher` is null, launches. The storage
  // never shrinks as n grows, so that callers can size it once for their largest input.
  void (*launch)(const Image& image, uint64_t n, Arena& arena, Launcher* launcher);
};

}  // namespace cccl_c
