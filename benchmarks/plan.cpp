#include "plan.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

// The functions that an algorithm needs, in one piece.
std::string source_for(Algorithm algorithm, Element element, Operator op) {
  const bool wide = element == Element::wide;
  const auto function = [&](const char* head, std::string_view body) {
    return fmt::format(
        "extern \"C\" __device__ void {} {{\n{}\n{};\n}}\n", head,
        op == Operator::throwing ? R"(if (*b > 1 << 30) throw std::range_error("too large");)" : "",
        body);
  };
  const auto below = [&](const char* head, int bound) {
    return function(head, fmt::format("*result = {} < {}", wide ? "a->first" : "*a", bound));
  };
  const std::string add = function(
      "add(const T* a, const T* b, T* result)",
      wide ? "*result = {a->first + b->first, a->second + b->second}" : "*result = *a + *b");
  const std::string same = function(
      "same(const T* a, const T* b, bool* result)",
      wide ? "*result = a->first == b->first && a->second == b->second" : "*result = *a == *b");
  const std::string is_low = below("is_low(const T* a, bool* result)", kFirstBound);

  const std::string types = fmt::format(
      "struct Wide {{ int64_t first, second; }};\nusing T = {};\n", facts(element).spelled);
  switch (algorithm) {
    case Algorithm::sort:
    case Algorithm::segmented_merge_sort:
    case Algorithm::equal_segmented_sort:
    case Algorithm::binary_search:
      return types + function("before(const T* a, const T* b, bool* result)",
                              wide ? "*result = a->first < b->first" : "*result = *a < *b");
    case Algorithm::for_each:
      return types + function("increment(T* a)", wide ? "++a->first, ++a->second" : "++*a");
    case Algorithm::unary_transform:
      return types + function("opposite(const T* a, T* result)",
                              wide ? "*result = {-a->first, -a->second}" : "*result = -*a");
    case Algorithm::select_if: return types + is_low;
    case Algorithm::partition:
      return types + is_low + below("is_middle(const T* a, bool* result)", kSecondBound);
    case Algorithm::unique_by_key: return types + same;
    case Algorithm::reduce_by_key: return types + same + add;
    default: return types + add;
  }
}

}  // namespace

bool is_in_library(Algorithm algorithm) {
  return dlsym(RTLD_DEFAULT, shape_of(algorithm).function) != nullptr;
}

void check(cccl_status_t status) {
  if (status != CCCL_SUCCESS) throw std::runtime_error(cccl_get_error());
}

template <class Build, class Cleanup>
Build* Plan::own(Cleanup cleanup) {
  auto* const build = new Build{};
  build_.reset(build, [cleanup](Build* owned) {
    cleanup(owned);
    delete owned;
  });
  return build;
}

