// Formats 1 and 2 of a serialized build, which hold a reduce, a scan or a merge sort. The structs
// here are frozen: their fields, in order, are the format.
#include "algorithms/catalog.hpp"
#include "algorithms/merge_sort/merge_sort.hpp"
#include "algorithms/reduce/reduce.hpp"
#include "algorithms/scan/scan.hpp"
#include "launch/grid_fold.hpp"
#include "launch/sort_tuning.hpp"
#include "lifecycle/archive.hpp"

namespace cccl_c {
namespace {

struct OldColumn {
  Iterator in;
  Iterator out;
};

// One set of tuning values for all three algorithms.
struct OldTuning {
  uint32_t threads, items, min_blocks, rows, blocks, steps, pack;
  uint32_t radix_threads, radix_items, radix_min_blocks;
  uint64_t radix_from, four_way_from;
  bool indirect, portable;
};

struct OldBuild {
  uint8_t algorithm;
  OldColumn data;
  std::optional<OldColumn> items;
  Operator op;
  Type operand;
  bool inclusive;
  OldTuning tuning;
  Image image;  // the fields that need no conversion
  std::string op_state;
};

struct OldFormat {
  template <class T>
  static void fields(auto each, T& x) {
    if constexpr (std::is_same_v<T, OldBuild>) {
      Recipe& recipe = x.image.recipe;
      jit::Compiled& compiled = x.image.compiled;
      each(recipe.cc, x.algorithm, x.data, x.items, x.op, x.operand, x.inclusive,
           recipe.spec.init_kind, recipe.spec.determinism, recipe.pieces, recipe.flags,
           recipe.include_dirs, x.tuning, compiled.kind, compiled.throwers, compiled.payload,
           x.op_state);
    } else if constexpr (std::is_same_v<T, OldColumn>) {
      each(x.in, x.out);
    } else if constexpr (std::is_same_v<T, OldTuning>) {
      each(x.threads, x.items, x.min_blocks, x.rows, x.blocks, x.steps, x.pack, x.radix_threads,
           x.radix_items, x.radix_min_blocks, x.radix_from, x.four_way_from, x.indirect,
           x.portable);
    } else {
      blob::shared_fields(each, x);
    }
  }
};

TuningWords convert(const OldTuning& old, const Algorithm* algorithm) {
  if (algorithm == &reduce::algorithm) {
    return words_of(GridFoldTuning{old.threads, {old.items, old.rows}, old.blocks, old.steps});
  }
  if (algorithm == &scan::algorithm) {
    return words_of(scan::Tuning{{old.threads, old.items, old.pack}, old.blocks});
  }
  return words_of(SortTuning{old.threads, old.items, old.min_blocks, old.rows, old.blocks,
                             old.four_way_from, old.radix_from, old.radix_threads, old.radix_items,
                             old.radix_min_blocks, old.indirect});
}

}  // namespace

blob::Contents read_old_format(uint64_t format, std::string_view fields) {
  blob::Reader<OldFormat> reader{fields};
  OldBuild old{};
  reader.visit(old);
  if (format >= 2) reader.visit(old.image.compiled.stack);
  reader.expect_end();

  const std::array algorithms{&reduce::algorithm, &scan::algorithm, &merge_sort::algorithm};
  const bool sorts = old.algorithm == 2;
  if (old.algorithm >= algorithms.size() ||
      (sorts ? old.operand != old.data.in.value : old.items.has_value())) {
    throw blob::damaged("describes no possible build");
  }
  const Algorithm* algorithm = algorithms.at(old.algorithm);
  Spec& spec = old.image.recipe.spec;
  spec.description = &algorithm->description;
  spec.operators = {old.op};
  if (sorts) {
    const OldColumn items = old.items.value_or(OldColumn{Iterator::absent(), Iterator::absent()});
    spec.iterators = {old.data.in, items.in, old.data.out, items.out};
  } else {
    spec.iterators = {old.data.in, old.data.out};
    spec.init = old.operand;
    spec.options = old.inclusive ? scan::kInclusive : scan::kExclusive;
  }
  if (!old.image.recipe.on_host()) old.image.tuning = convert(old.tuning, algorithm);
  old.image.portable = old.tuning.portable;
  return {algorithm, std::move(old.image), {old.op_state}};
}

}  // namespace cccl_c
