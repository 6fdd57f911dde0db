#include "jit/source/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jit/source/decode.hpp"
#include "jit/source/lexer.hpp"
#include "jit/text.hpp"
#include "model/limits.hpp"

namespace cccl_c::jit {
namespace {

void require_text(const Piece& piece) {
  const Format format = format_of(piece.bytes);
  if (format == Format::text || format == Format::unknown) return;
  throw Error(CCCL_ERROR_COMPILATION, "{} is labelled C++ source, but looks like {}",
              piece.argument, format_name(format))
      .argument(piece.argument)
      .hint("{}", format == Format::ltoir ? "set its code type to CCCL_OP_LTOIR"
                                          : "pass C++ source, or LTO-IR from nvcc -dlto or NVRTC");
}

// A compiler would take a NUL for the end, or for a space, and say nothing.
void require_no_nul(const SourceFile& file) {
  const size_t at = file.text.find('\0');
  if (at == std::string::npos) return;
  const auto line = std::count(file.text.data(), file.text.data() + at, '\n') + 1;
  throw Error(CCCL_ERROR_COMPILATION, "{} has a NUL byte in line {}, and more bytes after it",
              file.argument, line)
      .argument(file.argument)
      .hint("check that the size given for it is the length of the source")
      .edit([&](ErrorDetails& details) {
        details.diagnostics.push_back(
            {.file = file.name, .line = static_cast<uint32_t>(line), .message = "NUL byte"});
      });
}

// A compiler can take minutes to find that it has no stack left.
void require_bounded_nesting(const SourceFile& file) {
  size_t parentheses = 0;
  size_t braces = 0;
  for (Lexer lexer(file.text); const Token token = lexer.next();) {
    if (token.kind != Token::Kind::punctuation) continue;
    const bool is_brace = token == "{" || token == "}";
    size_t& depth = is_brace ? braces : parentheses;
    const size_t limit = is_brace ? limits::kBraceDepth : limits::kParenthesisDepth;
    if (contains(")]}", token.text) && depth != 0) --depth;
    if (!contains("([{", token.text) || ++depth <= limit) continue;
    throw Error(CCCL_ERROR_UNSUPPORTED, "{} nests {} more than {} deep in line {}",
                file.argument.empty() ? file.name : file.argument,
                is_brace ? "braces" : "parentheses", limit, token.line)
        .argument(file.argument)
        .hint("split the code into several statements or functions");
  }
}

void collect_names(std::string_view text, Source& source) {
  const auto add = [](Source::Names& names, const Token& token) {
    if (token.kind == Token::Kind::name && !names.contains(token.text)) names.emplace(token.text);
  };
  Token second_last;
  Token last;
  bool in_typedef = false;
  for (Lexer lexer(text); const Token token = lexer.next();) {
    add(source.names, token);
    if (token == "(" && second_last == "void") add(source.void_functions, last);
    if ((token == "=" && second_last == "using") || (token == ";" && in_typedef)) {
      add(source.type_aliases, last);
    }
    in_typedef = token == "typedef" || (in_typedef && token != ";" && token != "{");
    second_last = std::exchange(last, token);
  }
}

}  // namespace

Source::Source(const Recipe& recipe) : recipe(recipe) {
  Problems problems;
  problems.check([&] { flags = sort_flags(recipe); });
  for (const Piece& piece : recipe.pieces) {
    if (piece.type != CCCL_OP_CPP_SOURCE) continue;
    problems.check([&] {
      require_text(piece);
      pieces.push_back({piece.name + ".cu", piece.argument, decode_source(piece.bytes)});
      require_no_nul(pieces.back());
      require_bounded_nesting(pieces.back());
    });
  }
  problems.raise_if_any();

  std::vector<std::string_view> texts{flags.directives};
  for (const SourceFile& piece : pieces) texts.emplace_back(piece.text);
  path = search_path(flags.include_dirs, recipe.on_host());
  path.toolkit = find_toolkit_headers(flags.include_dirs);
  includes = scan_includes(texts, path, Depth::own_headers);
  // The compiler reads a copy of such a header, and could not find its neighbours otherwise.
  for (const std::string& header : includes.marked) path.own.emplace_back(folder_of(header));
  for (const auto& [name, text] : includes.own) {
    headers.push_back({.name = name, .text = text});
    require_bounded_nesting(headers.back());
    texts.emplace_back(text);
  }
  for (const std::string_view text : texts) collect_names(text, *this);
}

bool Source::mentions_any(std::initializer_list<std::string_view> wanted) const {
  return std::ranges::any_of(wanted, [&](std::string_view name) { return names.contains(name); });
}

const SourceFile* Source::file(std::string_view name) const {
  for (const auto* files : {&pieces, &headers}) {
    const auto found = std::ranges::find(*files, name, &SourceFile::name);
    if (found != files->end()) return &*found;
  }
  // Compilers spell the path of a header in their own ways.
  if (!name.starts_with('/')) return nullptr;
  const std::string wanted = real_path(std::string(name));
  for (const SourceFile& header : headers) {
    if (real_path(header.name) == wanted) return &header;
  }
  return nullptr;
}

std::string_view Source::line(std::string_view file_name, uint32_t number) const {
  const SourceFile* found = file(file_name);
  if (found == nullptr || number == 0) return {};
  std::string_view rest = found->text;
  for (; number > 1 && !rest.empty(); --number) rest = after(rest, "\n");
  return before(rest, "\n");
}

uint32_t column_of(std::string_view line, size_t byte_column) {
  if (byte_column == 0) return 0;
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  return static_cast<uint32_t>(
      1 + std::ranges::count_if(line.substr(0, byte_column - 1), starts_character));
}

}  // namespace cccl_c::jit
