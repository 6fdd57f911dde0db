#include "model/regions.hpp"

#include <algorithm>

#include "model/rules.hpp"

namespace cccl_c {
namespace {

std::string extent_of(const Region& region) {
  return region.is_open ? "starting" : fmt::format("{} bytes", region.bytes());
}

}  // namespace

void Regions::add(const Region& region) {
  if (region.count == 0) return;
  if (region.type != nullptr && region.data == nullptr) {
    throw invalid(region.argument, "is NULL, but {} {} element{} to be {} there", region.count,
                  *region.type, region.count == 1 ? " is" : "s are",
                  region.written ? "written" : "read")
        .hint("check that the allocation succeeded");
  }
  if (region.type != nullptr && region.begin() % region.type->alignment != 0) {
    throw invalid(region.argument, "({}) is misaligned: {} needs a multiple of {}", region.data,
                  *region.type, region.type->alignment)
        .hint("offset a pointer by whole elements, not by bytes");
  }
  all_.at(size_++) = region;
}

void Regions::add(const Spec& spec, const Call& call, Slot slot, const char* argument) {
  const IteratorParameter& parameter = spec.description->iterators[slot];
  const void* data = call.iterators.at(slot);
  const bool is_compacted = parameter.extent == Extent::compacted;
  const bool holds_items = parameter.extent == Extent::items;
  const bool is_open = is_compacted || (holds_items && call.shape.is_open);
  if (is_open && (data == nullptr || (is_compacted ? call.n : call.shape.count) == 0)) return;
  add({.argument = argument,
       .data = data,
       .count = parameter.extent == Extent::counted ? call.shape.count
                : holds_items && !is_open           ? call.n
                                                    : parameter.length,
       .type = &spec.iterators[slot].value,
       .written = parameter.access != Access::read || (holds_items && call.shape.may_overwrite),
       .is_open = is_open,
       .slot = slot,
       .in_place_with = parameter.in_place_with});
}

void Regions::check_overlaps() const {
  for (size_t i = 1; i < size_; ++i) {
    const Region& b = all()[i];
    // A future init is read before any output is written.
    if (b.slot == kInit) continue;
    for (const Region& a : all().first(i)) {
      if (a.begin() >= b.begin() + b.bytes() || b.begin() >= a.begin() + a.bytes()) continue;
      // The segments of an open input may all lie further on.
      if (!a.written && (!b.written || a.is_open)) continue;
      const bool may_be_in_place = b.in_place_with == a.slot || b.in_place_with == kAnyInput;
      const bool fits_in_place =
          may_be_in_place && (b.is_open ? a.type->size == b.type->size : a.bytes() == b.bytes());
      if (fits_in_place && a.data == b.data) continue;
      throw invalid(b.argument, "({} at {}) overlaps {} ({} at {})", extent_of(b), b.data,
                    a.argument, extent_of(a), a.data)
          .hint(
              "{}",
              fits_in_place ? "an output is either exactly its input or apart from it"
              : may_be_in_place
                  ? "give each its own memory; an output can replace only an input of the same size"
                  : "give each its own memory");
    }
  }
}

uint64_t Regions::gap_after(const Region& region) const {
  uint64_t gap = UINT64_MAX;
  for (const Region& other : all()) {
    if (other.begin() > region.begin()) gap = std::min(gap, other.begin() - region.begin());
  }
  return gap;
}

}  // namespace cccl_c
