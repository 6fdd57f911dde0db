#include "support/description.hpp"

#include <algorithm>
#include <stdexcept>

#include "support/reference.hpp"

namespace cccl_test {
namespace {

template <class Build, class Configured, class... Arguments>
cccl_status_t create(Suffix suffix, Build build, Configured build_ex, Configured compile,
                     const Call& c, Arguments... arguments) {
  cccl_build_config config = c.config;
  const auto& [cub, thrust, libcudacxx, toolkit] = c.paths;
  if (suffix == Suffix::build) {
    return build(arguments..., c.cc_major, c.cc_minor, cub, thrust, libcudacxx, toolkit);
  }
  return (suffix == Suffix::compile ? compile : build_ex)(arguments..., c.cc_major, c.cc_minor, cub,
                                                          thrust, libcudacxx, toolkit, &config);
}

// `member` is the family's in BuildResult. The arguments after it may use the Call `c`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORWARD(name, member) \
  [](auto* r, auto... rest) { return cccl_device_##name(r ? &r->member : nullptr, rest...); }

#define FAMILY(name, member)                                                             \
  {                                                                                      \
    "cccl_device_" #name, FORWARD(name##_load, member), FORWARD(name##_cleanup, member), \
        FORWARD(name##_link_ltoir, member), FORWARD(name##_serialize, member),           \
        FORWARD(name##_deserialize, member),                                             \
        [](BuildResult& r) -> cccl_build_handle_t& { return r.member.handle; }           \
  }

#define BUILD(name, member, ...)                                                             \
  {                                                                                          \
    "cccl_device_" #name, [](Suffix suffix, BuildResult* r, const Call& c) {                 \
      return create(suffix, cccl_device_##name##_build, cccl_device_##name##_build_ex,       \
                    cccl_device_##name##_compile, c, r ? &r->member : nullptr, __VA_ARGS__); \
    }                                                                                        \
  }

#define RUN(name, member, ...)                                                    \
  {                                                                               \
    "cccl_device_" #name, true,                                                   \
        [](const BuildResult& r, const Call& c, void* temp, size_t* size) {       \
          return cccl_device_##name(r.member, temp, size, __VA_ARGS__, c.stream); \
        }                                                                         \
  }

#define RUN_WITHOUT_STORAGE(name, member, ...)                                             \
  {                                                                                        \
    "cccl_device_" #name, false, [](const BuildResult& r, const Call& c, void*, size_t*) { \
      return cccl_device_##name(r.member, __VA_ARGS__, c.stream);                          \
    }                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

cccl_status_t run_reduce(const BuildResult& r, const Call& c, void* temp, size_t* size) {
  return (c.determinism == CCCL_NOT_GUARANTEED
              ? cccl_device_reduce_nondeterministic
              : cccl_device_reduce)(r.reduce, temp, size, c.in, c.out, c.n, c.op, c.init, c.stream);
}

Description with_offsets(Description row) {
  row.iterators.push_back({"start_offset_in", &Call::starts, Use::offsets});
  row.iterators.push_back({"end_offset_in", &Call::ends, Use::offsets});
  return row;
}

Description scan(Algorithm algorithm, Description::Run run) {
  return {
      algorithm,
      FAMILY(scan, scan),
      BUILD(scan, scan, c.in, c.out, c.op, c.init.type, !is_exclusive(c.algorithm), c.init_kind),
      run,
      {{"d_in", &Call::in, Use::read_or_replaced}, {"d_out", &Call::out, Use::written}},
      {{"op", &Call::op, Role::fold}}};
}

Description segmented_reduce(Algorithm algorithm, Description::Run run) {
  return with_offsets(
      {algorithm,
       FAMILY(segmented_reduce, segmented_reduce),
       BUILD(segmented_reduce, segmented_reduce, c.in, c.out, c.starts, c.ends, c.op, c.init),
       run,
       {{"d_in", &Call::in, Use::read}, {"d_out", &Call::out, Use::written}},
       {{"op", &Call::op, Role::fold}}});
}

Description equal_reduce(Algorithm algorithm, Description::Run run) {
  return {algorithm,
          FAMILY(segmented_reduce, segmented_reduce),
          BUILD(equal_segmented_reduce, segmented_reduce, c.in, c.out, c.op, c.init.type),
          run,
          {{"d_in", &Call::in, Use::read}, {"d_out", &Call::out, Use::written, 1}},
          {{"op", &Call::op, Role::fold}}};
}

Description equal_scan(Algorithm algorithm, Description::Run run) {
  Description row = scan(algorithm, run);
  row.family = FAMILY(segmented_scan, segmented_scan);
  row.builder = BUILD(equal_segmented_scan, segmented_scan, c.in, c.out, c.op, c.init.type);
  return row;
}

Description segmented_scan(Algorithm algorithm, Description::Run run) {
  Description row = equal_scan(algorithm, run);
  row.builder =
      BUILD(segmented_scan, segmented_scan, c.in, c.out, c.starts, c.ends, c.op, c.init.type);
  return with_offsets(row);
}

std::vector<IteratorArgument> keys_and_values(bool by_image) {
  return {{"d_keys_in", &Call::in, by_image ? Use::read : Use::read_or_replaced},
          {"d_values_in", &Call::in_items, Use::read},
          {"d_keys_out", &Call::out, Use::written, 0, !by_image},
          {"d_values_out", &Call::out_items, Use::written, 0, !by_image}};
}

// Its link takes more arguments than the others', and its handle lies deeper.
Description::Family search_family() {
  return {"cccl_device_binary_search",
          FORWARD(binary_search_load, search),
          FORWARD(binary_search_cleanup, search),
          [](BuildResult* r, const void** blobs, const size_t* sizes, size_t count) {
            return cccl_device_binary_search_link_ltoir(r ? &r->search : nullptr, blobs, sizes,
                                                        count, "kernel", 4, 4, 0, 1, 9, 0);
          },
          FORWARD(binary_search_serialize, search),
          FORWARD(binary_search_deserialize, search),
          [](BuildResult& r) -> cccl_build_handle_t& { return r.search.transform.handle; }};
}

std::vector<Description> whole_array_rows() {
  using enum Use;
  return {
      {Algorithm::reduce,
       FAMILY(reduce, reduce),
       BUILD(reduce, reduce, c.in, c.out, c.op, c.init, c.determinism),
       {"cccl_device_reduce", true, run_reduce},
       {{"d_in", &Call::in, read}, {"d_out", &Call::out, written, 1}},
       {{"op", &Call::op, Role::fold}}},

      scan(Algorithm::exclusive_scan, RUN(exclusive_scan, scan, c.in, c.out, c.n, c.op, c.init)),
      scan(Algorithm::inclusive_scan, RUN(inclusive_scan, scan, c.in, c.out, c.n, c.op, c.init)),
      scan(Algorithm::inclusive_scan_no_init,
           RUN(inclusive_scan_no_init, scan, c.in, c.out, c.n, c.op)),
      scan(Algorithm::exclusive_scan_future_value,
           RUN(exclusive_scan_future_value, scan, c.in, c.out, c.n, c.op, c.future_init)),
      scan(Algorithm::inclusive_scan_future_value,
           RUN(inclusive_scan_future_value, scan, c.in, c.out, c.n, c.op, c.future_init)),

      {Algorithm::merge_sort,
       FAMILY(merge_sort, sort),
       BUILD(merge_sort, sort, c.in, c.in_items, c.out, c.out_items, c.op),
       RUN(merge_sort, sort, c.in, c.in_items, c.out, c.out_items, c.n, c.op),
       {{"d_in_keys", &Call::in, read_or_replaced},
        {"d_in_items", &Call::in_items, read},
        {"d_out_keys", &Call::out, written},
        {"d_out_items", &Call::out_items, written}},
       {{"op", &Call::op, Role::order}}},

      {Algorithm::for_each,
       FAMILY(for, for_each),
       BUILD(for, for_each, c.out, c.op),
       RUN_WITHOUT_STORAGE(for, for_each, c.out, c.n, c.op),
       {{"d_data", &Call::out, updated}},
       {{"op", &Call::op, Role::visit}},
       reference::for_each},

      {Algorithm::unary_transform,
       FAMILY(transform, transform),
       BUILD(unary_transform, transform, c.in, c.out, c.op),
       RUN_WITHOUT_STORAGE(unary_transform, transform, c.in, c.out, c.n, c.op),
       {{"d_in", &Call::in, read_or_replaced}, {"d_out", &Call::out, written}},
       {{"op", &Call::op, Role::unary}},
       reference::transform},

      {Algorithm::binary_transform,
       FAMILY(transform, transform),
       BUILD(binary_transform, transform, c.in, c.in_items, c.out, c.op),
       RUN_WITHOUT_STORAGE(binary_transform, transform, c.in, c.in_items, c.out, c.n, c.op),
       {{"d_in1", &Call::in, read_or_replaced},
        {"d_in2", &Call::in_items, read_or_replaced},
        {"d_out", &Call::out, written}},
       {{"op", &Call::op, Role::binary}},
       reference::transform},

      {Algorithm::select_if,
       FAMILY(select, select),
       BUILD(select_if, select, c.in, c.out, c.counts, c.op),
       RUN(select_if, select, c.in, c.out, c.counts, c.op, c.n),
       {{"d_in", &Call::in, read_or_replaced},
        {"d_out", &Call::out, compacted},
        {"d_num_selected_out", &Call::counts, counts, 1}},
       {{"op", &Call::op, Role::predicate}},
       reference::select_if},

      {Algorithm::select_flagged,
       FAMILY(select, select),
       BUILD(select_flagged, select, c.in, c.in_items, c.out, c.counts),
       RUN(select_flagged, select, c.in, c.in_items, c.out, c.counts, c.n),
       {{"d_in", &Call::in, read_or_replaced},
        {"d_flags", &Call::in_items, read},
        {"d_out", &Call::out, compacted},
        {"d_num_selected_out", &Call::counts, counts, 1}},
       {},
       reference::select_flagged},

      {Algorithm::three_way_partition,
       FAMILY(three_way_partition, partition),
       BUILD(three_way_partition, partition, c.in, c.out, c.out_items, c.out_rest, c.counts, c.op,
             c.second_op),
       RUN(three_way_partition, partition, c.in, c.out, c.out_items, c.out_rest, c.counts, c.op,
           c.second_op, c.n),
       {{"d_in", &Call::in, read},
        {"d_first_part_out", &Call::out, compacted},
        {"d_second_part_out", &Call::out_items, compacted},
        {"d_unselected_out", &Call::out_rest, compacted},
        {"d_num_selected_out", &Call::counts, counts, 2}},
       {{"select_first_part_op", &Call::op, Role::predicate},
        {"select_second_part_op", &Call::second_op, Role::second_predicate}},
       reference::three_way_partition},

      {Algorithm::unique_by_key,
       FAMILY(unique_by_key, unique),
       BUILD(unique_by_key, unique, c.in, c.in_items, c.out, c.out_items, c.counts, c.op),
       RUN(unique_by_key, unique, c.in, c.in_items, c.out, c.out_items, c.counts, c.op, c.n),
       {{"d_keys_in", &Call::in, read},
        {"d_values_in", &Call::in_items, read},
        {"d_keys_out", &Call::out, compacted},
        {"d_values_out", &Call::out_items, compacted},
        {"d_num_selected_out", &Call::counts, counts, 1}},
       {{"op", &Call::op, Role::equality}},
       reference::unique_by_key},

      {Algorithm::reduce_by_key,
       FAMILY(reduce_by_key, reduce_by_key),
       BUILD(reduce_by_key, reduce_by_key, c.in, c.in_items, c.out, c.out_items, c.counts, c.op,
             c.second_op),
       RUN(reduce_by_key, reduce_by_key, c.in, c.in_items, c.out, c.out_items, c.counts, c.op,
           c.second_op, c.n),
       {{"d_keys_in", &Call::in, read},
        {"d_values_in", &Call::in_items, read},
        {"d_keys_out", &Call::out, compacted},
        {"d_values_out", &Call::out_items, compacted},
        {"d_num_runs_out", &Call::counts, counts, 1}},
       {{"equality_op", &Call::op, Role::equality}, {"reduction_op", &Call::second_op, Role::fold}},
       reference::reduce_by_key},
  };
}

std::vector<Description> segmented_fold_rows() {
  return {
      segmented_reduce(Algorithm::segmented_reduce_bounded,
                       RUN(segmented_reduce_bounded, segmented_reduce, c.in, c.out, c.n, c.count,
                           c.starts, c.ends, c.op, c.init)),
      segmented_reduce(Algorithm::segmented_reduce,
                       RUN(segmented_reduce, segmented_reduce, c.in, c.out, c.count, c.starts,
                           c.ends, c.op, c.init, 0)),
      segmented_reduce(Algorithm::segmented_reduce_no_init,
                       RUN(segmented_reduce_no_init, segmented_reduce, c.in, c.out, c.n, c.count,
                           c.starts, c.ends, c.op)),
      equal_reduce(Algorithm::equal_segmented_reduce,
                   RUN(equal_segmented_reduce, segmented_reduce, c.in, c.out, c.outer, c.n, c.inner,
                       c.op, c.init)),
      equal_reduce(Algorithm::equal_segmented_reduce_no_init,
                   RUN(equal_segmented_reduce_no_init, segmented_reduce, c.in, c.out, c.outer, c.n,
                       c.inner, c.op)),

      segmented_scan(Algorithm::segmented_inclusive_scan,
                     RUN(segmented_inclusive_scan, segmented_scan, c.in, c.out, c.n, c.count,
                         c.starts, c.ends, c.op, c.init)),
      segmented_scan(Algorithm::segmented_exclusive_scan,
                     RUN(segmented_exclusive_scan, segmented_scan, c.in, c.out, c.n, c.count,
                         c.starts, c.ends, c.op, c.init)),
      segmented_scan(Algorithm::segmented_inclusive_scan_no_init,
                     RUN(segmented_inclusive_scan_no_init, segmented_scan, c.in, c.out, c.n,
                         c.count, c.starts, c.ends, c.op)),
      equal_scan(Algorithm::equal_segmented_inclusive_scan,
                 RUN(equal_segmented_inclusive_scan, segmented_scan, c.in, c.out, c.outer, c.n,
                     c.inner, c.op, c.init)),
      equal_scan(Algorithm::equal_segmented_exclusive_scan,
                 RUN(equal_segmented_exclusive_scan, segmented_scan, c.in, c.out, c.outer, c.n,
                     c.inner, c.op, c.init)),
      equal_scan(Algorithm::equal_segmented_inclusive_scan_no_init,
                 RUN(equal_segmented_inclusive_scan_no_init, segmented_scan, c.in, c.out, c.outer,
                     c.n, c.inner, c.op)),
  };
}

std::vector<Description> sort_and_search_rows() {
  using enum Use;
  return {
      with_offsets({Algorithm::segmented_merge_sort,
                    FAMILY(segmented_sort, segmented_sort),
                    BUILD(segmented_merge_sort, segmented_sort, c.in, c.out, c.in_items,
                          c.out_items, c.starts, c.ends, c.op),
                    RUN(segmented_merge_sort, segmented_sort, c.in, c.out, c.in_items, c.out_items,
                        c.n, c.count, c.starts, c.ends, c.op),
                    keys_and_values(false),
                    {{"op", &Call::op, Role::order}}}),

      with_offsets(
          {Algorithm::segmented_sort, FAMILY(segmented_sort, segmented_sort),
           BUILD(segmented_sort, segmented_sort, c.order, c.in, c.in_items, c.starts, c.ends),
           RUN(segmented_sort, segmented_sort, c.in, c.out, c.in_items, c.out_items, c.n, c.count,
               c.starts, c.ends, c.may_overwrite, &c.selector),
           keys_and_values(true)}),

      {Algorithm::equal_segmented_sort,
       FAMILY(segmented_sort, segmented_sort),
       BUILD(equal_segmented_sort, segmented_sort, c.in, c.out, c.in_items, c.out_items, c.op),
       RUN(equal_segmented_sort, segmented_sort, c.in, c.out, c.in_items, c.out_items, c.outer, c.n,
           c.inner, c.op),
       keys_and_values(false),
       {{"op", &Call::op, Role::order}}},

      // `second_op` is the decomposer.
      {Algorithm::radix_sort, FAMILY(radix_sort, radix_sort),
       BUILD(radix_sort, radix_sort, c.order, c.in, c.in_items, c.second_op, ""),
       RUN(radix_sort, radix_sort, c.in, c.out, c.in_items, c.out_items, c.second_op, c.n,
           c.begin_bit, c.end_bit, c.may_overwrite, &c.selector),
       keys_and_values(true)},

      // The build's hints are the dummies that bindings pass.
      {Algorithm::histogram,
       FAMILY(histogram, histogram),
       BUILD(histogram, histogram, 1, 1, c.in, 2, c.counts, c.lower.type, 1, 1, true),
       RUN(histogram_even, histogram, c.in, c.counts, c.levels, c.lower, c.upper,
           static_cast<int64_t>(c.n), static_cast<int64_t>(c.outer), c.row_stride),
       {{"d_samples", &Call::in, read}, {"d_output_histograms", &Call::counts, counts, 20}}},

      {Algorithm::binary_search,
       search_family(),
       BUILD(binary_search, search, c.mode, c.in_items, c.in, c.out, c.op),
       RUN_WITHOUT_STORAGE(binary_search, search, c.in_items, c.n, c.in, c.count, c.out, c.op),
       {{"d_values", &Call::in, read_or_replaced},
        {"d_data", &Call::in_items, read},
        {"d_out", &Call::out, written}},
       {{"op", &Call::op, Role::search}}},
  };
}

std::vector<Description> make_table() {
  std::vector<Description> rows = whole_array_rows();
  for (const auto& more : {segmented_fold_rows(), sort_and_search_rows()}) {
    rows.insert(rows.end(), more.begin(), more.end());
  }
  return rows;
}

// Made before main, so that no look-up allocates, and never destroyed, for calls during exit.
const std::vector<Description>& table() {
  static const auto& rows = *new std::vector<Description>(make_table());
  return rows;
}
[[maybe_unused]] const auto& kMadeEarly = table();

Algorithms builds_where(bool (*holds)(const Description&)) {
  Algorithms chosen = every_build();
  std::erase_if(chosen, [=](Algorithm algorithm) { return !holds(description_of(algorithm)); });
  return chosen;
}

}  // namespace

bool Description::has(Use use) const {
  return std::ranges::count(iterators, use, &IteratorArgument::use) != 0;
}

bool Description::has(Role role) const {
  return std::ranges::count(operators, role, &OperatorArgument::role) != 0;
}

bool Description::may_replace(const IteratorArgument& output, const IteratorArgument& input) {
  return output.member == &Call::out && input.use == Use::read_or_replaced;
}

bool Description::receives_copies(const IteratorArgument& argument) const {
  if (is_sort(algorithm)) return argument.is_output();
  return argument.use == Use::compacted &&
         !(has(Role::fold) && argument.member == &Call::out_items);
}

std::string Description::name_of_n() const {
  if (algorithm == Algorithm::segmented_reduce) return "";
  if (algorithm == Algorithm::histogram) return "num_row_pixels";
  return has_equal_segments(algorithm) ? "length" : "num_items";
}

const Description& description_of(Algorithm algorithm) {
  for (const Description& row : table()) {
    if (row.algorithm == algorithm) return row;
  }
  throw std::logic_error("an algorithm has no row");
}

Algorithms forms_of(Algorithm algorithm) {
  if (algorithm < Algorithm::segmented_reduce) return {algorithm};
  Algorithms forms = every_algorithm();
  std::erase_if(forms, [=](Algorithm other) { return builder_of(other) != builder_of(algorithm); });
  return forms;
}

Algorithms every_algorithm() {
  Algorithms all;
  for (const Description& row : table()) all.push_back(row.algorithm);
  return all;
}

Algorithms every_build() {
  Algorithms all = every_algorithm();
  std::erase_if(all, [](Algorithm algorithm) {
    if (std::ranges::count(kScans, algorithm) != 0) return algorithm != Algorithm::inclusive_scan;
    return algorithm != forms_of(algorithm).front();
  });
  return all;
}

Algorithms every_family() {
  Algorithms all = every_build();
  const auto repeats = std::ranges::unique(all, {}, family_of);
  all.erase(repeats.begin(), repeats.end());
  return all;
}

Algorithms builds_with_operators() {
  return builds_where([](const Description& row) { return !row.operators.empty(); });
}

Algorithms builds_that_link_late() {
  return builds_where(
      [](const Description& row) { return !row.operators.empty() && !row.has(Role::search); });
}

Algorithms builds_with_storage() {
  return builds_where([](const Description& row) { return row.run.takes_storage; });
}

Algorithms algorithms_with_reference() {
  return builds_where([](const Description& row) { return row.reference != nullptr; });
}

Algorithms compactions() {
  return builds_where([](const Description& row) { return row.has(Use::compacted); });
}

Algorithms affordable(Target target, Algorithms builds) {
  if (target == Target::gpu) return builds;
  std::erase_if(builds, [](Algorithm algorithm) {
    return has_equal_segments(algorithm) || algorithm == Algorithm::segmented_sort;
  });
  return builds;
}

}  // namespace cccl_test
