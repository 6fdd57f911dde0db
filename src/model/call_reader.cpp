#include "model/call_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "model/host_memory.hpp"
#include "model/limits.hpp"
#include "model/recipe_reader.hpp"
#include "model/rules.hpp"

namespace cccl_c {
namespace {

template <class... Args>
Error not_as_built(std::string_view argument, fmt::format_string<Args...> format,
                   Args&&... args) noexcept {
  return refusal(CCCL_ERROR_TYPE_MISMATCH, argument, format, std::forward<Args>(args)...)
      .hint("pass what the build was made with, or make another build");
}

bool means_as_built(const cccl_op_t& op) {
  return op.type == CCCL_STATELESS && op.name == nullptr && op.code == nullptr;
}

// Compares descriptors with the build. Functions must be visited in the order of the spec's.
class Comparison {
 public:
  explicit Comparison(const Origin& origin) : origin_(origin) {}

  static void type(const cccl_type_info& info, const Type& built, std::string_view argument) {
    const Type given = type_of(info);
    if (given == built) return;
    check_type(given, argument);
    if (given.same_bytes_as(built)) {
      throw not_as_built(argument, "has alignment {}, but the build's {} has {}", given.alignment,
                         built, built.alignment);
    }
    throw not_as_built(argument, "has type {}, but the build is for {}", given, built);
  }

  void op(const cccl_op_t& given, const Spec& spec, Slot slot) {
    const Operator& built = spec.operators[slot];
    const char* argument = spec.description->operators[slot].name;
    const size_t index = built.function ? next_++ : 0;
    if (means_as_built(given)) return;
    if (given.type != built.kind) {
      check_enum(given.type, CCCL_MAXIMUM, argument, "cccl_op_kind_t");
      // With a struct, every kind but one means CCCL_STATELESS.
      if (given.type == CCCL_STATEFUL || built.kind == CCCL_STATEFUL ||
          !spec.signature(slot).has_struct()) {
        throw not_as_built(argument, "is {}, but the build is for {}", name_of(given.type),
                           name_of(built.kind));
      }
    }
    if (built.function) function(given, *built.function, index);
    if (built.kind == CCCL_STATEFUL) state(given.size, given.alignment, built.state, argument);
  }

  void iterator(const cccl_iterator_t& given, const Iterator& built, std::string_view argument) {
    const size_t index = next_;
    if (built.custom) next_ += 2;
    if (given.type != (built.custom ? CCCL_ITERATOR : CCCL_POINTER)) {
      check_enum(given.type, CCCL_ITERATOR, argument, "cccl_iterator_kind_t");
      throw not_as_built(argument, "is {}, but the build is for {}",
                         built.custom ? "a pointer" : "an iterator",
                         built.custom ? "an iterator" : "a pointer");
    }
    type(given.value_type, built.value, argument);
    if (!built.custom) return;
    state(given.size, given.alignment, built.custom->state, argument);
    function(given.advance, built.custom->advance, index);
    function(given.dereference, built.custom->dereference, index + 1);
  }

 private:
  static void state(size_t size, size_t alignment, const StateLayout& built,
                    std::string_view argument) {
    if (StateLayout::padded(size, alignment) != built) {
      throw not_as_built(argument,
                         "has state of size {} and alignment {}, but the build's has {} and {}",
                         size, alignment, built.size, built.alignment);
    }
  }

