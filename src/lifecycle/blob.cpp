#include "lifecycle/blob.hpp"

#include <xxhash.h>

#include <bit>
#include <cstring>

#include "model/limits.hpp"
#include "model/rules.hpp"

namespace cccl_c::blob {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic =
    "\x89"
    "cccl_c\n";
// Format 2 adds the needs of code that recurses. Each blob has the oldest format that can hold it.
constexpr uint64_t kFormat = 2;
constexpr uint64_t kProtocol = 1;
constexpr size_t kWord = 8;
constexpr size_t kHeaderBytes = 4 * kWord;  // magic, length, format, protocol

template <class... Args>
Error damaged(fmt::format_string<Args...> format, Args&&... args) noexcept {
  return refusal(CCCL_ERROR_INVALID_DATA, "buffer", format, std::forward<Args>(args)...)
      .hint("pass exactly the bytes that _serialize gave, copied in binary mode, or build again");
}

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

// The one list of fields, for writing and reading alike.
template <class Archive, class T>
void fields(Archive& archive, T& x) {
  using Plain = std::remove_const_t<T>;
  const auto each = [&](auto&... members) { (archive.visit(members), ...); };
  if constexpr (std::is_same_v<Plain, Image>) {
    each(x.recipe, x.geometry, x.compiled);
  } else if constexpr (std::is_same_v<Plain, Recipe>) {
    each(x.cc, x.spec, x.pieces, x.flags, x.include_dirs);
  } else if constexpr (std::is_same_v<Plain, Spec>) {
    each(x.algorithm, x.data, x.items, x.op, x.operand, x.inclusive, x.init_kind, x.determinism);
  } else if constexpr (std::is_same_v<Plain, Flow>) {
    each(x.in, x.out);
  } else if constexpr (std::is_same_v<Plain, Iterator>) {
    each(x.value, x.custom);
  } else if constexpr (std::is_same_v<Plain, Iterator::Custom>) {
    each(x.advance, x.dereference, x.state);
  } else if constexpr (std::is_same_v<Plain, Operator>) {
    each(x.kind, x.function, x.state);
  } else if constexpr (std::is_same_v<Plain, Function>) {
    each(x.name, x.argument, x.role, x.stateful, x.code_type, x.code_size, x.code_hash);
  } else if constexpr (std::is_same_v<Plain, Type>) {
    each(x.kind, x.size, x.alignment);
  } else if constexpr (std::is_same_v<Plain, StateLayout>) {
    each(x.size, x.alignment);
  } else if constexpr (std::is_same_v<Plain, Piece>) {
    each(x.name, x.argument, x.type, x.bytes);
  } else if constexpr (std::is_same_v<Plain, Geometry>) {
    each(x.threads, x.items, x.residents, x.rows, x.blocks, x.steps, x.pack, x.radix_threads,
         x.radix_items, x.radix_residents, x.radix_from, x.four_way_from, x.indirect, x.portable);
  } else if constexpr (std::is_same_v<Plain, jit::Compiled>) {
    each(x.kind, x.throwers, x.payload);
  } else if constexpr (std::is_same_v<Plain, jit::StackNeeds>) {
    each(x.reserve, x.wanted);
  } else {
    static_assert(std::is_same_v<Plain, Thrower>);
    each(x.label, x.file, x.line);
  }
}

struct Writer {
  std::string bytes;

  template <Number T>
  void visit(const T& number) {
    const auto word = static_cast<int64_t>(number);
    bytes.append(reinterpret_cast<const char*>(&word), kWord);
  }
  void visit(const std::string& text) {
    visit(text.size());
    bytes += text;
  }
  template <class T>
  void visit(const std::optional<T>& maybe) {
    visit(maybe.has_value());
    if (maybe) visit(*maybe);
  }
  template <class T>
  void visit(const std::vector<T>& list) {
    visit(list.size());
    for (const T& entry : list) visit(entry);
  }
  template <class T>
  void visit(const T& record) {
    fields(*this, record);
  }
};

struct Reader {
  std::string_view rest;

