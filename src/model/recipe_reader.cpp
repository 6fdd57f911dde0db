#include "model/recipe_reader.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "model/host_memory.hpp"
#include "model/limits.hpp"
#include "model/rules.hpp"
#include "model/spec_rules.hpp"

namespace cccl_c {
namespace {

std::string field(std::string_view argument, std::string_view name) {
  return fmt::format("{}.{}", argument, name);
}

template <class Entry>
void check_list(const Entry* list, size_t count, std::string_view argument) {
  if (count > limits::kListLength) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, argument, "has {} entries, but the limit is {}", count,
                  limits::kListLength)
        .hint("check that its count was initialised");
  }
  if (count != 0 && list == nullptr) {
    throw invalid(argument, "is NULL, but its count is {}", count)
        .hint("pass the array, or a count of 0");
  }
  if (count != 0) check_host_bytes(static_cast<const void*>(list), count * sizeof(Entry), argument);
}

std::string read_code(const void* code, size_t size, std::string_view argument) {
  require(code, argument, "C++ source or LTO-IR");
  if (size == 0) {
    throw invalid(argument, "has size 0").hint("pass its length in bytes, strlen(code) for source");
  }
  if (size > limits::kCodeBytes) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, argument, "has {} bytes, but the limit is {}", size,
                  limits::kCodeBytes)
        .hint("check that its size was initialised; pass large tables through a pointer in state");
  }
  check_host_bytes(code, size, argument);
  return {static_cast<const char*>(code), size};
}

class Reader {
 public:
  explicit Reader(bool links_later) : links_later_(links_later) {}

  Recipe read(const Description& description, const BuildArguments& arguments) {
    Spec& spec = recipe_.spec;
    spec = {.description = &description,
            .init = description.takes_init ? type_of(*arguments.init) : Type{},
            .init_kind = arguments.init_kind,
            .determinism = arguments.determinism,
            .options = arguments.options};

    // In argument order, since the first fault decides the status.
    const bool has_optional = std::ranges::any_of(slots_of(description.iterators), [&](Slot slot) {
      const cccl_iterator_t* given = arguments.iterators.at(slot);
      return description.iterators[slot].if_absent != nullptr && given != nullptr &&
             !is_null_pointer(*given);
    });
    for (const Slot slot : slots_of(description.iterators)) {
      const IteratorParameter& parameter = description.iterators[slot];
      const cccl_iterator_t* given = arguments.iterators.at(slot);
      spec.iterators.push_back(parameter.if_absent != nullptr && !has_optional ? Iterator::absent()
                               : given != nullptr ? read_iterator(*given, parameter)
                                                  : Iterator{spec.working_type(slot)});
    }
    const auto iterator_pieces = static_cast<ptrdiff_t>(pieces_.size());
    for (const Slot slot : slots_of(description.operators)) {
      spec.operators.push_back(read_operator(*arguments.operators.at(slot), slot));
    }
    std::rotate(pieces_.begin(), pieces_.begin() + iterator_pieces, pieces_.end());
    if (description.takes_init) read_type(spec.init, description.init_name);
    if (types_are_valid_) check_types_fit(spec, problems_);
    check_options(spec, problems_);
    arguments.check_rest(problems_);
    read_target(arguments.target);
    problems_.raise_if_any();
    if (const Function* host = spec.first_host_function(); host != nullptr && !recipe_.on_host()) {
      throw refusal(CCCL_ERROR_UNSUPPORTED, host->argument,
                    "is a host function, which a GPU cannot call")
          .hint("build with CCCL_CC_HOST, or pass source with cccl_make_source_op");
    }

    for (Piece& piece : pieces_) keep(std::move(piece));
    return std::move(recipe_);
  }

 private:
  void read_type(const Type& type, std::string_view argument) {
    types_are_valid_ &= problems_.check([&] { check_type(type, argument); });
  }

  void read_state(size_t size, size_t alignment, std::string_view argument, StateLayout& state) {
    state = StateLayout::padded(size, alignment);
    problems_.check([&] { check_state(state, argument); });
  }