// No library function has its address taken, so each is bound at its first call, and the program
// can also measure an older release that lacks some algorithms.
#define NEW_BUILD(family)                     \
  own<cccl_device_##family##_build_result_t>( \
      [](auto* owned) { cccl_device_##family##_cleanup(owned); })
#define TARGET cc_major, 0, nullptr, nullptr, nullptr, nullptr

Plan::Plan(Algorithm algorithm, Element element, Operator op, int cc_major)
    : source_(source_for(algorithm, element, op)) {
  static constexpr Wide kZero{};
  const cccl_type_info type = facts(element).type;
  const cccl_value_t init = cccl_make_value(&kZero, type);
  const auto source = [&](const char* name) { return cccl_make_source_op(name, source_.c_str()); };
  const auto either = [&](cccl_op_kind_t kind, const char* name) {
    const bool is_builtin = op == Operator::builtin && element != Element::wide;
    return is_builtin ? cccl_make_builtin_op(kind) : source(name);
  };
  const cccl_op_t add = either(CCCL_PLUS, "add");
  const cccl_op_t same = either(CCCL_EQUAL_TO, "same");
  const cccl_op_t before = either(CCCL_LESS, "before");
  const cccl_op_t is_low = source("is_low");
  const auto pointers_to = [](cccl_type_info pointee) {
    return [pointee](const void* data) { return cccl_make_pointer(data, pointee); };
  };
  const auto at = pointers_to(type);
  const auto flags_at = pointers_to(cccl_make_type(CCCL_INT8));
  const auto counts_at = pointers_to(cccl_make_type(CCCL_INT64));
  const auto int32_at = pointers_to(cccl_make_type(CCCL_INT32));
  const cccl_iterator_t data = at(nullptr);
  const cccl_iterator_t items = at(element == Element::pairs ? this : nullptr);
  const cccl_iterator_t offsets = int32_at(nullptr);
  const cccl_iterator_t counts = counts_at(nullptr);
  const auto needs_no_storage = [](const Job& job) {
    *job.storage_bytes = 0;
    return CCCL_SUCCESS;
  };

  switch (algorithm) {
    case Algorithm::reduce: {
      auto* const build = NEW_BUILD(reduce);
      check(cccl_device_reduce_build(build, data, data, add, init, CCCL_RUN_TO_RUN, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_reduce(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                  at(job.out[0]), job.n, add, init, job.stream);
      };
      break;
    }
    case Algorithm::scan: {
      auto* const build = NEW_BUILD(scan);
      check(cccl_device_scan_build(build, data, data, add, type, false, CCCL_VALUE_INIT, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_exclusive_scan(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                          at(job.out[0]), job.n, add, init, job.stream);
      };
      break;
    }
    case Algorithm::sort: {
      auto* const build = NEW_BUILD(merge_sort);
      check(cccl_device_merge_sort_build(build, data, items, data, items, before, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_merge_sort(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                      at(job.in[1]), at(job.out[0]), at(job.out[1]), job.n, before,
                                      job.stream);
      };
      break;
    }
    case Algorithm::for_each: {
      auto* const build = NEW_BUILD(for);
      const cccl_op_t increment = source("increment");
      check(cccl_device_for_build(build, data, increment, TARGET));
      run_ = [=](const Job& job) {
        if (!job.storage) return needs_no_storage(job);
        return cccl_device_for(*build, at(job.out[0]), job.n, increment, job.stream);
      };
      break;
    }
    case Algorithm::unary_transform: {
      auto* const build = NEW_BUILD(transform);
      const cccl_op_t opposite = either(CCCL_NEGATE, "opposite");
      check(cccl_device_unary_transform_build(build, data, data, opposite, TARGET));
      run_ = [=](const Job& job) {
        if (!job.storage) return needs_no_storage(job);
        return cccl_device_unary_transform(*build, at(job.in[0]), at(job.out[0]), job.n, opposite,
                                           job.stream);
      };
      break;
    }
    case Algorithm::binary_transform: {
      auto* const build = NEW_BUILD(transform);
      check(cccl_device_binary_transform_build(build, data, data, data, add, TARGET));
      run_ = [=](const Job& job) {
        if (!job.storage) return needs_no_storage(job);
        return cccl_device_binary_transform(*build, at(job.in[0]), at(job.in[1]), at(job.out[0]),
                                            job.n, add, job.stream);
      };
      break;
    }
    case Algorithm::select_if: {
      auto* const build = NEW_BUILD(select);
      check(cccl_device_select_if_build(build, data, data, counts, is_low, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_select_if(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                     at(job.out[0]), counts_at(job.counts), is_low, job.n,
                                     job.stream);
      };
      break;
    }
    case Algorithm::select_flagged: {
      auto* const build = NEW_BUILD(select);
      check(cccl_device_select_flagged_build(build, data, flags_at(nullptr), data, counts, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_select_flagged(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                          flags_at(job.in[1]), at(job.out[0]),
                                          counts_at(job.counts), job.n, job.stream);
      };
      break;
    }
    case Algorithm::partition: {
      auto* const build = NEW_BUILD(three_way_partition);
      const cccl_op_t is_middle = source("is_middle");
      check(cccl_device_three_way_partition_build(build, data, data, data, data, counts, is_low,
                                                  is_middle, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_three_way_partition(
            *build, job.storage, job.storage_bytes, at(job.in[0]), at(job.out[0]), at(job.out[1]),
            at(job.out[2]), counts_at(job.counts), is_low, is_middle, job.n, job.stream);
      };
      break;
    }
    case Algorithm::unique_by_key: {
      auto* const build = NEW_BUILD(unique_by_key);
      check(cccl_device_unique_by_key_build(build, data, data, data, data, counts, same, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_unique_by_key(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                         at(job.in[1]), at(job.out[0]), at(job.out[1]),
                                         counts_at(job.counts), same, job.n, job.stream);
      };
      break;
    }
    case Algorithm::reduce_by_key: {
      auto* const build = NEW_BUILD(reduce_by_key);
      check(cccl_device_reduce_by_key_build(build, data, data, data, data, counts, same, add,
                                            TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_reduce_by_key(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                         at(job.in[1]), at(job.out[0]), at(job.out[1]),
                                         counts_at(job.counts), same, add, job.n, job.stream);
      };
      break;
    }
    case Algorithm::segmented_reduce: {
      auto* const build = NEW_BUILD(segmented_reduce);
      check(cccl_device_segmented_reduce_build(build, data, data, offsets, offsets, add, init,
                                               TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_segmented_reduce(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                            at(job.out[0]), job.segments, int32_at(job.offsets),
                                            int32_at(job.offsets + 1), add, init, 0, job.stream);
      };
      break;
    }
    case Algorithm::equal_segmented_reduce: {
      auto* const build = NEW_BUILD(segmented_reduce);
      check(cccl_device_equal_segmented_reduce_build(build, data, data, add, type, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_equal_segmented_reduce(
            *build, job.storage, job.storage_bytes, at(job.in[0]), at(job.out[0]), job.segments,
            job.length, std::max(job.inner, 1U), add, init, job.stream);
      };
      break;
    }
    case Algorithm::segmented_scan: {
      auto* const build = NEW_BUILD(segmented_scan);
      check(
          cccl_device_segmented_scan_build(build, data, data, offsets, offsets, add, type, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_segmented_exclusive_scan(
            *build, job.storage, job.storage_bytes, at(job.in[0]), at(job.out[0]), job.n,
            job.segments, int32_at(job.offsets), int32_at(job.offsets + 1), add, init, job.stream);
      };
      break;
    }
    case Algorithm::equal_segmented_scan: {
      auto* const build = NEW_BUILD(segmented_scan);
      check(cccl_device_equal_segmented_scan_build(build, data, data, add, type, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_equal_segmented_exclusive_scan(
            *build, job.storage, job.storage_bytes, at(job.in[0]), at(job.out[0]), job.segments,
            job.length, std::max(job.inner, 1U), add, init, job.stream);
      };
      break;
    }
    case Algorithm::segmented_sort: {
      auto* const build = NEW_BUILD(segmented_sort);
      check(cccl_device_segmented_sort_build(build, CCCL_ASCENDING, data, items, offsets, offsets,
                                             TARGET));
      run_ = [=](const Job& job) {
        int selector = 0;
        return cccl_device_segmented_sort(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                          at(job.out[0]), at(job.in[1]), at(job.out[1]), job.n,
                                          job.segments, int32_at(job.offsets),
                                          int32_at(job.offsets + 1), false, &selector, job.stream);
      };
      break;
    }
    case Algorithm::segmented_merge_sort: {
      auto* const build = NEW_BUILD(segmented_sort);
      check(cccl_device_segmented_merge_sort_build(build, data, data, items, items, offsets,
                                                   offsets, before, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_segmented_merge_sort(
            *build, job.storage, job.storage_bytes, at(job.in[0]), at(job.out[0]), at(job.in[1]),
            at(job.out[1]), job.n, job.segments, int32_at(job.offsets), int32_at(job.offsets + 1),
            before, job.stream);
      };
      break;
    }
    case Algorithm::equal_segmented_sort: {
      auto* const build = NEW_BUILD(segmented_sort);
      check(
          cccl_device_equal_segmented_sort_build(build, data, data, items, items, before, TARGET));
      run_ = [=](const Job& job) {
        return cccl_device_equal_segmented_sort(
            *build, job.storage, job.storage_bytes, at(job.in[0]), at(job.out[0]), at(job.in[1]),
            at(job.out[1]), job.segments, job.length, std::max(job.inner, 1U), before, job.stream);
      };
      break;
    }
    case Algorithm::radix_sort: {
      auto* const build = NEW_BUILD(radix_sort);
      check(cccl_device_radix_sort_build(build, CCCL_ASCENDING, data, items, {}, "", TARGET));
      run_ = [=](const Job& job) {
        int selector = 0;
        return cccl_device_radix_sort(*build, job.storage, job.storage_bytes, at(job.in[0]),
                                      at(job.out[0]), at(job.in[1]), at(job.out[1]), {}, job.n, 0,
                                      static_cast<int>(8 * type.size), job.selector != nullptr,
                                      job.selector ? job.selector : &selector, job.stream);
      };
      break;
    }
    case Algorithm::histogram: {
      auto* const build = NEW_BUILD(histogram);
      const cccl_type_info int32 = cccl_make_type(CCCL_INT32);
      check(cccl_device_histogram_build(build, 1, 1, data, 2, int32_at(nullptr), int32, 1, 1, true,
                                        TARGET));
      run_ = [=](const Job& job) {
        const uint32_t levels = job.length + 1;
        return cccl_device_histogram_even(
            *build, job.storage, job.storage_bytes, at(job.in[0]), int32_at(job.out[0]),
            cccl_make_value(&levels, int32), cccl_make_value(&kZero, int32),
            cccl_make_value(&kUpperLevel, int32), job.n, 1, job.n, job.stream);
      };
      break;
    }
    case Algorithm::binary_search: {
      auto* const build = NEW_BUILD(binary_search);
      check(cccl_device_binary_search_build(build, CCCL_BINARY_SEARCH_LOWER_BOUND, data, data,
                                            counts, before, TARGET));
      run_ = [=](const Job& job) {
        if (!job.storage) return needs_no_storage(job);
        return cccl_device_binary_search(*build, at(job.in[1]), job.length, at(job.in[0]), job.n,
                                         counts_at(job.out[0]), before, job.stream);
      };
      break;
    }
  }
}

}  // namespace bench
