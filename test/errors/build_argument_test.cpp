// Every argument of the build functions.
#include "errors/trial.hpp"
#include "support/operators.hpp"

using namespace cccl_test;

namespace {

using Mistakes = std::vector<BuildMistake>;
using Parts = std::vector<std::string>;

template <class Enum>
Enum bad(int value) {
  return static_cast<Enum>(value);
}

void add_type_mistakes(Mistakes& table, const std::string& name,
                       const std::function<cccl_type_info&(Call&)>& field) {
  const auto row = [&](cccl_type_info type, const Fails& expected) {
    table.push_back({fill_in("$0 has size $1, alignment $2 and kind $3",
                             {name, type.size, type.alignment, int{type.type}}),
                     [=](Call& call) { field(call) = type; }, expected});
  };
  row({4, 4, bad<cccl_type_enum>(99)}, invalid(name, {"99", "cccl_type_enum"}));
  row({4, 4, bad<cccl_type_enum>(-1)}, invalid(name, {"-1"}));
  row({2, 4, CCCL_INT32}, invalid(name, {"int32", "size 2"}));
  row({4, 3, CCCL_INT32}, invalid(name, {"alignment 3"}));
  row({0, 0, CCCL_INT8}, invalid(name, {"size 0"}));
  row({0, 4, CCCL_STORAGE}, invalid(name, {"size 0"}));
  row({12, 3, CCCL_STORAGE}, invalid(name, {"alignment 3"}));
  row({12, 0, CCCL_STORAGE}, invalid(name, {"alignment 0"}));
  row({12, 8, CCCL_STORAGE}, invalid(name, {"size 12", "alignment 8"}));
  row({4100, 4, CCCL_STORAGE}, unsupported(name, {"4100", "4096"}));
  row({256, 256, CCCL_STORAGE}, unsupported(name, {"256", "128"}));
}

// `field` first makes the call one that has this function.
void add_function_mistakes(Mistakes& table, const std::string& name,
                           const std::function<cccl_op_t&(Call&)>& field) {
  const auto row = [&](const char* what, const std::function<void(cccl_op_t&)>& spoil,
                       const Fails& expected) {
    table.push_back({name + ": " + what, [=](Call& call) { spoil(field(call)); }, expected});
  };
  const auto named = [&](const char* text) {
    row(
        text, [=](cccl_op_t& op) { op.name = text; }, invalid(name + ".name", {text}));
  };
  static const char* piece = "int x;";
  static const char* no_piece = nullptr;
  static size_t size = 6;
  static auto code_type = bad<cccl_op_code_type>(5);
  const auto extra = [](const char** pieces, size_t* sizes, size_t count,
                        cccl_op_code_type* types = nullptr) {
    return [=](cccl_op_t& op) {
      op.extra_ltoirs = pieces;
      op.extra_ltoir_sizes = sizes;
      op.num_extra_ltoirs = count;
      op.extra_code_types = types;
    };
  };
  for (const char* text : {"", "2fast", "my op", "ns::add", "add(); int x", "%s%n{}", "größer"}) {
    named(text);
  }
  // clang-format off
  row("no name", [](cccl_op_t& op) { op.name = nullptr; }, invalid(name + ".name", {"NULL"}));
  row("long name", [](cccl_op_t& op) { op.name = keep(std::string(1025, 'a')); },
      unsupported(name + ".name", {"1024"}));
  row("no code", [](cccl_op_t& op) { op.code = nullptr; }, invalid(name + ".code", {"NULL"}));
  row("no code size", [](cccl_op_t& op) { op.code_size = 0; }, invalid(name + ".code", {"size 0"}));
  row("huge code", [](cccl_op_t& op) { op.code_size = size_t{1} << 40; },
      unsupported(name + ".code", {"1099511627776"}));
  row("code type", [](cccl_op_t& op) { op.code_type = bad<cccl_op_code_type>(7); },
      invalid(name + ".code_type", {"7"}));
  // clang-format on
  row("no pieces", extra(nullptr, &size, 1), invalid(name + ".extra_ltoirs", {"NULL"}));
  row("no sizes", extra(&piece, nullptr, 1), invalid(name + ".extra_ltoir_sizes", {"NULL"}));
  row("stray sizes", extra(&piece, reinterpret_cast<size_t*>(8), 1),
      invalid(name + ".extra_ltoir_sizes", {"0x8"}));
  row("a NULL piece", extra(&no_piece, &size, 1), invalid(name + ".extra_ltoirs[0]", {"NULL"}));
  row("many pieces", extra(&piece, &size, 99999), unsupported(name + ".extra_ltoirs", {"99999"}));
  row("piece type", extra(&piece, &size, 1, &code_type),
      invalid(name + ".extra_code_types[0]", {"5"}));
}

// `describe` gives the call a state of this size and alignment.
void add_state_mistakes(Mistakes& table, const std::string& name,
                        const std::function<void(Call&, size_t, size_t)>& describe) {
  const auto row = [&](size_t size, size_t alignment, const Fails& expected) {
    table.push_back({fill_in("$0 has state of size $1 and alignment $2", {name, size, alignment}),
                     [=](Call& call) { describe(call, size, alignment); }, expected});
  };
  row(8, 0, invalid(name, {"alignment 0"}));
  row(12, 3, invalid(name, {"alignment 3"}));
  row(8192, 8, unsupported(name, {"8192", "4096"}));
  row(SIZE_MAX, 8, invalid(name, {"18446744073709551615"}));
}

BuildMistake with_flag(const char* flag) {
  const auto flags = std::make_shared<const char*>(flag);
  return {flag,
          [=](Call& call) {
            call.config = {flags.get(), 1, nullptr, 0};
          },
          invalid("config.extra_compile_flags", {flag})};
}

// Of all but counts, positions and flags.
void set_types(Call& call, cccl_type_info type) {
  for (const IteratorArgument& argument : iterator_arguments(call.algorithm)) {
    const bool is_bound = call.algorithm == Algorithm::binary_search && argument.is_output();
    if (argument.use == Use::counts || argument.use == Use::offsets || is_bound) continue;
    if (argument.name != "d_flags") (call.*argument.member).value_type = type;
  }
  call.init.type = type;
}

void add_kind_mistakes(Mistakes& table, const OperatorArgument& argument) {
  const std::string& name = argument.name;
  const Role role = argument.role;
  const auto row = [&](cccl_op_kind_t kind, const Fails& expected, cccl_type_info type) {
    table.push_back({fill_in("$0 has kind $1, on type $2", {name, int{kind}, int{type.type}}),
                     [=](Call& call) {
                       use_source(call);
                       set_types(call, type);
                       call.*argument.member = cccl_make_builtin_op(kind);
                     },
                     expected});
  };
  const cccl_type_info integer = cccl_make_type(CCCL_INT32);
  row(bad<cccl_op_kind_t>(24), invalid(name, {"24", "cccl_op_kind_t"}), integer);
  row(bad<cccl_op_kind_t>(-3), invalid(name, {"-3"}), integer);
  for (const cccl_op_kind_t kind : builtin_kinds()) {
    const std::string text = name_of(kind);
    if (!is_allowed(kind, role)) {
      const bool is_order_for_fold = role == Role::fold && kind == CCCL_LESS;
      row(kind,
          invalid(name, {text, role == Role::order ? "CCCL_LESS"
                               : is_order_for_fold ? "associative"
                                                   : ""}),
          integer);
      continue;
    }
    row(kind, invalid(name, {"12-byte struct"}), cccl_make_struct_type(12, 4));
    if (role == Role::predicate || role == Role::second_predicate) {
      if (kind != CCCL_LOGICAL_NOT) row(kind, mismatch(name, {text, "int32"}), integer);
    } else if (!applies(kind, CCCL_FLOAT32)) {
      row(kind, mismatch(name, {text, "float32"}), cccl_make_type(CCCL_FLOAT32));
    }
  }
}

}  // namespace

