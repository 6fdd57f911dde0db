// Debug mode against operators that are broken, and correct ones that invite a false alarm. A case
// of the files in operators/ is:
//
//   === its name
//   ROLE FIELD... [state FIELD...]
//   "nothing", or else the status's number and words of the message
//   the source of a function called op
//
// ROLE is fold, map, test or order. A field is TYPE=VALUE, TYPE=index, TYPE=LOW..HIGH or
// TYPE=ONE|OTHER|..., with a TYPE such as i8, u16, f32 or f64, and *COUNT may follow. Several make
// a struct, whose padding is random. "packed" before them leaves none. A verdict that ends in
// "(source)" does not hold for LTO-IR, which must then admit to a skipped check.
#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "errors/trial.hpp"
#include "support/process.hpp"

using namespace cccl_test;

namespace {

struct Case {
  std::string name;
  std::string data;
  std::string verdict;
  std::string source;
};

std::vector<Case> read_cases(const std::string& file) {
  std::istringstream in(read_file(source_path("test/errors/operators/" + file)));
  std::vector<Case> cases;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("=== ")) {
      Case& added = cases.emplace_back(Case{line.substr(4)});
      std::getline(std::getline(in, added.data), added.verdict);
    } else if (!cases.empty()) {
      cases.back().source += line + '\n';
    }
  }
  return cases;
}

std::vector<std::string> split(const std::string& text, char mark) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, mark);) parts.push_back(part);
  return parts;
}

Number draw(const std::string& rule, bool is_whole, size_t index, Random& random) {
  if (rule == "index") return static_cast<Number>(index);
  if (const size_t dots = rule.find(".."); dots != std::string::npos) {
    const Number low = std::stold(rule.substr(0, dots));
    const Number span = std::stold(rule.substr(dots + 2)) - low + (is_whole ? 1 : 0);
    const Number value = low + std::ldexp(static_cast<Number>(random()), -64) * span;
    return is_whole ? std::floor(value) : value;
  }
  const std::vector<std::string> choices = split(rule, '|');
  return std::stold(choices[random.below(choices.size())]);
}

Array make_data(std::span<const std::string> words, size_t n) {
  static const std::map<std::string, cccl_type_enum> kTypes{
      {"i8", CCCL_INT8},     {"i16", CCCL_INT16},   {"i32", CCCL_INT32},   {"i64", CCCL_INT64},
      {"u8", CCCL_UINT8},    {"u16", CCCL_UINT16},  {"u32", CCCL_UINT32},  {"u64", CCCL_UINT64},
      {"f16", CCCL_FLOAT16}, {"f32", CCCL_FLOAT32}, {"f64", CCCL_FLOAT64}, {"bool", CCCL_BOOLEAN}};
  struct Field {
    cccl_type_info type;
    size_t offset;
    std::string rule;
  };
  const bool is_packed = words.front() == "packed";
  std::vector<Field> fields;
  size_t size = 0;
  size_t alignment = 1;
  const auto aligned = [&](size_t to) { return is_packed ? size : (size + to - 1) / to * to; };
  for (const std::string& word : words.subspan(is_packed ? 1 : 0)) {
    const std::vector<std::string> counted = split(word, '*');
    const std::vector<std::string> parts = split(counted[0], '=');
    const cccl_type_info own = type(kTypes.at(parts.at(0)));
    for (int i = 0; i < (counted.size() > 1 ? std::stoi(counted[1]) : 1); ++i) {
      size = fields.emplace_back(Field{own, aligned(own.size), parts.at(1)}).offset + own.size;
    }
    alignment = is_packed ? 1 : std::max(alignment, own.size);
  }
  Random random(n);
  Array data = random_array(
      fields.size() == 1 ? fields[0].type : record(aligned(alignment), alignment), n, random);
  for (size_t i = 0; i < n; ++i) {
    for (const auto& [own, offset, rule] : fields) {
      store(own.type, data[i] + offset, draw(rule, !is_float(own.type), i, random));
    }
  }
  return data;
}

