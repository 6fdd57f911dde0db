#include "jit/source/decode.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "jit/source/lexer.hpp"

namespace cccl_c::jit {
namespace {

using namespace std::string_view_literals;

void append_utf8(std::string& text, uint32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) code = 0xFFFD;
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | code >> (6 * more));
  for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

struct Encoding {
  size_t width = 1;
  bool big_endian = false;
};

// With no byte order mark, source starts with ASCII, whose zero bytes give the encoding away.
Encoding encoding_of(std::string_view bytes) {
  if (bytes.size() < 4) return {};
  const auto zero = [&](size_t i) { return bytes[i] == 0; };
  if (!zero(0) && zero(2) && zero(3) && (zero(1) || bytes.starts_with("\xFF\xFE"))) return {4};
  if (zero(0) && zero(1) && !zero(3)) return {4, true};
  if (bytes.starts_with("\xFF\xFE") || (!zero(0) && zero(1) && zero(3))) return {2};
  if (bytes.starts_with("\xFE\xFF") || (zero(0) && !zero(1) && zero(2))) return {2, true};
  return {};
}

std::string from_wide(std::string_view bytes, Encoding encoding) {
  const auto unit = [&](size_t at) {
    uint32_t value = 0;
    for (size_t i = 0; i < encoding.width && at + i < bytes.size(); ++i) {
      const size_t place = encoding.big_endian ? encoding.width - 1 - i : i;
      value |= uint32_t{static_cast<uint8_t>(bytes[at + i])} << (8 * place);
    }
    return value;
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += encoding.width) {
    uint32_t code = unit(at);
    if (encoding.width == 2 && code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(text, code);
  }
  return text;
}

// Keeps UTF-8, and reads any other byte as Windows-1252, of which Latin-1 is a part.
std::string from_narrow(std::string_view bytes) {
  constexpr std::u16string_view kFrom0x80 = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto lead = static_cast<uint8_t>(bytes[0]);
    size_t size = lead < 0x80 ? 1 : lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < size; ++i) {
      if (lead > 0xF4 || i == bytes.size() || (bytes[i] & 0xC0) != 0x80) size = 0;
    }
    if (size == 0) append_utf8(text, lead < 0xA0 ? kFrom0x80[lead - 0x80] : lead);
    text += bytes.substr(0, size);
    bytes.remove_prefix(std::max<size_t>(size, 1));
  }
  return text;
}

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

bool is_space(std::string_view character) {
  return character == "\u00A0" || (character >= "\u2000" && character <= "\u200B") ||
         character == "\u202F" || character == "\u3000" || character == "\uFEFF";
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  const auto* copied = text.begin();
  for (Lexer lexer(text); const Token token = lexer.next();) {
    if (token.kind != Token::Kind::foreign || !is_space(token.text)) continue;
    plain.append(copied, token.text.begin()).push_back(' ');
    copied = token.text.end();
  }
  return plain.append(copied, text.end());
}

}  // namespace

std::string decode_source(std::string_view bytes) {
  const Encoding encoding = encoding_of(bytes);
  std::string text = encoding.width == 1 ? from_narrow(bytes) : from_wide(bytes, encoding);
  if (text.starts_with("\uFEFF")) text.erase(0, "\uFEFF"sv.size());
  text.erase(text.find_last_not_of("\0\x1A"sv) + 1);
  return with_plain_spaces(with_plain_line_ends(text));
}

Format format_of(std::string_view bytes) {
  if (bytes.starts_with("\xED\x43\x4E\x7F")) return Format::ltoir;
  if (bytes.starts_with("\x50\xED\x55\xBA")) return Format::fatbin;
  if (bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B")) {
    return Format::bitcode;
  }
  if (bytes.starts_with("\177ELF")) {
    constexpr size_t kMachine = 18;
    return bytes.size() > kMachine && bytes[kMachine] == '\xBE' ? Format::cubin : Format::object;
  }
  const std::string start = decode_source(bytes.substr(0, 4096));
  const auto is_binary = [](uint8_t c) { return c < '\t' || (c > '\r' && c < ' '); };
  if (start.empty() || std::ranges::any_of(start, is_binary)) return Format::unknown;
  Lexer lexer(start);
  return lexer.next() == "." && lexer.next() == "version" ? Format::ptx : Format::text;
}

const char* name_of(Format format) {
  return std::array{"LTO-IR",       "a fatbin", "a cubin",    "a host object file",
                    "LLVM bitcode", "PTX",      "C++ source", "no known kind of code"}
      .at(static_cast<size_t>(format));
}

}  // namespace cccl_c::jit
