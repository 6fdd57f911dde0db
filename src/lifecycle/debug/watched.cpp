#include "lifecycle/debug/watched.hpp"

#include <cccl/c/debug.h>

#include <algorithm>

#include "cuda/memory.hpp"
#include "lifecycle/debug/skipped.hpp"
#include "model/data_failure.hpp"
#include "model/host_memory.hpp"
#include "support/bytes.hpp"

namespace cccl_c::debug {
namespace {

// Far more than a float operator with a step gives by rounding, and far fewer than a wrong one.
constexpr uint64_t kItemsPerDoubt = 65536;
// Beyond those allowed. A wrong operator needs only one.
constexpr uint64_t kSpareDoubts = 256;
// So few elements of any size are too little work for a second thread.
constexpr uint64_t kMostForOneThread = 8;

DebugBuild make_build(const Target& target, const Program& original, const Call& call) {
  DebugBuild build{original.variant([](Recipe& recipe) {
    recipe.flags.emplace_back(kDebugFlag);
    // For compute-sanitizer. NVRTC refuses an option twice.
    const auto has_lines = [](std::string_view flag) {
      return flag.ends_with("lineinfo") || flag.ends_with("line-info") || flag == "-G" ||
             flag.ends_with("device-debug");
    };
    if (std::ranges::none_of(recipe.flags, has_lines)) recipe.flags.emplace_back("-lineinfo");
  })};
  const size_t count = original.spec().functions().size();
  if (count == 0) return build;
  const DebugFacts none(count);
  const Memory facts(target, count * sizeof none[0], none.data());
  if (target.inspect(build.program, call, cccl_rt::inspect_functions,
                     {.end = 1, .step = 1, .data = facts.data()})) {
    throw std::logic_error("describing the functions failed");
  }
  build.facts = facts.read<cccl_rt::FunctionFacts>(count);
  return build;
}

// Through one, a function can have effects.
bool holds_pointer(const Target& target, const void* state, size_t size) {
  for (size_t at = 0; at + sizeof(void*) <= size; at += sizeof(void*)) {
    const auto* word = read_as<const void*>(static_cast<const char*>(state) + at);
    if (word == nullptr) continue;
    if (host_can_read(word)) return true;
    if (target.scope != nullptr && cuda::locate(word).kind != cuda::Memory::unknown) return true;
  }
  return false;
}

bool lacks_operands(const cccl_rt::Report& report) {
  return report.values.count == 0 && fault_of(report) < cccl_rt::Fault::division;
}

}  // namespace

Watched::Watched(const Target& target, const Program& original, const Call& call)
    : target_(target),
      original_(original),
      build_(original.debug_build(DebugBuild::watched,
                                  [&] { return make_build(target, original, call); })),
      call_(call) {
  prepare_doubts();
  size_t function = 0;
  for (const Slot slot : slots_of(spec().operators)) {
    if (spec().operators[slot].function) wrap_operator(slot, facts().at(function++));
  }
  for (const std::vector<const Function*> all = spec().functions(); function < all.size();
       ++function) {
    if (all[function]->role == Role::read && facts().at(function).has_effects) {
      skipped_ |= CCCL_SKIPPED_SECOND_CALL;
    }
  }
  if (elements_hold_pointer()) {
    skipped_ |= CCCL_SKIPPED_SECOND_CALL;
    set_option(&cccl_rt::DebugOptions::calls_twice, false);
  }
  keep_input();
  for (const Function* each : spec().functions()) {
    if (each->code_type != CCCL_OP_CPP_SOURCE) skipped_ |= CCCL_SKIPPED_LTOIR_TYPES;
  }
}

void Watched::prepare_doubts() {
  const auto inspection = find_inspection(spec(), cccl_rt::inspect_doubts);
  if (!inspection) return;
  const uint64_t items = call_.shape.is_open ? call_.shape.count : call_.n;
  const uint64_t allowed = std::min<uint64_t>(items / kItemsPerDoubt, UINT32_MAX / 4);
  const uint64_t room =
      2 * allowed + (call_.shape.is_open ? kSpareDoubts : std::min(kSpareDoubts, items));
  const size_t size = spec().signature(inspection->op).operands[0].size;
  const cccl_rt::Doubts doubts{.allowed = static_cast<uint32_t>(allowed),
                               .room = static_cast<uint32_t>(room),
                               .operands = postponed_.emplace(target_, 3 * room * size).data()};
  doubts_.emplace(target_, sizeof doubts, &doubts);
}

// Gives it the bytes of a DebugFunction or a DebugFold.
void Watched::wrap_operator(Slot slot, const cccl_rt::FunctionFacts& facts) {
  const StateLayout& layout = spec().operators[slot].state;
  const Role role = spec().description->operators[slot].role;
  const std::optional<Type> result = spec().signature(slot).result;
  const void* state = call_.operators.at(slot);
  const bool calls_twice = !may_have_effects(role) ||
                           (!facts.has_effects && !holds_pointer(target_, state, layout.size));
  if (result && !calls_twice) skipped_ |= CCCL_SKIPPED_SECOND_CALL;
  if (result && result->is_struct() && !facts.knows_result) skipped_ |= CCCL_SKIPPED_STRUCT_MEMBERS;

  const cccl_rt::DebugOptions options{
      .doubts = doubts_ ? doubts_->data<cccl_rt::Doubts>() : nullptr,
      .calls_twice = calls_twice,
      .shows_operands = true};
  const size_t history = role == Role::fold && result ? 3 * result->size : 0;
  void* const bytes =
      keep(call_, &options, sizeof options, 4 * limits::kAlignment + layout.size + history);
  if (target_.scope == nullptr && !spec().description->has_segments &&
      call_.n <= kMostForOneThread) {
    static_cast<cccl_rt::DebugOptions*>(bytes)->history_home = bytes;
  }
  if (layout.size != 0) {
    const size_t offset = cccl_rt::ceil_div(sizeof options, layout.alignment) * layout.alignment;
    std::memcpy(static_cast<char*>(bytes) + offset, state, layout.size);
  }
  call_.operators.at(slot) = bytes;
}

bool Watched::elements_hold_pointer() const {
  const auto inspection = find_inspection(spec(), cccl_rt::inspect_addresses);
  if (!inspection) return false;
  const auto words_in = [&](Slot slot) {
    return spec().working_type(slot).size / sizeof(uint64_t);
  };
  const size_t count = words_in(inspection->iterator) +
                       (inspection->op == kNoSlot ? words_in(inspection->iterator - 1) : 0);
  const size_t bytes = count * sizeof(uint64_t);
  const Memory words(target_, bytes, std::vector(count, cccl_rt::kNothingFound).data());
  // The run will meet the failure of an iterator too.
  return inspect(inspection->kind, {.end = call_.n, .step = 1, .data = words.data()}) ||
         holds_pointer(target_, words.read<uint64_t>(count).data(), bytes);
}

// The search for the element of a failure needs the input, which a fold in place overwrites.
void Watched::keep_input() {
  const auto inspection = find_inspection(spec(), cccl_rt::inspect_suspects);
  if (!inspection || failure_state(spec(), call_) != FailureState::input_overwritten) return;
  const Slot slot = inspection->iterator;
  if (spec().iterators[slot].custom || call_.n == 0) return;
  const uint64_t count = has_offsets(spec()) ? std::min(call_.n, call_.limits.at(slot)) : call_.n;
  const size_t bytes = count * spec().iterators[slot].value.size;
  target_.copy(input_.emplace(target_, bytes).data(), call_.iterators.at(slot), bytes);
}

std::optional<RunFailure> Watched::inspect(cccl_rt::Inspection kind,
                                           const cccl_rt::InspectionArgs& args) const {
  Call call = call_;
  if (input_) {
    call.iterators.at(find_inspection(spec(), cccl_rt::inspect_suspects)->iterator) =
        input_->data();
  }
  return target_.inspect(build_.program, call, kind, args);
}

// A sort that can fail keeps a further copy of its data, for which the caller's storage has no
// room.
std::optional<RunFailure> Watched::run() const {
  Call call = call_;
  std::optional<Memory> more;
  if (spec().description->takes_storage) {
    Call query{.n = call.n, .shape = call.shape};
    const size_t room = original_.storage_bytes(query);
    if (build_.program->storage_bytes(query) > room) {
      call.storage_room = query.storage_room = room;
      call.more_storage = more.emplace(target_, build_.program->storage_bytes(query)).data();
    }
  }
  // A GPU that still has the input after a failure can afford to fetch the operands only then.
  const FailureState state = failure_state(spec(), call);
  const bool can_repeat =
      target_.scope != nullptr &&
      (state == FailureState::output_incomplete || state == FailureState::elements_kept) &&
      std::ranges::none_of(spec().description->operators, may_have_effects,
                           &OperatorParameter::role);
  if (!can_repeat) return target_.run(build_.program, call);
  set_option(&cccl_rt::DebugOptions::shows_operands, false);
  const std::optional<RunFailure> failure = target_.run(build_.program, call);
  set_option(&cccl_rt::DebugOptions::shows_operands, true);
  if (!failure || !lacks_operands(failure->report)) return failure;
  return target_.run(build_.program, call).value_or(*failure);
}

std::optional<RunFailure> Watched::judge_postponed() const {
  if (!doubts_) return std::nullopt;
  const cccl_rt::Doubts doubts = doubts_->read<cccl_rt::Doubts>(1).front();
  std::optional<RunFailure> failure =
      inspect(cccl_rt::inspect_doubts, {.end = std::min(doubts.postponed, doubts.room), .step = 1});
  if (!failure) return std::nullopt;
  if (fault_of(failure->report) != cccl_rt::Fault::not_associative) {
    note_skipped(CCCL_SKIPPED_FLOAT_FOLD, call_.function);
    return std::nullopt;
  }
  failure->state = failure_state(spec(), call_);
  return failure;
}

void Watched::set_option(bool cccl_rt::DebugOptions::*option, bool value) const {
  for (const Slot slot : slots_of(spec().operators)) {
    if (!spec().operators[slot].function) continue;
    static_cast<cccl_rt::DebugOptions*>(const_cast<void*>(call_.operators.at(slot)))->*option =
        value;
  }
}

Error Watched::explain(const RunFailure& failure) const {
  return run_failure(failure, spec(), build_.program->image().compiled.throwers,
                     target_.scope == nullptr, &facts());
}

}  // namespace cccl_c::debug
