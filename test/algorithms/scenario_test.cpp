// Every algorithm that has a reference, over sizes, types, patterns and iterators.
#include "algorithms/scenario.hpp"

using namespace cccl_test;

namespace {

using Types = std::vector<std::pair<cccl_type_info, cccl_type_info>>;  // element and item

void check_types(Target target, const Types& types) {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    for (const auto& [element, item] : types) {
      check_scenario(target, {algorithm, element, item},
                     few_sizes(target, std::max(element.size, item.size)));
    }
  }
}

void check_tile_edges(Target target, cccl_type_info element) {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    // The tiles of element-wise algorithms are small powers of two.
    const auto sizes = description_of(algorithm).has(Use::compacted) ? tile_edges : many_sizes;
    check_scenario(target, {algorithm, element}, sizes(target, element.size));
  }
}

}  // namespace

TARGET_TEST("Maps and compactions of 4 bytes at tile edges", "[size][scenario]") {
  check_tile_edges(target, type(CCCL_INT32));
}

TARGET_TEST("Maps and compactions of 1 byte at tile edges", "[size][scenario]") {
  check_tile_edges(target, type(CCCL_INT8));
}

TARGET_TEST("Maps and compactions of 16 bytes at tile edges", "[size][scenario]") {
  check_tile_edges(target, record(16, 16));
}

GPU_TEST("Maps and compactions of 8 bytes at tile edges", "[size][scenario]") {
  check_tile_edges(target, type(CCCL_INT64));
}

TARGET_TEST("Compactions keep nothing, everything, or a share", "[pattern][scenario]") {
  for (const Algorithm algorithm : compactions()) {
    for (const cccl_type_info element : {type(CCCL_INT8), type(CCCL_INT32), record(16, 16)}) {
      check_scenario(target, {algorithm, element}, {1, 2, 33, 4097, 70'001, 200'003},
                     {Kept::none, Kept::few, Kept::half, Kept::most, Kept::all});
    }
  }
}

TARGET_TEST("Large maps and compactions", "[size][large][scenario]") {
  // On the GPU, more tiles than can be resident, and than one look-back step covers.
  const size_t n = target == Target::gpu ? 20'000'003 : 1'500'007;
  for (const Algorithm algorithm : algorithms_with_reference()) {
    check_scenario(target, {algorithm, type(CCCL_INT32)}, {n});
  }
}

// Tiles grow with the input. The last size is a multiple of most that the tuning could choose.
GPU_TEST("Large compactions of narrow and odd elements", "[size][large][scenario]") {
  for (const Algorithm algorithm : compactions()) {
    check_scenario(target, {algorithm, type(CCCL_INT8)}, {3'000'017, size_t{256} * 27'720});
    Scenario odd(algorithm, record(3, 1), type(CCCL_INT64));
    odd.iterators = 0b01001;
    check_scenario(target, odd, {4'500'007});
  }
}

GPU_TEST("Large compactions with long gaps", "[size][large][scenario]") {
  for (const Algorithm algorithm : compactions()) {
    check_scenario(target, {algorithm, record(16, 16)}, {2'000'003}, {Kept::none, Kept::all});
  }
}

TARGET_TEST("Maps and compactions of odd sizes", "[struct][scenario]") {
  check_types(target, {{record(3, 1), type(CCCL_FLOAT64)}, {record(12, 4), record(7, 1)}});
}

TARGET_TEST("Wide maps and compactions", "[struct][scenario]") {
  check_types(target, {{record(4096, 8), record(333, 1)}});
}

GPU_TEST("Maps and compactions of further small widths", "[struct][scenario]") {
  check_types(target, {{type(CCCL_INT16), type(CCCL_UINT8)},
                       {type(CCCL_UINT8), record(24, 8)},
                       {record(16, 4), type(CCCL_FLOAT16)}});
}

GPU_TEST("Maps and compactions of further large widths", "[struct][scenario]") {
  check_types(target, {{record(40, 8), record(128, 128)},
                       {record(100, 4), record(6, 2)},
                       {type(CCCL_FLOAT32), record(4096, 16)}});
}

TARGET_TEST("Maps and compactions go through iterators", "[iterator][scenario]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    Scenario scenario(algorithm, record(12, 4), type(CCCL_UINT16));
    const unsigned all = (1U << scenario.types.size()) - 1;
    for (const unsigned iterators : {all, all & 0b10101, all & 0b01010}) {
      scenario.iterators = iterators;
      check_scenario(target, scenario, (iterators == all ? many_sizes : few_sizes)(target, 12));
      if (all == 1) break;
    }
  }
}

TARGET_TEST("Compactions convert primitives to their outputs' types", "[conversion][scenario]") {
  for (const Algorithm algorithm : compactions()) {
    Scenario scenario(algorithm, type(CCCL_FLOAT32), type(CCCL_INT16));
    scenario.set_type(&Call::out, type(CCCL_INT8));
    scenario.set_type(&Call::out_items, type(CCCL_INT64));
    scenario.set_type(&Call::out_rest, type(CCCL_UINT32));
    scenario.set_type(&Call::counts, type(scenario.ops.size() == 2 ? CCCL_UINT32 : CCCL_INT64));
    if (scenario.description().has(Role::fold)) {
      Fold wider = builtin_fold(CCCL_PLUS, CCCL_INT64);
      wider.in = type(CCCL_INT16);
      scenario.use_fold(wider);
    }
    check_scenario(target, scenario, few_sizes(target, 8));
  }
}

// The kind is one that no role but a binary transform's or an equality's allows.
TARGET_TEST("Maps and compactions of structs ignore a built-in kind", "[code][scenario]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    Scenario scenario(algorithm, record(16, 16));
    for (cccl_op_t& op : scenario.ops) op.type = CCCL_MINUS;
    check_scenario(target, scenario, {5003});
  }
  // A struct result is enough.
  Scenario widening(Algorithm::unary_transform, type(CCCL_INT32), record(12, 4));
  widening.ops[0].type = CCCL_NEGATE;
  check_scenario(target, widening, {5003});
}

GPU_TEST("Maps and compactions take LTO-IR", "[code][scenario]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    Scenario scenario(algorithm, record(12, 4), type(CCCL_UINT32), Code::ltoir);
    scenario.iterators = 0b10101;
    scenario.iterator_code = Code::ltoir;
    check_scenario(target, scenario, few_sizes(target, 12));
  }
}

GPU_TEST("Portable maps and compactions", "[portable][scenario]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    Scenario scenario(algorithm, type(CCCL_INT32));
    scenario.portable = true;
    check_scenario(target, scenario, many_sizes(target, 4));
  }
}

GPU_TEST("Every map and compaction kernel runs", "[sanitize][scenario]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    check_scenario(target, {algorithm, type(CCCL_INT32)}, {0, 1, 1000, 1001, 140'001});
    if (description_of(algorithm).has(Role::fold)) {
      check_scenario(target, {algorithm, record(16, 16)}, {600'011});  // tiles of full size
    }
    check_scenario(target, {algorithm, record(3, 1), type(CCCL_INT8)}, {33, 70'001});
    Scenario wide(algorithm, record(1024, 8), record(12, 4));
    wide.iterators = 0b01010;
    check_scenario(target, wide, {150, 301});
  }
}
