#include "jit/source/decode.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <optional>

#include "error/error.hpp"
#include "jit/source/lexer.hpp"

namespace cccl_c::jit {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  const char* name = "UTF-8";
  size_t unit_bytes = 1;
};

// With no byte order mark, source starts with ASCII, whose zero bytes give the encoding away.
Encoding encoding_of(std::string_view bytes) {
  if (bytes.size() < 4) return {};
  const auto zero = [&](size_t i) { return bytes[i] == 0; };
  const bool little_mark = bytes.starts_with("\xFF\xFE");
  if (!zero(0) && zero(2) && zero(3) && (zero(1) || little_mark)) return {"UTF-32LE", 4};
  if (zero(0) && zero(1) && !zero(3)) return {"UTF-32BE", 4};
  if (little_mark || (!zero(0) && zero(1) && zero(3))) return {"UTF-16LE", 2};
  if (bytes.starts_with("\xFE\xFF") || (zero(0) && !zero(1) && zero(2))) return {"UTF-16BE", 2};
  return {};
}

class Decoder {
 public:
  explicit Decoder(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
    if (handle_ != reinterpret_cast<iconv_t>(-1)) return;
    if (errno == ENOMEM) throw std::bad_alloc();
    throw Error(CCCL_ERROR_TOOLCHAIN, "the source is {}, and iconv cannot load that encoding",
                encoding)
        .hint("save the source as UTF-8, or install the C library's gconv modules");
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { iconv_close(handle_); }

  // Appends `bytes` to `text` up to the first invalid unit, and returns the rest.
  std::string_view append(std::string& text, std::string_view bytes) {
    char* in = const_cast<char*>(bytes.data());
    size_t left = bytes.size();
    for (bool more = true; more;) {
      std::array<char, 4096> chunk;
      char* out = chunk.data();
      size_t room = chunk.size();
      more = iconv(handle_, &in, &left, &out, &room) == SIZE_MAX && errno == E2BIG;
      text.append(chunk.data(), out);
    }
    return {in, left};
  }

 private:
  iconv_t handle_;
};

// A byte that is not UTF-8 is read as Windows-1252, of which Latin-1 is a part.
std::string to_utf8(std::string bytes) {
  const auto [encoding, unit_bytes] = encoding_of(bytes);
  const auto is_ascii = [](uint8_t c) { return c < 0x80; };
  if (unit_bytes == 1 && std::ranges::all_of(bytes, is_ascii)) return bytes;
  // A terminator may be narrower than a unit.
  while (bytes.size() % unit_bytes != 0) bytes += '\0';

  Decoder decoder(encoding);
  std::optional<Decoder> windows;
  std::string text;
  for (std::string_view rest = bytes; !(rest = decoder.append(text, rest)).empty();) {
    if (unit_bytes > 1) {
      text += "\uFFFD";
    } else {
      if (!windows) windows.emplace("WINDOWS-1252");
      if (!windows->append(text, rest.substr(0, 1)).empty()) text += '?';
    }
    rest.remove_prefix(unit_bytes);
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
  std::string text = to_utf8(std::string(bytes));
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

const char* format_name(Format format) {
  return std::array{"LTO-IR",       "a fatbin", "a cubin",    "a host object file",
                    "LLVM bitcode", "PTX",      "C++ source", "no known kind of code"}
      .at(static_cast<size_t>(format));
}

}  // namespace cccl_c::jit