  Iterator read_iterator(const cccl_iterator_t& from, const IteratorParameter& parameter) {
    const std::string_view argument = parameter.name;
    problems_.check([&] {
      check_enum(from.type, CCCL_ITERATOR, field(argument, "type"), "cccl_iterator_kind_t");
    });
    Iterator iterator{type_of(from.value_type)};
    read_type(iterator.value, field(argument, "value_type"));
    if (from.type != CCCL_ITERATOR) return iterator;
    Iterator::Custom& custom = iterator.custom.emplace(Iterator::Custom{});
    read_state(from.size, from.alignment, argument, custom.state);
    custom.advance = read_function(from.advance, field(argument, "advance"), Role::advance);
    custom.dereference = read_function(from.dereference, field(argument, "dereference"),
                                       dereference_role(parameter));
    return iterator;
  }

  // An operator whose kind is at fault is left as CCCL_STATELESS, so that it is reported once.
  Operator read_operator(const cccl_op_t& from, Slot slot) {
    const Spec& spec = recipe_.spec;
    const OperatorParameter& parameter = spec.description->operators[slot];
    const char* argument = parameter.name;
    const Signature signature = spec.signature(slot);
    if (!problems_.check([&] {
          check_enum(from.type, CCCL_MAXIMUM, argument, "cccl_op_kind_t");
          if (signature.has_struct()) return;
          check_op_kind(from.type, parameter.role, spec.description->name, argument);
        })) {
      return {};
    }
    Operator op{from.type};
    if (from.type > CCCL_STATEFUL) {
      if (!signature.has_struct()) return op;
      const auto operand = std::ranges::find_if(signature.operands, &Type::is_struct);
      const Type& type = operand != signature.operands.end() ? *operand : *signature.result;
      // A bad type is reported under its own name, and may not be meant as a struct.
      if (!Problems().check([&] { check_type(type, argument); })) return {};
      if (from.name == nullptr || *from.name == '\0') {
        problems_.add(invalid(argument,
                              "is {} with no name or code, but it is not built in for this {}",
                              name_of(from.type), type)
                          .hint("write the operator and pass it with cccl_make_source_op"));
        return {};
      }
    }
    op.function = read_function(from, argument, parameter.role);
    if (from.type != CCCL_STATEFUL) return op;
    op.function->stateful = true;
    read_state(from.size, from.alignment, argument, op.state);
    if (from.size == 0) {
      problems_.add(invalid(argument, "is CCCL_STATEFUL, but its state has size 0")
                        .hint("describe the state with cccl_make_stateful_op"));
    }
    return op;
  }

  Function read_function(const cccl_op_t& from, const std::string& argument, Role role) {
    Function function{.argument = argument, .role = role, .code_type = from.code_type};
    problems_.check([&] {
      const std::string name = field(argument, "name");
      require(from.name, name, "the name of the function that the code defines");
      check_host_bytes(from.name, 1, name);
      function.name.assign(from.name, strnlen(from.name, limits::kNameBytes + 1));
      check_name(function.name, name);
    });
    problems_.check([&] { read_extras(from, function); });
    problems_.check([&] {
      check_enum(from.code_type, CCCL_OP_HOST_LOOP, field(argument, "code_type"),
                 "cccl_op_code_type");
      const std::string code = field(argument, "code");
      if (function.is_host()) {
        require(from.code, code, "the address of a function");
        check_host_bytes(from.code, 1, code);
        function.address = from.code;
        return;
      }
      if (from.code_type == CCCL_OP_LTOIR && from.code_size == 0) {
        const bool could_link = recipe_.spec.description->links_late;
        if (links_later_ && could_link) return;
        throw invalid(code, "is {}", from.code == nullptr ? "NULL" : "empty: code_size is 0")
            .hint("pass the code and its size; {}",
                  could_link ? "to add LTO-IR later, use _compile and _link_ltoir"
                             : "this algorithm cannot link it later");
      }
      pieces_.push_back(
          {function.name, code, from.code_type, read_code(from.code, from.code_size, code)});
      function.code_size = from.code_size;
      function.code_hash = hash_code(pieces_.back().bytes);
    });
    return function;
  }

  void read_extras(const cccl_op_t& from, const Function& function) {
    const size_t count = from.num_extra_ltoirs;
    if (count == 0) return;
    const std::string list = field(function.argument, "extra_ltoirs");
    check_list(from.extra_ltoirs, count, list);
    check_list(from.extra_ltoir_sizes, count, field(function.argument, "extra_ltoir_sizes"));
    if (from.extra_code_types != nullptr) {
      check_list(from.extra_code_types, count, field(function.argument, "extra_code_types"));
    }
    for (size_t i = 0; i < count; ++i) {
      const auto type = from.extra_code_types != nullptr ? from.extra_code_types[i] : CCCL_OP_LTOIR;
      check_enum(type, CCCL_OP_CPP_SOURCE,
                 fmt::format("{}.extra_code_types[{}]", function.argument, i), "cccl_op_code_type");
      const std::string argument = fmt::format("{}[{}]", list, i);
      pieces_.push_back({fmt::format("{}_extra{}", function.name, i), argument, type,
                         read_code(from.extra_ltoirs[i], from.extra_ltoir_sizes[i], argument)});
    }
  }

