// An algorithm's GPU version, as the life cycle sees it.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "launch/launcher.hpp"

namespace cccl_c {

// In the order that launches number them; null for one that an image lacks.
using KernelNames = std::vector<const char*>;

struct GpuBackend {
  TuningWords (*tune)(const Spec& spec);
  bool (*is_valid)(const TuningWords& tuning);          // for one that comes from outside
  uint64_t (*most_threads)(const TuningWords& tuning);  // in a block that calls the caller's code
  std::string (*source)(const Image& image);            // to follow the glue
  KernelNames (*kernels)(const Image& image);
  void (*reserve)(const Image& image, const Call& call, Arena& arena);
  void (*launch)(const Image& image, Arena& arena, Launcher& launcher);
};

constexpr bool within(uint64_t value, uint64_t most) { return value != 0 && value <= most; }

// A tuning is a struct of uint64_t fields. Those added at its end are 0 in older stored builds.
template <class Tuning>
TuningWords words_of(const Tuning& tuning) {
  static_assert(std::has_unique_object_representations_v<Tuning> && alignof(Tuning) == 8);
  TuningWords words(sizeof tuning / sizeof(uint64_t));
  std::memcpy(words.data(), &tuning, sizeof tuning);
  return words;
}

template <class Tuning>
Tuning tuning_from(const TuningWords& words) {
  Tuning tuning{};
  std::memcpy(static_cast<void*>(&tuning), words.data(), words.size() * sizeof(uint64_t));
  return tuning;
}

// Makes the table from a class that has:
//   Tuning, with is_valid(), and most_threads() unless that is 256
//   static tune(spec), source(spec, tuning) and kernels(spec, tuning)
//   a constructor (image, tuning, call, arena), which takes a run's storage. That follows from the
//     call's n and shape alone, and never shrinks as the counts grow, so that callers can size it
//     once for their largest input
//   launch(launcher)
template <class Gpu>
constexpr GpuBackend gpu_backend() noexcept {
  using Tuning = typename Gpu::Tuning;
  return {[](const Spec& spec) { return words_of<Tuning>(Gpu::tune(spec)); },
          [](const TuningWords& words) {
            return within(words.size() * sizeof(uint64_t), sizeof(Tuning)) &&
                   tuning_from<Tuning>(words).is_valid();
          },
          []([[maybe_unused]] const TuningWords& words) -> uint64_t {
            if constexpr (requires(Tuning tuning) { tuning.most_threads(); }) {
              return std::max<uint64_t>(tuning_from<Tuning>(words).most_threads(), 128);
            }
            return 256;
          },
          [](const Image& image) {
            return Gpu::source(image.spec(), tuning_from<Tuning>(image.tuning));
          },
          [](const Image& image) {
            return Gpu::kernels(image.spec(), tuning_from<Tuning>(image.tuning));
          },
          [](const Image& image, const Call& call, Arena& arena) {
            const Gpu gpu(image, tuning_from<Tuning>(image.tuning), call, arena);
          },
          [](const Image& image, Arena& arena, Launcher& launcher) {
            Gpu(image, tuning_from<Tuning>(image.tuning), launcher.call(), arena).launch(launcher);
          }};
}

template <class Gpu, class WideGpu>
const GpuBackend& backend_of(const TuningWords& words) {
  static constexpr GpuBackend kNarrow = gpu_backend<Gpu>();
  static constexpr GpuBackend kWide = gpu_backend<WideGpu>();
  return !words.empty() && words.front() == 0 ? kWide : kNarrow;
}

// For an algorithm that has other kernels for wide elements, in a class that also has suits(spec).
// Its tuning starts with a zero, as no other does, so a stored build gets the launch that it needs.
template <class Gpu, class WideGpu>
constexpr GpuBackend gpu_backend() noexcept {
  constexpr auto of = backend_of<Gpu, WideGpu>;
  return {[](const Spec& spec) {
            return WideGpu::suits(spec) ? words_of(WideGpu::tune(spec)) : words_of(Gpu::tune(spec));
          },
          [](const TuningWords& words) { return of(words).is_valid(words); },
          [](const TuningWords& words) { return of(words).most_threads(words); },
          [](const Image& image) { return of(image.tuning).source(image); },
          [](const Image& image) { return of(image.tuning).kernels(image); },
          [](const Image& image, const Call& call, Arena& arena) {
            of(image.tuning).reserve(image, call, arena);
          },
          [](const Image& image, Arena& arena, Launcher& launcher) {
            of(image.tuning).launch(image, arena, launcher);
          }};
}

// Helpers for tunings.

constexpr bool is_block_size(uint64_t threads) {
  return within(threads, 1024) && threads % 32 == 0;
}

// How many of `size` fit in `room`, but at least one.
constexpr uint64_t how_many(uint64_t size, uint64_t room) { return room < size ? 1 : room / size; }

// As many elements as one 16-byte access holds, if they fill it; otherwise one.
constexpr uint64_t pack_length(uint64_t size) { return 16 % size == 0 ? 16 / size : 1; }

// Defines struct cccl_rt::Tuning with these constants, and then includes the kernels' files.
struct Constant {
  const char* name;
  uint64_t value;
};
std::string kernel_source(const std::vector<Constant>& constants,
                          std::initializer_list<std::string_view> files);

}  // namespace cccl_c