  std::string_view take(uint64_t size) {
    if (size > rest.size()) throw damaged("has a field that runs past its end");
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
  template <Number T>
  T next() {
    int64_t word = 0;
    std::memcpy(&word, take(kWord).data(), kWord);
    const auto number = static_cast<T>(word);
    if (static_cast<int64_t>(number) != word) throw damaged("has a number out of range: {}", word);
    return number;
  }

  template <Number T>
  void visit(T& number) {
    number = next<T>();
  }
  void visit(std::string& text) { text = take(next<uint64_t>()); }
  template <class T>
  void visit(std::optional<T>& maybe) {
    if (next<bool>()) visit(maybe.emplace(T{}));
  }
  template <class T>
  void visit(std::vector<T>& list) {
    for (auto left = next<uint64_t>(); left != 0; --left) visit(list.emplace_back());
  }
  template <class T>
  void visit(T& record) {
    fields(*this, record);
  }
};

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

// Returns the fields inside. The checksum is tested before any version is believed.
std::string_view open_envelope(std::string_view bytes, uint64_t& format) {
  if (!bytes.starts_with(kMagic.substr(0, bytes.size()))) {
    throw damaged("is not a build that cccl_c serialized: it starts with other bytes");
  }
  if (bytes.size() < kHeaderBytes + kWord) {
    throw damaged("is truncated: it has only {} bytes", bytes.size());
  }
  Reader header{bytes.substr(kWord)};
  if (const auto length = header.next<uint64_t>(); length != bytes.size()) {
    throw damaged("is {}: it has {} bytes, but its header says {}",
                  length > bytes.size() ? "truncated" : "too long", bytes.size(), length);
  }
  const std::string_view sealed = bytes.substr(0, bytes.size() - kWord);
  if (Reader{bytes.substr(sealed.size())}.next<uint64_t>() != checksum(sealed)) {
    throw damaged("is damaged: its checksum does not match");
  }
  format = header.next<uint64_t>();
  const auto protocol = header.next<uint64_t>();
  if (format == 0 || format > kFormat || protocol != kProtocol) {
    throw refusal(
        CCCL_ERROR_UNSUPPORTED, "buffer",
        "has format version {} and launch protocol {}; this release reads up to {} and {}", format,
        protocol, kFormat, kProtocol)
        .hint("a later release wrote it: update cccl_c, or build again with this one");
  }
  return sealed.substr(kHeaderBytes);
}

bool can_launch(const Geometry& geometry, Algorithm algorithm) {
  const auto within = [](uint64_t value, uint64_t most) { return value != 0 && value <= most; };
  const bool block_fits = within(geometry.threads / 32, 32) && within(geometry.items, 1024);
  switch (algorithm) {
    case Algorithm::reduce:
      return block_fits && within(geometry.rows, 1024) && geometry.blocks != 0 &&
             geometry.steps != 0;
    case Algorithm::scan: return block_fits && within(geometry.pack, 16) && geometry.blocks != 0;
    case Algorithm::merge_sort:
      return block_fits && geometry.threads >= 128 && geometry.rows != 0 && geometry.blocks != 0 &&
             (geometry.radix_from == 0 ||
              (within(geometry.radix_threads, 1024) && within(geometry.radix_items, 1024)));
  }
  return false;
}

bool payload_fits(const Image& image) {
  const jit::Compiled& compiled = image.compiled;
  const bool is_elf = compiled.payload.starts_with("\177ELF");
  const bool on_gpu = image.recipe.cc > 0 && can_launch(image.geometry, image.spec().algorithm);
  const bool is_plain = image.spec().functions().empty();
  switch (compiled.kind) {
    case CCCL_PAYLOAD_LTOIR: return on_gpu;
    case CCCL_PAYLOAD_CUBIN: return on_gpu && is_elf;
    case CCCL_PAYLOAD_HOST_LIBRARY: return image.recipe.on_host() && is_elf;
    case CCCL_PAYLOAD_HOST_BUILTIN: return image.recipe.on_host() && is_plain;
  }
  return false;
}

void check_contents(const Contents& contents) {
  const Image& image = contents.image;
  check_enum(static_cast<int>(image.spec().algorithm), static_cast<int>(Algorithm::merge_sort),
             "algorithm", "algorithm");
  check_spec(image.spec());
  for (const Piece& piece : image.recipe.pieces) {
    check_name(piece.name.substr(0, limits::kNameBytes), "name");
    check_enum(piece.type, CCCL_OP_CPP_SOURCE, "code_type", "cccl_op_code_type");
  }
  if (image.compiled.stack.wanted < image.compiled.stack.reserve) {
    throw invalid("stack", "is smaller than its reserve");
  }
  if (!payload_fits(image)) throw invalid("payload", "does not fit the target");
  if (!contents.op_state.empty() && contents.op_state.size() != image.spec().op.state.size) {
    throw invalid("op.state", "has the wrong size");
  }
}

}  // namespace

std::string write(const Image& image, std::string_view op_state) {
  Writer writer{std::string(kMagic)};
  const uint64_t format = image.compiled.stack.wanted != 0 ? 2 : 1;
  for (const uint64_t word : {uint64_t{0}, format, kProtocol}) writer.visit(word);
  writer.visit(image);
  writer.visit(std::string(op_state));
  if (format >= 2) writer.visit(image.compiled.stack);
  const uint64_t length = writer.bytes.size() + kWord;
  std::memcpy(&writer.bytes[kWord], &length, kWord);
  writer.visit(checksum(writer.bytes));
  return std::move(writer.bytes);
}

Contents read(std::string_view bytes) {
  uint64_t format = 0;
  Reader reader{open_envelope(bytes, format)};
  Contents contents;
  reader.visit(contents.image);
  reader.visit(contents.op_state);
  if (format >= 2) reader.visit(contents.image.compiled.stack);
  if (!reader.rest.empty()) throw damaged("has {} bytes after its last field", reader.rest.size());
  try {
    check_contents(contents);
  } catch (const Error& fault) {
    throw damaged("describes no possible build").cause(fault);
  }
  return contents;
}

std::string encode(const Image& image, std::span<const Piece> more_pieces) {
  Writer writer;
  writer.visit(image);
  for (const Piece& piece : more_pieces) writer.visit(piece);
  return std::move(writer.bytes);
}

}  // namespace cccl_c::blob
