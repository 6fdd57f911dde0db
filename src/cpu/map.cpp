#include "cpu/map.hpp"

#include "cpu/exceptions.hpp"
#include "model/spec_rules.hpp"

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kTilesInTask = 4;

}  // namespace

uint64_t widest_element(const Spec& spec) {
  uint64_t widest = 1;
  for (const Slot slot : slots_of(spec.iterators)) {
    if (spec.description->iterators[slot].extent == Extent::fixed) continue;
    widest = std::max(widest, spec.working_type(slot).size);
  }
  return widest;
}

Mapper::Mapper(const Code& code, const Call& call, Slot slot, Slot input)
    : map_(code.steps.operators[slot].map),
      state_(call.operators.at(slot)),
      operand_(code.spec.working_type(code.spec.description->operators[slot].operand)),
      input_(input),
      divides_integers_(code.spec.divides_integers(slot)) {
  const Operator& op = code.spec.operators[slot];
  if (op.function || gives_truth(op.kind)) return;
  if (facts_of(code.spec.description->operators[slot].role).gives_truth) {
    to_truth_ = builtin_truth(operand_);
  }
}

void Mapper::operator()(uint64_t index, uint64_t count, void* first, const void* second,
                        void* results) const {
  if (divides_integers_) check_divisors(index, count, first, second);
  if (to_truth_ == nullptr) {
    return on_elements(input_, index, count, [&] { map_(state_, first, second, results, count); });
  }
  Value values;
  const Parts parts{count, sizeof values / operand_.size};
  for (uint64_t part = 0; part < parts.count(); ++part) {
    const uint64_t offset = parts.begin(part) * operand_.size;
    map_(state_, element(first, offset, 1),
         second != nullptr ? static_cast<const std::byte*>(second) + offset : nullptr, values.data,
         parts.size(part));
    to_truth_(values.data, 0, results, parts.begin(part), parts.size(part));
  }
}

void Mapper::check_divisors(uint64_t index, uint64_t count, const void* dividends,
                            const void* divisors) const {
  with_primitive(operand_, [&]<class T>(T) {
    using Word = cccl_rt::Word<sizeof(T)>;
    const auto* words = static_cast<const Word*>(divisors);
    const uint64_t zero = std::find(words, words + count, 0) - words;
    if (zero == count) return;
    cccl_rt::Report report{.what = describe(cccl_rt::Fault::division), .numbers = {index + zero}};
    report.values.set(0, static_cast<const Word*>(dividends)[zero], Word{});
    fail_task(report);
  });
}

void for_each_tile(const Code& code, const Call& call, Callback<uint64_t, uint64_t> visit) {
  const uint64_t size = widest_element(code.spec);
  const uint64_t tile = kTileBytes / size;
  const Parts parts{call.n, tile * kTilesInTask};
  TaskGroup(code, call, call.n * size).for_each(parts.count(), [&](uint64_t part) {
    for (uint64_t begin = parts.begin(part); begin < parts.end(part); begin += tile) {
      visit(begin, std::min(tile, call.n - begin));
    }
  });
}

}  // namespace cccl_c::cpu