TARGET_TEST("A build refuses bad types", "[build]") {
  for (const Algorithm algorithm : every_build()) {
    Mistakes table;
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      if (!argument.is_built) continue;
      add_type_mistakes(
          table, argument.name + ".value_type", [=](Call & call) -> auto& {
            return (call.*argument.member).value_type;
          });
    }
    if (init_kind_of(algorithm) != CCCL_NO_INIT) {
      const bool takes_type_alone =
          has_equal_segments(algorithm) || (has_offsets(algorithm) && !is_reduce(algorithm));
      add_type_mistakes(
          table, takes_type_alone ? "init_type" : "init",
          [](Call & call) -> auto& { return call.init.type; });
    }
    check_mistakes(Sample(target, algorithm), table);
  }
}

TARGET_TEST("A build refuses bad iterators", "[build]") {
  for (const Algorithm algorithm : every_build()) {
    Mistakes table;
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      if (!argument.is_built) continue;
      const auto custom = [=](Call& call) -> cccl_iterator_t& {
        return call.*argument.member = array_iterator(nullptr, argument.is_output());
      };
      table.push_back({"kind",
                       [=](Call& call) { custom(call).type = bad<cccl_iterator_kind_t>(2); },
                       invalid(argument.name + ".type", {"2", "cccl_iterator_kind_t"})});
      add_function_mistakes(
          table,
          argument.name + ".advance", [=](Call & call) -> auto& { return custom(call).advance; });
      add_function_mistakes(
          table, argument.name + ".dereference", [=](Call & call) -> auto& {
            return custom(call).dereference;
          });
      add_state_mistakes(table, argument.name, [=](Call& call, size_t size, size_t alignment) {
        custom(call).size = size;
        (call.*argument.member).alignment = alignment;
      });
      const bool has_init = init_kind_of(algorithm) != CCCL_NO_INIT;
      if (has_init ? !argument.is_output() : !description_of(algorithm).receives_copies(argument))
        continue;
      table.push_back({"an output iterator of another type",
                       [=](Call& call) { custom(call).value_type = cccl_make_type(CCCL_FLOAT64); },
                       mismatch(argument.name, {"float64", "int32"})});
    }
    check_mistakes(Sample(target, algorithm), table);
  }
}

