#include "algorithms/histogram/arguments.hpp"

#include <cmath>

#include "model/arguments.hpp"
#include "model/host_memory.hpp"
#include "model/limits.hpp"
#include "model/rules.hpp"
#include "support/bytes.hpp"

namespace cccl_c::histogram {
namespace {

using cccl_rt::Levels;
using Names = std::array<const char*, 2>;

// A long double holds every value of every primitive type.
long double read_number(const Type& type, const void* bytes) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  long double number = 0;
  cpu::with_primitive(type, [&]<class T>(T) { number = cccl_rt::widen(read_as<T>(bytes)); });
  return number;
}

template <class T>
void check_rising(T lower, T upper, const Names& names) {
  if (lower < upper) return;
  throw invalid(names[1], "is {}, which is not above {}, {}", upper, names[0], lower)
      .hint("the bins run from the lower bound up to but excluding the upper one");
}

// Raises `scale` until each edge's distance from `low`, as computed, reaches that edge's number.
template <class T>
T rounded_up(T scale, uint32_t bins, T low, T high) {
  const T width = high - low;
  const auto count = static_cast<T>(bins);
  const auto odd = static_cast<T>(bins | 1);
  // Otherwise the width and a sample's distance may each have been rounded the wrong way.
  const bool are_exact = low == 0 || (width + low == high && high - width == low &&
                                      std::fma(width / count, count, -width) == 0 &&
                                      std::fma(width, odd, -width * odd) == 0);
  int steps = (std::fma(scale, width, -count) < 0 ? 1 : 0) + (are_exact ? 0 : 2);
  for (; steps > 0; --steps) scale = std::nextafter(scale, std::numeric_limits<T>::max());
  return scale;
}

template <class T>
Levels float_levels(uint32_t bins, T low, T high, const Names& names, Rounding rounding) {
  if (!std::isfinite(low) || !std::isfinite(high)) {
    throw invalid(names.at(std::isfinite(low) ? 1 : 0), "is {}, but bins need finite bounds",
                  std::isfinite(low) ? high : low)
        .hint("pass the range to count; samples outside it, and NaN, are dropped");
  }
  check_rising(low, high, names);
  const auto scale_for = [&](T by) { return static_cast<T>(bins) / (high * by - low * by); };
  const T plain = scale_for(1);
  // Rounded down, an overflow gives the largest number and not infinity.
  constexpr T kLargest = std::numeric_limits<T>::max();
  const bool is_too_wide = high - low >= kLargest || plain < std::numeric_limits<T>::min();
  const T prescale = is_too_wide ? 0x1p-32 : plain >= kLargest ? 0x1p100 : 1;
  T scale = scale_for(prescale);
  if (rounding == Rounding::up) scale = rounded_up(scale, bins, low * prescale, high * prescale);
  return {.bins = bins, .low = low, .high = high, .prescale = prescale, .scale = scale};
}

Levels integer_levels(const Spec& spec, uint32_t bins, __int128_t lower, __int128_t upper,
                      const Names& names) {
  const Type& sample = spec.iterators[kSamples].value;
  check_rising(lower, upper, names);
  if (lower < 0 && !sample.is_signed_integer() && sample.size == spec.working_type(kSamples).size) {
    throw invalid(names[0],
                  "is {}, but it is compared with the samples as {}, which has no negative values",
                  lower, sample)
        .hint("pass bounds from 0, or give them {}",
              sample.size == 4 ? "type CCCL_INT64" : "type CCCL_FLOAT64");
  }
  const auto range = static_cast<uint64_t>(upper - lower);
  if (range > UINT64_MAX / bins) {
    throw invalid(names[1], "is {} above {}, and that times {} bins overflows 64 bits", range,
                  names[0], bins)
        .hint("use a narrower range or fewer bins, or bounds of type CCCL_FLOAT64");
  }
  return {.bins = bins,
          .whole = static_cast<uint32_t>(bins / range),
          .fraction = static_cast<uint64_t>((__uint128_t{bins % range} << 64) / range),
          .lower = static_cast<uint64_t>(lower),
          .range = range};
}

Levels levels_of(const Spec& spec, uint32_t bins, const void* lower, const void* upper,
                 const Names& names, Rounding rounding) {
  const long double low = read_number(spec.init, lower);
  const long double high = read_number(spec.init, upper);
  switch (spec.working_type(kSamples).kind) {
    case CCCL_FLOAT32:
      return float_levels(bins, static_cast<float>(low), static_cast<float>(high), names, rounding);
    case CCCL_FLOAT64:
      return float_levels(bins, static_cast<double>(low), static_cast<double>(high), names,
                          rounding);
    default:
      return integer_levels(spec, bins, static_cast<__int128_t>(low), static_cast<__int128_t>(high),
                            names);
  }
}

const void* checked(const void* value, size_t size, std::string_view argument) {
  require(value, argument, "the address of the value, in host memory");
  check_host_bytes(value, size, argument);
  return value;
}

const void* bound_of(const Spec& spec, const cccl_value_t& bound, const char* argument,
                     const char* state) {
  if (const Type given = type_of(bound.type); given != spec.init) {
    check_type(given, argument);
    throw refusal(CCCL_ERROR_TYPE_MISMATCH, argument,
                  "has type {}, but the build's level_type is {}", given, spec.init)
        .hint("pass what the build was made with, or make another build");
  }
  return checked(bound.state, spec.init.size, state);
}

}  // namespace