  void keep(Piece piece) {
    std::vector<Piece>& kept = recipe_.pieces;
    const auto is_same = [&](const Piece& other) {
      return other.type == piece.type && other.bytes == piece.bytes;
    };
    if (std::ranges::any_of(kept, is_same)) return;
    const std::string name = piece.name;
    for (int i = 2; std::ranges::count(kept, piece.name, &Piece::name) != 0; ++i) {
      piece.name = fmt::format("{}_{}", name, i);
    }
    kept.push_back(std::move(piece));
  }

  void read_target(const TargetArguments& target) {
    problems_.check([&] { read_capability(target.cc_major, target.cc_minor); });
    const cccl_build_config* config = target.config;
    if (config != nullptr &&
        problems_.check([&] { check_host_bytes(config, sizeof *config, "config"); })) {
      read_strings(config->extra_compile_flags, config->num_extra_compile_flags,
                   "config.extra_compile_flags", recipe_.flags);
      read_strings(config->extra_include_dirs, config->num_extra_include_dirs,
                   "config.extra_include_dirs", recipe_.include_dirs);
    }
    constexpr std::array kPaths{"cub_path", "thrust_path", "libcudacxx_path", "ctk_path"};
    for (size_t i = 0; i < kPaths.size(); ++i) {
      if (target.paths.at(i) == nullptr) continue;
      problems_.check([&] {
        recipe_.include_dirs.emplace_back(read_string(target.paths.at(i), kPaths.at(i)));
      });
    }
    for (std::string& folder : recipe_.include_dirs) {
      if (folder.starts_with("-I")) folder.erase(0, folder.find_first_not_of(' ', 2));
    }
    std::erase(recipe_.include_dirs, "");
  }

  void read_capability(int major, int minor) {
    if (major < CCCL_CC_HOST || major > 99) {
      throw invalid("cc_major", "is {}, which is no compute capability", major)
          .hint("pass CCCL_CC_CURRENT, CCCL_CC_HOST, or a major version such as 9");
    }
    if (minor < 0 || minor > (major > 0 ? 9 : 0)) {
      throw invalid("cc_minor", "is {}, which does not go with cc_major {}", minor, major)
          .hint("pass one digit, or 0 with CCCL_CC_CURRENT and CCCL_CC_HOST");
    }
    recipe_.cc = major > 0 ? 10 * major + minor : major;
  }

  void read_strings(const char* const* list, size_t count, std::string_view argument,
                    std::vector<std::string>& to) {
    problems_.check([&] {
      check_list(list, count, argument);
      for (size_t i = 0; i < count; ++i) {
        to.emplace_back(read_string(list[i], fmt::format("{}[{}]", argument, i)));
      }
    });
  }

  bool links_later_;
  bool types_are_valid_ = true;
  Problems problems_;
  Recipe recipe_;
  std::vector<Piece> pieces_;
};

}  // namespace

Recipe read_recipe(const Description& description, const BuildArguments& arguments,
                   bool links_later) {
  return Reader(links_later).read(description, arguments);
}

std::vector<Piece> read_blobs(const void* const* blobs, const size_t* sizes, size_t count) {
  if (count == 0) throw invalid("count", "is 0").hint("pass the LTO-IR of the missing functions");
  check_list(blobs, count, "blobs");
  check_list(sizes, count, "sizes");
  Problems problems;
  std::vector<Piece> pieces;
  for (size_t i = 0; i < count; ++i) {
    problems.check([&] {
      const std::string argument = fmt::format("blobs[{}]", i);
      pieces.push_back({fmt::format("blob{}", i), argument, CCCL_OP_LTOIR,
                        read_code(blobs[i], sizes[i], argument)});
    });
  }
  problems.raise_if_any();
  return pieces;
}

uint64_t hash_code(std::string_view code) { return XXH3_64bits(code.data(), code.size()); }

}  // namespace cccl_c
