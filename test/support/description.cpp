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

Description scan(Algorithm algorithm, Description::Run run) {
  return {
      algorithm,
      FAMILY(scan, scan),
      BUILD(scan, scan, c.in, c.out, c.op, c.init.type, !is_exclusive(c.algorithm), c.init_kind),
      run,
      {{"d_in", &Call::in, Use::read_or_replaced}, {"d_out", &Call::out, Use::written}},
      {{"op", &Call::op, Role::fold}}};
}

std::vector<Description> make_table() {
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
  if (has(Role::order)) return argument.is_output();
  return argument.use == Use::compacted &&
         !(has(Role::fold) && argument.member == &Call::out_items);
}

const Description& description_of(Algorithm algorithm) {
  for (const Description& row : table()) {
    if (row.algorithm == algorithm) return row;
  }
  throw std::logic_error("an algorithm has no row");
}

Algorithms every_algorithm() {
  Algorithms all;
  for (const Description& row : table()) all.push_back(row.algorithm);
  return all;
}

Algorithms every_build() {
  Algorithms all = every_algorithm();
  std::erase_if(all, [](Algorithm algorithm) {
    return algorithm != Algorithm::inclusive_scan && std::ranges::count(kScans, algorithm) != 0;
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

Algorithms builds_with_storage() {
  return builds_where([](const Description& row) { return row.run.takes_storage; });
}

Algorithms algorithms_with_reference() {
  return builds_where([](const Description& row) { return row.reference != nullptr; });
}

Algorithms compactions() {
  return builds_where([](const Description& row) { return row.has(Use::compacted); });
}

}  // namespace cccl_test