TARGET_TEST("A build refuses bad operators", "[build]") {
  for (const Algorithm algorithm : builds_with_operators()) {
    Mistakes table;
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      const std::string& name = argument.name;
      const auto source = [=](Call& call) -> cccl_op_t& {
        return call.*argument.member = sample_op(argument.role);
      };
      const auto stateful = [=](Call& call, size_t size, size_t alignment) {
        cccl_op_t& op = source(call);
        op = cccl_make_stateful_op(op, nullptr, size, alignment);
      };
      table.push_back(
          {"a zeroed operator", [=](Call& call) { source(call) = {}; }, invalid(name, {"NULL"})});
      table.push_back({"stateful with no state", [=](Call& call) { stateful(call, 0, 4); },
                       invalid(name, {"size 0"})});
      add_kind_mistakes(table, argument);
      add_function_mistakes(table, name, source);
      add_state_mistakes(table, name, stateful);
    }
    check_mistakes(Sample(target, algorithm), table);
  }
}

TARGET_TEST("A build refuses types that do not fit each other", "[build]") {
  const cccl_type_info twelve = cccl_make_struct_type(12, 4);
  for (const Algorithm algorithm : every_build()) {
    const Description& description = description_of(algorithm);
    Mistakes table;
    for (const IteratorArgument& argument : description.iterators) {
      if (!argument.is_built || argument.use == Use::offsets) continue;
      const auto row = [&](cccl_type_info type, const Parts& parts) {
        table.push_back({fill_in("$0 is $1", {argument.name, parts[0]}),
                         [=](Call& call) { (call.*argument.member).value_type = type; },
                         mismatch(argument.name, parts)});
      };
      if (argument.use == Use::counts) {
        row(cccl_make_type(CCCL_INT16), {"int16"});
        row(cccl_make_type(CCCL_FLOAT32), {"float32"});
        row(cccl_make_type(CCCL_BOOLEAN), {"bool"});
        row(cccl_make_struct_type(8, 8), {"8-byte struct"});
      } else if (argument.name == "d_flags") {
        row(twelve, {"12-byte struct"});
      } else if (description.receives_copies(argument) ||
                 (description.has(Role::fold) && argument.use != Use::compacted &&
                  argument.name != "d_keys_in")) {
        row(twelve, {"12-byte struct", "int32"});
      }
      if (!description.receives_copies(argument) &&
          !(description.has(Role::fold) && argument.use == Use::written))
        continue;
      table.push_back({"structs of two sizes",
                       [=](Call& call) {
                         use_source(call);
                         set_types(call, twelve);
                         (call.*argument.member).value_type.size = 16;
                       },
                       mismatch(argument.name, {"12-byte", "16-byte"})});
    }
    check_mistakes(Sample(target, algorithm), table);
  }
}

