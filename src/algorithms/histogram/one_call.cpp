#include "algorithms/histogram/one_call.hpp"

#include "algorithms/histogram/histogram.hpp"
#include "algorithms/one_call.hpp"
#include "model/rules.hpp"

namespace cccl_c::histogram {

void run_in_one_call(const void* samples, uint64_t n, cccl_type_enum sample_type, int64_t* counts,
                     int bins, const void* lower, const void* upper, cccl_type_enum level_type,
                     cccl_stream_t stream) {
  Problems problems;
  problems.check([&] { check_item_count(n, "n", true); });
  problems.check([&] { one_call::check_primitive(sample_type, "sample_type"); });
  if (bins < 1) {
    problems.add(invalid("bins", "is {}, but a histogram has at least one", bins)
                     .hint("pass the number of counters"));
  }
  problems.check([&] { one_call::check_primitive(level_type, "level_type"); });
  problems.raise_if_any();

  const Spec spec{.description = &algorithm.description,
                  .iterators = {{Type::primitive(sample_type)}, {Type::primitive(CCCL_INT64)}},
                  .init = Type::primitive(level_type)};
  const cccl_rt::HistogramArgs args{
      .levels = read_levels(spec, bins, lower, upper, {"lower", "upper"}, Rounding::up),
      .rows = 1,
      .row_length = n,
      .row_stride = n};
  one_call::run(algorithm, spec,
                {.function = "cccl_histogram",
                 .iterators = {const_cast<void*>(samples), counts},
                 .n = n,
                 .shape = {.count = args.levels.bins},
                 .parameters = &args,
                 .stream = stream},
                {"samples", "counts"});
}

}  // namespace cccl_c::histogram
