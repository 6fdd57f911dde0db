// Every built-in operator and ordering, on every primitive type.
#include "algorithms/fold.hpp"
#include "algorithms/sort.hpp"

using namespace cccl_test;

namespace {

void check_every_type(Target target, cccl_op_kind_t kind) {
  for (const cccl_type_enum primitive : kPrimitives) {
    if (!applies(kind, primitive)) continue;
    check_reduce_and_scan(target, size_t{0} + kind + primitive, builtin_fold(kind, primitive),
                          few_sizes(target, type(primitive).size));
  }
}

void check_every_key(Target target, cccl_op_kind_t order, bool with_items) {
  const std::array items{type(CCCL_UINT32), type(CCCL_UINT64), type(CCCL_UINT8), record(12, 4),
                         type(CCCL_INT16)};
  for (const cccl_type_enum key : kPrimitives) {
    const Sort sort = builtin_sort(order, key);
    check_sort(target, with_items ? sort.with_items(items[(key + 2) % items.size()]) : sort,
               few_sizes(target, type(key).size));
  }
}

}  // namespace

TARGET_TEST("PLUS on every type", "[builtin]") { check_every_type(target, CCCL_PLUS); }
TARGET_TEST("MULTIPLIES on every type", "[builtin]") { check_every_type(target, CCCL_MULTIPLIES); }
TARGET_TEST("MINIMUM on every type", "[builtin]") { check_every_type(target, CCCL_MINIMUM); }
TARGET_TEST("MAXIMUM on every type", "[builtin]") { check_every_type(target, CCCL_MAXIMUM); }
TARGET_TEST("LOGICAL_AND on every type", "[builtin]") {
  check_every_type(target, CCCL_LOGICAL_AND);
}
TARGET_TEST("LOGICAL_OR on every type", "[builtin]") { check_every_type(target, CCCL_LOGICAL_OR); }
TARGET_TEST("BIT_AND on every integer", "[builtin]") { check_every_type(target, CCCL_BIT_AND); }
TARGET_TEST("BIT_OR on every integer", "[builtin]") { check_every_type(target, CCCL_BIT_OR); }
TARGET_TEST("BIT_XOR on every integer", "[builtin]") { check_every_type(target, CCCL_BIT_XOR); }

TARGET_TEST("LESS sorts every key type", "[builtin][sort]") {
  check_every_key(target, CCCL_LESS, false);
}

TARGET_TEST("GREATER sorts every key type with items", "[builtin][sort]") {
  check_every_key(target, CCCL_GREATER, true);
}

TARGET_TEST("Integer extremes sort", "[builtin][sort]") {
  for (const cccl_type_enum key : {CCCL_INT8, CCCL_INT32, CCCL_INT64, CCCL_UINT64}) {
    check_sort(target, builtin_sort(CCCL_LESS, key).with_items(type(CCCL_UINT32)),
               few_sizes(target, type(key).size), {}, {Keys::special});
  }
}

TARGET_TEST("Any byte but zero is a true bool", "[builtin]") {
  const auto any_bytes = [](cccl_type_info element, size_t n, Random& random) {
    Array pool(element, 4);
    pool.bytes = {0, 1, 2, 0x80};
    return drawn_from(pool, n, random);
  };
  Fold count = builtin_fold(CCCL_PLUS, CCCL_INT32);
  count.in = type(CCCL_BOOLEAN);
  count.generate = [&, ordinary = count.generate](cccl_type_info element, size_t n,
                                                  Random& random) {
    return element.type == CCCL_BOOLEAN ? any_bytes(element, n, random)
                                        : ordinary(element, n, random);
  };
  check_reduce_and_scan(target, 0, count, few_sizes(target, 4));
}