TARGET_TEST("A transform's built-in converts nothing", "[build]") {
  for (const Algorithm algorithm : {Algorithm::unary_transform, Algorithm::binary_transform}) {
    const cccl_op_kind_t test =
        algorithm == Algorithm::unary_transform ? CCCL_LOGICAL_NOT : CCCL_LESS;
    Mistakes table{{"a truth value as an integer", [=](Call& call) { call.op.type = test; },
                    mismatch("", {name_of(test), "int32", "bool"})}};
    for (const IteratorArgument& argument : iterator_arguments(algorithm)) {
      table.push_back(
          {argument.name + " is wider",
           [=](Call& call) { (call.*argument.member).value_type = cccl_make_type(CCCL_INT64); },
           mismatch("", {"int32", "int64"})});
    }
    check_mistakes(Sample(target, algorithm), table);
  }
}

// Each operator is compiled for its own role, and named when it is at fault.
TARGET_TEST("A build refuses code that does not compile or has another signature", "[build]") {
  for (const Algorithm algorithm : algorithms_with_reference()) {
    if (operator_arguments(algorithm).empty()) continue;
    const OperatorArgument& argument = operator_arguments(algorithm).back();
    const std::string name = sample_name(argument.role);
    for (const bool is_misdeclared : {false, true}) {
      INFO(builder_of(algorithm) << (is_misdeclared ? " with one parameter too many" : ""));
      Sample sample(target, algorithm);
      sample.call.*argument.member =
          make_op(Code::source, name,
                  is_misdeclared ? sample_source(argument.role, "", "int* unused")
                                 : sample_source(argument.role, "Flaot x;"));
      Build build(algorithm);
      CHECK_THAT(attempt([&] { return try_build(&build.result, sample.call); }),
                 Fails(CCCL_ERROR_COMPILATION)
                     .naming(argument.name)
                     .saying({name + (is_misdeclared ? ".cu:1" : ".cu:2"),
                              is_misdeclared ? "wrong signature" : "Flaot"}));
      CHECK(is_zeroed(build.result, algorithm));
    }
  }
}

