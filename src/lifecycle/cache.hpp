// Compiled programs, kept in memory and on disk.
#pragma once

#include <cccl/c/cache.h>

#include <functional>

#include "lifecycle/program.hpp"

namespace cccl_c::cache {

// The program for `request`, an image not yet compiled, and the `blobs` to be linked with it.
// Of threads that ask at once, one calls `make`. The cache itself never causes a failure.
std::shared_ptr<Program> find_or_make(const Algorithm& algorithm, const Image& request,
                                      std::span<const Piece> blobs,
                                      const std::function<Image()>& make);

// A binding's own entries, which are kept only on disk.
void store_bytes(std::string_view key, std::string_view bytes);
std::optional<std::string> load_bytes(std::string_view key);

void clear_memory() noexcept;

void count(cccl_cache_counter_t counter) noexcept;
uint64_t total(cccl_cache_counter_t counter) noexcept;

// Lines for the environment report.
std::string report();

}  // namespace cccl_c::cache