  void function(const cccl_op_t& given, const Function& built, size_t index) const {
    // Bindings compile one function many times, each under a fresh name, and share its build.
    if (built.code_type == CCCL_OP_LTOIR && given.code_type == CCCL_OP_LTOIR) return;
    const auto [built_name, built_code] = index < origin_.names_and_code.size()
                                              ? origin_.names_and_code[index]
                                              : std::pair<const char*, const char*>{};
    if (given.name != nullptr && given.name != built_name) {
      check_host_bytes(given.name, 1, built.argument);
      const std::string_view name(given.name, strnlen(given.name, limits::kNameBytes));
      if (name != built.name) {
        throw not_as_built(built.argument, R"(is "{}", but the build is for "{}")", name,
                           built.name);
      }
    }
    if (given.code == nullptr) return;
    const bool is_host = built.is_host() || is_host_code(given.code_type);
    // Code that was linked in later cannot be compared.
    if (!is_host && (given.code_size == 0 || built.code_size == 0)) return;
    bool differs = given.code_type != built.code_type ||
                   (is_host ? given.code != built.address : given.code_size != built.code_size);
    if (!differs && !is_host && given.code != built_code) {
      check_host_bytes(given.code, given.code_size, built.argument);
      differs = hash_code({given.code, given.code_size}) != built.code_hash;
    }
    if (differs) {
      throw not_as_built(built.argument, "has other code for \"{}\" than the build", built.name);
    }
  }

