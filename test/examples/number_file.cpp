#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <random>
#include <vector>

#include "scratch_file.hpp"

extern "C" {
#include "number_file.h"
}

namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;
using Numbers = std::vector<double>;

struct Reading {
  Numbers numbers;
  std::string log;
};

Reading read_path(const std::string& path) {
  char* text = nullptr;
  size_t size = 0;
  FILE* log = open_memstream(&text, &size);
  REQUIRE(log);
  const number_list list = read_number_file(path.c_str(), log);
  std::fclose(log);
  Reading reading{{list.values, list.values + list.count}, {text, size}};
  std::free(list.values);
  std::free(text);
  return reading;
}

Reading read_text(const std::string& bytes) { return read_path(ScratchFile(bytes).path); }

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a number file reads the same however it was saved") {
  for (const std::string& text : {
           "12.5\n-3\n1250\n"s,
           "12.5\r\n-3\r\n1250"s,
           "12.5\r-3\r1250\r\x1A"s,
           "\uFEFF12.5\n\n  -3  \n \t\n+1.25E3\n\n"s,
           "12.5,-3,1250"s,
           "12.5, -3,\n1250,\n,,\n"s,
           "12.5 -3\t1250"s,
           "amount\n12.5\n-3\n1250\n"s,
           "Sales 2024\n\n\"a\",\"b\",\"c\"\n\"12.5\",\" -3 \",\"1,250\"\n"s,
           "Gr\xF6\xDF\x65\n12.5\n-3\n1\xA0"s + "250\n",
           "sep=;\na;b;c\n12,5;-3;1.250\n"s,
           "12,5\t\u22123\t1\u202F250,00\n"s,
           "\"12,5\"\n\"-3\"\n\"1 250\"\n"s,
           "# 3 readings\n12.5 # at 9\n#7\n-3\u00A0\n1'250\n"s,
           utf16(u"\uFEFFprix €\r\n12.5\r\n\u22123\r\n1250\r\n", false),
           utf16(u"\uFEFF12.5\n-3\n1250\n", true),
           utf16(u"12.5\n-3\n1250\n", false),
           utf16(u"half a pair \xD83D\n12.5\n-3\n1\u202F250\n# \xD83D", true),
       }) {
    const Reading reading = read_text(text);
    CAPTURE(text, reading.log);
    CHECK(reading.numbers == Numbers{12.5, -3, 1250});
  }
}

TEST_CASE("a number file's commas separate, except in a column") {
  CHECK(read_text("100,200,300").numbers == Numbers{100, 200, 300});
  CHECK(read_text("1,2\n3,4\n").numbers == Numbers{1, 2, 3, 4});
  CHECK(read_text("1, 2; 3, 4").numbers == Numbers{1, 2, 3, 4});
  CHECK(read_text("1.234.567,5;2").numbers == Numbers{1234567.5, 2});
  CHECK(read_text("\"1,234,567\",\"0.125\"").numbers == Numbers{1234567, 0.125});
}

TEST_CASE("a number file may start with NaN or infinity") {
  const Numbers numbers = read_text("NaN\n-inf\n").numbers;
  REQUIRE(numbers.size() == 2);
  CHECK(std::isnan(numbers[0]));
  CHECK(numbers[1] == -INFINITY);
}

TEST_CASE("a guess about a number file is noted") {
  CHECK_THAT(read_text("\ntotal\n1\n").log, ContainsSubstring(":2: \"total\" is skipped"));
  CHECK_THAT(read_text("7\n3,14\n").log, ContainsSubstring(":2: \"3,14\" is read as several"));
  CHECK_THAT(read_text("1 250\n").log, ContainsSubstring(":1: \"1 250\" is read as several"));
  CHECK(read_text("1,2,3\n4, 5\n").log.empty());
}

TEST_CASE("an unreadable number file is refused with its line") {
  const std::pair<std::string, const char*> cases[] = {
      {"1\r\n\r\n2\r\nthree\r\n", ":4: \"three\" is not a number"},
      {"1O\n2\n", ":1: \"1O\" is not a number"},
      {"apples,3\n4\n", ":1: \"apples\" is not a number"},
      {"x\nn/a\n2\n", ":2: \"n/a\" is not a number"},
      {"x,y\n1,2\n#DIV/0!,4\n", ":3: \"#DIV/0!\" is not a number"},
      {"x\n$12\n3\n", ":2: \"$12\" is not a number"},
      {"x\n１２\n3\n", ":2: \"１２\" is not a number"},
      {"1\n2024-01-02\n", ":2: \"2024-01-02\" is not a number"},
      {"1\n%s%n\x1B\n", ":2: \"%s%n?\" is not a number"},
      {"1\n1e999\n", ":2: \"1e999\" is too large"},
      {"5\n1,000\n", ":2: \"1,000\" may be one number or several"},
      {"1,250;7\n", ":1: \"1,250\" may have a decimal or a thousands comma"},
      {"1.250;2,5\n", ":1: \"2,5\" has another decimal mark"},
      {std::string(5000, '7'), "...\" is too long"},
      {"PK\3\4\0\0\1"s, "is not text"},
      {"amount\n", "holds no numbers"},
      {"", "holds no numbers"},
  };
  for (const auto& [text, message] : cases) {
    const Reading reading = read_text(text);
    CHECK_THAT(reading.log, ContainsSubstring(message));
    CHECK(reading.numbers.empty());
  }
  CHECK_THAT(read_path("no/such.csv").log, ContainsSubstring("no/such.csv: No such file"));
  CHECK_THAT(read_path(".").log, ContainsSubstring("Is a directory"));
}

TEST_CASE("a number file may be one long line") {
  std::string text;
  Numbers expected;
  for (int i = 0; i < 200000; ++i) {
    text += std::to_string(i) + ',';
    expected.push_back(i);
  }
  CHECK(read_text(text).numbers == expected);
}

TEST_CASE("any number file gives numbers or a reason") {
  const std::string alphabet = "0011223,,..;\t \n\"'#-e\xA0\xFF\xFE\0"s;
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text(random() % 12, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    const Reading reading = read_text(text);
    CAPTURE(text);
    REQUIRE((!reading.numbers.empty() || !reading.log.empty()));
  }
}