Outcome run(const Case& each, Target target, Code code, Algorithm algorithm, size_t n) {
  const std::vector<std::string> words = split(each.data, ' ');
  const auto state_word = std::ranges::find(words, "state");
  const Array data = make_data({words.begin() + 1, state_word}, n);
  const Buffer in(target, data.bytes);
  const Buffer out(target, data.bytes.size());
  const Buffer count(target, sizeof(int64_t));
  Call call(target, algorithm);
  call.in = cccl_make_pointer(in.data(), data.type);
  call.out = cccl_make_pointer(out.data(), data.type);
  call.in_items = call.out_items = cccl_make_pointer(nullptr, data.type);
  call.counts = cccl_make_pointer(count.data(), type(CCCL_INT64));
  call.init = cccl_make_value(data[0], data.type);
  call.n = n;
  call.op = make_op(code, "op", each.source);
  const Array state =
      state_word != words.end() ? make_data({state_word + 1, words.end()}, 1) : data;
  if (state_word != words.end()) {
    call.op = cccl_make_stateful_op(call.op, state[0], state.type.size, state.type.alignment);
  }
  const CheckMode mode(CCCL_CHECK_DEBUG);
  return attempt_run(call);
}

void check_case(const Case& each, Target target, Code code) {
  static const std::map<std::string, Algorithm> kAlgorithms{
      {"fold", Algorithm::inclusive_scan_no_init},
      {"map", Algorithm::unary_transform},
      {"test", Algorithm::select_if},
      {"order", Algorithm::merge_sort}};
  const bool needs_source = each.verdict.ends_with(" (source)");
  const std::string verdict = each.verdict.substr(0, each.verdict.rfind(" (source)"));
  for (const size_t n : {size_t{3000}, size_t{target == Target::gpu ? 1'000'000U : 50'000U}}) {
    INFO(each.name << ", n = " << n);
    cccl_take_skipped_checks();
    const Outcome outcome = run(each, target, code, kAlgorithms.at(split(each.data, ' ').at(0)), n);
    const uint32_t skipped = cccl_take_skipped_checks();
    CHECK((skipped & CCCL_SKIPPED_NO_COMPILER) == 0);
    if (needs_source && code == Code::ltoir) {
      CHECK((skipped & CCCL_SKIPPED_LTOIR_TYPES) != 0);
      return;
    }
    if (verdict == "nothing") {
      CHECK(outcome.text() == kNothing);
    } else {
      CHECK_THAT(outcome, Fails(static_cast<cccl_status_t>(std::stoi(verdict)))
                              .saying({verdict.substr(verdict.find(' ') + 1)}));
    }
  }
}

void check_corpus(const std::string& file, Target target, Code code) {
  const std::vector<Case> cases = read_cases(file);
  const auto correct = std::ranges::count_if(
      cases, [](const Case& each) { return each.verdict.starts_with("nothing"); });
  REQUIRE(correct >= 15);
  REQUIRE(std::ssize(cases) - correct >= 15);
  for (const Case& each : cases) {
    // The wrong type in LTO-IR is not seen, and may fault.
    if (code == Code::source || !each.verdict.starts_with("1002")) check_case(each, target, code);
  }
}

}  // namespace

TARGET_TEST("Debug mode tells the first corpus's broken operators from its correct ones",
            "[corpus]") {
  check_corpus("first.txt", target, Code::source);
}

TARGET_TEST("Debug mode tells the second corpus's broken operators from its correct ones",
            "[corpus][long]") {
  check_corpus("second.txt", target, Code::source);
}

GPU_TEST("Debug mode does the same for the first corpus as LTO-IR", "[corpus]") {
  check_corpus("first.txt", target, Code::ltoir);
}

GPU_TEST("Debug mode does the same for the second corpus as LTO-IR", "[corpus]") {
  check_corpus("second.txt", target, Code::ltoir);
}