TARGET_TEST("A build refuses bad options", "[build]") {
  static const char* no_text = nullptr;
  alignas(char*) static char one_string[] = "-O3 -DFAST=1";
  const auto config = [](cccl_build_config given) {
    return [=](Call& call) { call.config = given; };
  };
  const auto cc = [](int major, int minor) {
    return [=](Call& call) {
      call.cc_major = major;
      call.cc_minor = minor;
    };
  };
  for (const Algorithm algorithm : every_build()) {
    Mistakes table{
        {"cc -2", cc(-2, 0), invalid("cc_major", {"-2"})},
        {"cc 900", cc(900, 0), invalid("cc_major", {"900"})},
        {"cc 9.10", cc(9, 10), invalid("cc_minor", {"10"})},
        {"cc 9.-1", cc(9, -1), invalid("cc_minor", {"-1"})},
        {"a minor version of the CPU", cc(CCCL_CC_HOST, 5), invalid("cc_minor", {"5"})},
        {"cc 3.5", cc(3, 5), unsupported("cc_major", {"3.5", "7.5", "9.0"})},
        {"cc 90.0", cc(90, 0), unsupported("cc_major", {"90.0", "9.0"})},
        {"no flags", config({nullptr, 2}), invalid("config.extra_compile_flags", {"NULL", "2"})},
        {"a NULL flag", config({&no_text, 1}), invalid("config.extra_compile_flags[0]", {"NULL"})},
        {"a string for the list of flags", config({reinterpret_cast<const char**>(one_string), 1}),
         invalid("config.extra_compile_flags[0]", {"host memory"})},
        {"a number for a path",
         [](Call& call) { call.paths[3] = reinterpret_cast<const char*>(9); },
         invalid("ctk_path", {"0x9"})},
        {"many flags", config({&no_text, 5000}),
         unsupported("config.extra_compile_flags", {"5000"})},
        {"no folders", config({nullptr, 0, nullptr, 3}),
         invalid("config.extra_include_dirs", {"3"})},
        {"a NULL folder", config({nullptr, 0, &no_text, 1}),
         invalid("config.extra_include_dirs[0]")},
        with_flag("--no-such-flag"),
        with_flag("O3"),
        with_flag("-arch=sm_80"),
    };
    if (algorithm == Algorithm::reduce) {
      table.push_back({"determinism", [](Call& c) { c.determinism = bad<cccl_determinism_t>(3); },
                       invalid("determinism", {"3"})});
    } else if (algorithm == Algorithm::inclusive_scan) {
      table.push_back({"init kind", [](Call& call) { call.init_kind = bad<cccl_init_kind_t>(3); },
                       invalid("init_kind", {"3"})});
      table.push_back({"exclusive with no init",
                       [](Call& call) {
                         call.algorithm = Algorithm::exclusive_scan;
                         call.init_kind = CCCL_NO_INIT;
                       },
                       invalid("init_kind", {"CCCL_NO_INIT", "exclusive"})});
    }
    check_mistakes(Sample(target, algorithm), table);
  }
}

TARGET_TEST("Several bad arguments are all listed under the first one's status", "[build]") {
  Sample sample(target, Algorithm::reduce);
  sample.call.in.value_type = cccl_make_struct_type(8192, 8);
  sample.call.out.value_type.alignment = 3;
  sample.call.op.type = CCCL_MINUS;
  sample.call.cc_minor = 77;
  BuildResult result;
  const Outcome outcome = attempt([&] { return try_build(&result, sample.call); });
  CHECK_THAT(outcome, unsupported("d_in", {"8192", "d_out", "CCCL_MINUS", "cc_minor is 77"}));
  int others = 0;
  for (size_t i = 0; const auto* other = cccl_error_diagnostic(outcome.error.get(), i); ++i) {
    CHECK(*other->file == 0);
    if (other->severity == CCCL_SEVERITY_ERROR) ++others;
  }
  CHECK(others == 3);
}

TEST_CASE("The CPU refuses LTO-IR and says what to pass", "[build][cpu]") {
  for (const Algorithm algorithm : builds_with_operators()) {
    Mistakes table;
    for (const OperatorArgument& argument : operator_arguments(algorithm)) {
      const cccl_op_t op =
          make_op(Code::ltoir, sample_name(argument.role), sample_source(argument.role));
      table.push_back({"LTO-IR", [=](Call& call) { call.*argument.member = op; },
                       unsupported(argument.name, {"LTO-IR", "CCCL_OP_CPP_SOURCE"})});
    }
    check_mistakes(Sample(Target::cpu, algorithm), table);
  }
}