  const Origin& origin_;
  size_t next_ = 0;
};

void check_init(const RunArguments& arguments, const Spec& spec) {
  if (arguments.init != nullptr) Comparison::type(arguments.init->type, spec.init, "init");
  if (const cccl_iterator_t* future = arguments.future_init) {
    check_enum(future->type, CCCL_ITERATOR, "init", "cccl_iterator_kind_t");
    if (future->type == CCCL_ITERATOR) {
      throw refusal(CCCL_ERROR_UNSUPPORTED, "init", "is an iterator, but it must be a CCCL_POINTER")
          .hint("pass a pointer to the value");
    }
    Comparison::type(future->value_type, spec.init, "init");
  }
}

void check_absent(const cccl_iterator_t& given, const IteratorParameter& parameter) {
  if (is_null_pointer(given)) return;
  throw refusal(CCCL_ERROR_TYPE_MISMATCH, parameter.name, "is given, but the build {}",
                parameter.if_absent)
      .hint("NULL {} pointers at build mean that it {}; build with pointers that are not NULL",
            parameter.noun, parameter.if_absent);
}

bool has_items_in_memory(const Spec& spec) {
  return std::ranges::any_of(slots_of(spec.iterators), [&](Slot slot) {
    const IteratorParameter& parameter = spec.description->iterators[slot];
    return parameter.access != Access::write && !spec.iterators[slot].custom &&
           !spec.iterators[slot].is_absent();
  });
}

// What Call::limits holds before the target's memory is looked at.
uint64_t limit_of(const Spec& spec, const Call& call, Slot slot) {
  const IteratorParameter& parameter = spec.description->iterators[slot];
  const Iterator& iterator = spec.iterators[slot];
  if (parameter.element == Element::count && iterator.value.size == 4) {
    return iterator.value.greatest();
  }
  const bool is_null = !iterator.custom && call.iterators.at(slot) == nullptr;
  if (parameter.extent == Extent::items && call.shape.is_open) return is_null ? 0 : limits::kItems;
  return parameter.extent == Extent::compacted && is_null ? 0 : call.n;
}

// Kernels take a state with its tail padding, so one that lacks it is copied.
void* read_state(const void* state, size_t size, const StateLayout& built,
                 std::string_view argument, Call& call) {
  if (state == nullptr || !host_can_read(state, size)) {
    const std::string name = fmt::format("{}.state", argument);
    require(state, name, "the address of the state, in host memory");
    check_host_bytes(state, size, name);
  }
  if (size == built.size) return const_cast<void*>(state);
  const auto& copy = call.padded_states.emplace_back(std::make_shared<char[]>(built.size));
  return std::memcpy(copy.get(), state, size);
}

}  // namespace

Origin origin_of(const BuildArguments& arguments, const Spec& spec) {
  Origin origin;
  const auto note = [&](const cccl_op_t& op) {
    origin.names_and_code.emplace_back(op.name, op.code);
  };
  for (const Slot slot : slots_of(spec.operators)) {
    const cccl_op_t& op = *arguments.operators.at(slot);
    if (spec.operators[slot].function) note(op);
    std::string& state = origin.op_states.emplace_back();
    if (op.type != CCCL_STATEFUL || op.state == nullptr) continue;
    check_host_bytes(op.state, op.size,
                     fmt::format("{}.state", spec.description->operators[slot].name));
    state.assign(static_cast<const char*>(op.state), op.size);
    state.resize(spec.operators[slot].state.size);
  }
  for (const Slot slot : slots_of(spec.iterators)) {
    if (!spec.iterators[slot].custom) continue;
    note(arguments.iterators.at(slot)->advance);
    note(arguments.iterators.at(slot)->dereference);
  }
  return origin;
}

void check_against_build(const RunArguments& arguments, const Spec& spec, const Origin& origin) {
  const Description& description = *spec.description;
  if (description.check_run != nullptr) description.check_run(spec, arguments);

  // The operators' functions come first in the spec, but their faults come after the iterators'.
  Comparison compare(origin);
  std::array<Problems, kMostOperators> op_problems;
  for (const Slot slot : slots_of(spec.operators)) {
    op_problems.at(slot).check([&] { compare.op(*arguments.operators.at(slot), spec, slot); });
  }
  Problems problems;
  for (const Slot slot : slots_of(spec.iterators)) {
    const cccl_iterator_t& given = *arguments.iterators.at(slot);
    const Iterator& built = spec.iterators[slot];
    problems.check([&] {
      built.is_absent() ? check_absent(given, description.iterators[slot])
                        : compare.iterator(given, built, description.iterators[slot].name);
    });
  }
  problems.check([&] { check_item_count(arguments.n, "num_items", has_items_in_memory(spec)); });
  if (description.count != nullptr) {
    problems.check([&] { check_item_count(arguments.shape.count, description.count, false); });
  }
  for (Problems& of_op : op_problems) problems.check([&] { of_op.raise_if_any(); });
  problems.check([&] { check_init(arguments, spec); });
  problems.raise_if_any();
}

Call read_call(const RunArguments& arguments, const Spec& spec, const Origin& origin,
               Regions& regions) {
  Call call{.function = arguments.function,
            .n = arguments.n,
            .shape = arguments.shape,
            .options = arguments.options,
            .parameters = arguments.parameters,
            .storage = arguments.storage,
            .stream = arguments.stream};
  Problems problems;
  for (const Slot slot : slots_of(spec.iterators)) {
    const cccl_iterator_t& given = *arguments.iterators.at(slot);
    const Iterator& built = spec.iterators[slot];
    const char* name = spec.description->iterators[slot].name;
    problems.check([&] {
      if (!built.custom) {
        call.iterators.at(slot) = given.state;
        if (!built.is_absent()) regions.add(spec, call, slot, name);
      } else if (built.custom->state.size != 0) {
        call.iterators.at(slot) =
            read_state(given.state, given.size, built.custom->state, name, call);
      }
    });
    call.limits.at(slot) = limit_of(spec, call, slot);
  }
  for (const Slot slot : slots_of(spec.operators)) {
    const StateLayout& built = spec.operators[slot].state;
    if (built.size == 0) continue;
    const cccl_op_t& op = *arguments.operators.at(slot);
    const char* name = spec.description->operators[slot].name;
    const std::string& kept = origin.op_states.at(slot);
    problems.check([&] {
      call.operators.at(slot) =
          means_as_built(op)
              ? read_state(kept.empty() ? nullptr : kept.data(), built.size, built, name, call)
              : read_state(op.state, op.size, built, name, call);
    });
  }
  problems.check([&] {
    if (arguments.init != nullptr) {
      call.init = arguments.init->state;
      require(call.init, "init.state", "the address of the initial value, in host memory");
      check_host_bytes(call.init, spec.init.size, "init.state");
    } else if (arguments.future_init != nullptr) {
      call.init = arguments.future_init->state;
      regions.add({.argument = "init",
                   .data = call.init,
                   .count = call.n != 0 ? 1U : 0U,
                   .type = &spec.init,
                   .slot = kInit});
    }
  });
  problems.raise_if_any();
  return call;
}

}  // namespace cccl_c