void check_form(int channels, int active_channels, bool is_even, Problems& problems) {
  if (channels != 1 || active_channels != 1) {
    problems.add(refusal(CCCL_ERROR_UNSUPPORTED,
                         channels != 1 ? "num_channels" : "num_active_channels",
                         "is {}, but a histogram has one channel",
                         channels != 1 ? channels : active_channels)
                     .hint("pass 1, and count each channel on its own through an iterator"));
  }
  if (!is_even) {
    problems.add(
        refusal(CCCL_ERROR_UNSUPPORTED, "is_evenly_segmented",
                "is false, but bins have equal widths")
            .hint(
                "pass true; for uneven bins, count the results of a binary search in their edges"));
  }
}

Levels read_levels(const Spec& spec, uint32_t bins, const void* lower, const void* upper,
                   const Names& names, Rounding rounding) {
  const void* const low = checked(lower, spec.init.size, names[0]);
  return levels_of(spec, bins, low, checked(upper, spec.init.size, names[1]), names, rounding);
}

Levels read_levels(const Spec& spec, const cccl_value_t& count, const cccl_value_t& lower,
                   const cccl_value_t& upper, Rounding rounding) {
  const int levels = read_as<int>(checked(count.state, sizeof(int), "num_output_levels.state"));
  if (levels < 2) {
    throw invalid("num_output_levels", "is {}, which makes no bins", levels)
        .hint("pass the number of bins plus one, as an int");
  }
  const Names names{"lower_level", "upper_level"};
  const void* const low = bound_of(spec, lower, names[0], "lower_level.state");
  const void* const high = bound_of(spec, upper, names[1], "upper_level.state");
  return levels_of(spec, levels - 1, low, high, names, rounding);
}

uint64_t read_rows(int64_t length, int64_t rows, int64_t stride, cccl_rt::HistogramArgs& args) {
  if (rows == 1) stride = length;
  for (const auto& [value, name] :
       {std::pair{length, "num_row_pixels"}, {rows, "num_rows"}, {stride, "row_stride_samples"}}) {
    if (value < 0)
      throw invalid(name, "is {}, which is negative", value)
          .hint("pass a count of samples or rows");
    check_item_count(value, name, false);
  }
  if (length == 0 || rows == 0) return 0;
  const __int128_t samples = __int128_t{rows} * length;
  const __int128_t extent = __int128_t{rows - 1} * stride + length;
  if (std::max(samples, extent) > limits::kItems) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, "num_rows",
                  "is {}, which makes {} samples, but the limit is {}", rows,
                  std::max(samples, extent), limits::kItems)
        .hint("row_stride_samples counts elements, not bytes; or split the job into parts");
  }
  args.rows = stride == length ? 1 : rows;
  args.row_length = stride == length ? static_cast<uint64_t>(samples) : length;
  args.row_stride = stride == length ? args.row_length : stride;
  return static_cast<uint64_t>(extent);
}

}  // namespace cccl_c::histogram
