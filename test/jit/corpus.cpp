// Broken operators, each with its planted mistakes. In the files of broken/, "=== " starts an
// operator, "--- " starts the next piece (the iterator's "step", then "fetch"), and "  <<< " marks
// a line with a mistake, followed by what its diagnostic must say, if anything.
#include <fmt/format.h>

#include "jit/harness.hpp"
#include "jit/text.hpp"

namespace cccl_c::test {
namespace {

void check_operator(std::string_view text, int cc) {
  constexpr std::array kFiles{"op.cu", "step.cu", "fetch.cu"};
  std::vector<std::string> pieces;
  std::vector<std::string> planted;
  std::vector<std::string> phrases;
  for (const std::string_view piece : jit::split(text, "\n--- ")) {
    std::string& code = pieces.emplace_back();
    int number = 0;
    for (const std::string_view line : jit::split(jit::after(piece, "\n"), "\n")) {
      code.append(jit::before(line, "  <<<")).push_back('\n');
      ++number;
      if (!jit::contains(line, "  <<<")) continue;
      planted.push_back(fmt::format("{}:{}", kFiles.at(pieces.size() - 1), number));
      phrases.emplace_back(jit::trim(jit::after(line, "  <<<")));
    }
  }
  Recipe recipe = recipe_of(cc, pieces[0]);
  if (pieces.size() > 1) add_iterator(recipe, pieces[1], pieces.at(2));

  const Refusal refusal = refusal_of(recipe);
  std::vector<std::string> reported;
  bool says_it = true;
  for (const Diagnostic& each : refusal.diagnostics) {
    if (each.severity != CCCL_SEVERITY_ERROR) continue;
    says_it = says_it && reported.size() < phrases.size() &&
              jit::contains(each.message, phrases[reported.size()]) && each.column != 0 &&
              !each.source_line.empty();
    reported.push_back(fmt::format("{}:{}", each.file, each.line));
  }
  INFO(jit::before(text, "\n") << "\nplanted: " << fmt::to_string(fmt::join(planted, " ")) << '\n'
                               << refusal.text);
  CHECK((refusal.status == CCCL_ERROR_COMPILATION && reported == planted && says_it));
}

void check_corpus(const std::string& name, const std::string& compiler_name) {
  const Compiler compiler(compiler_name);
  CAPTURE(compiler_name);
  const std::string_view root = jit::environment_variable("CCCL_C_SOURCE_DIR");
  const std::optional<std::string> corpus =
      jit::read_file(fmt::format("{}/test/jit/broken/{}", root.empty() ? "." : root, name));
  REQUIRE(corpus);
  for (const std::string_view text : jit::split(jit::after(*corpus, "=== "), "\n=== ")) {
    check_operator(text, compiler.cc());
  }
}

}  // namespace

TEST_CASE("broken operators of the first set give exactly their planted mistakes") {
  check_corpus("first.txt", EVERY_COMPILER);
}

TEST_CASE("broken operators of the second set give exactly their planted mistakes") {
  check_corpus("second.txt", EVERY_COMPILER);
}

}  // namespace cccl_c::test
