#include "lifecycle/blob.hpp"

#include <xxhash.h>

#include <algorithm>

#include "lifecycle/archive.hpp"
#include "model/limits.hpp"
#include "model/spec_rules.hpp"

namespace cccl_c::blob {
namespace {

constexpr std::string_view kMagic =
    "\x89"
    "cccl_c\n";
constexpr uint64_t kFormat = 3;
constexpr uint64_t kProtocol = 1;
constexpr size_t kHeaderBytes = 4 * kWord;  // magic, length, format, protocol

// A change here is a new format: freeze this one first, as algorithms/old_formats.cpp does.
struct Format {
  template <class T>
  static void fields(auto each, T& x) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, Image>) {
      each(x.recipe, x.tuning, x.portable, x.compiled);
    } else if constexpr (std::is_same_v<Plain, Recipe>) {
      each(x.cc, x.spec, x.pieces, x.flags, x.include_dirs);
    } else if constexpr (std::is_same_v<Plain, Spec>) {
      each(x.iterators, x.operators, x.init, x.init_kind, x.determinism, x.options);
    } else if constexpr (std::is_same_v<Plain, jit::Compiled>) {
      each(x.kind, x.throwers, x.stack, x.payload);
    } else {
      shared_fields(each, x);
    }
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
  Reader<Format> header{bytes.substr(kWord)};
  if (const auto length = header.next<uint64_t>(); length != bytes.size()) {
    throw damaged("is {}: it has {} bytes, but its header says {}",
                  length > bytes.size() ? "truncated" : "too long", bytes.size(), length);
  }
  const std::string_view sealed = bytes.substr(0, bytes.size() - kWord);
  if (Reader<Format>{bytes.substr(sealed.size())}.next<uint64_t>() != checksum(sealed)) {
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

bool payload_fits(const Algorithm& algorithm, const Image& image) {
  const jit::Compiled& compiled = image.compiled;
  const bool is_elf = compiled.payload.starts_with("\177ELF");
  const bool on_gpu = image.recipe.cc > 0 && algorithm.gpu.is_valid(image.tuning);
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
  check_spec(image.spec());
  for (const Piece& piece : image.recipe.pieces) {
    check_name(piece.name.substr(0, limits::kNameBytes), "name");
    check_enum(piece.type, CCCL_OP_CPP_SOURCE, "code_type", "cccl_op_code_type");
  }
  if (image.compiled.stack.wanted < image.compiled.stack.reserve) {
    throw invalid("stack", "is smaller than its reserve");
  }
  if (!payload_fits(*contents.algorithm, image))
    throw invalid("payload", "does not fit the target");
  const auto fits = [](const std::string& state, const Operator& op) {
    return state.empty() || state.size() == op.state.size;
  };
  if (!std::ranges::equal(contents.op_states, image.spec().operators, fits)) {
    throw invalid("op.state", "has the wrong size");
  }
}

Contents read_fields(std::string_view fields, const Catalog& catalog) {
  Reader<Format> reader{fields};
  std::string name;
  reader.visit(name);
  const auto known = std::ranges::find_if(catalog.algorithms, [&](const Algorithm* algorithm) {
    return name == algorithm->description.name;
  });
  if (known == catalog.algorithms.end()) {
    throw refusal(CCCL_ERROR_UNSUPPORTED, "buffer",
                  "holds a build of \"{}\", an algorithm that this release lacks",
                  name.substr(0, 64))
        .hint("a later release wrote it: update cccl_c");
  }
  Contents contents{*known};
  reader.visit(contents.image);
  reader.visit(contents.op_states);
  reader.expect_end();
  contents.image.recipe.spec.description = &contents.algorithm->description;
  return contents;
}

void write_image(Writer<Format>& writer, const Image& image) {
  writer.visit(std::string(image.spec().description->name));
  writer.visit(image);
}

}  // namespace

std::string write(const Image& image, const std::vector<std::string>& op_states) {
  Writer<Format> writer{std::string(kMagic)};
  for (const uint64_t word : {uint64_t{0}, kFormat, kProtocol}) writer.visit(word);
  write_image(writer, image);
  writer.visit(op_states);
  const uint64_t length = writer.bytes.size() + kWord;
  std::memcpy(&writer.bytes[kWord], &length, kWord);
  writer.visit(checksum(writer.bytes));
  return std::move(writer.bytes);
}

Contents read(std::string_view bytes, const Catalog& catalog) {
  uint64_t format = 0;
  const std::string_view fields = open_envelope(bytes, format);
  Contents contents = format != kFormat && catalog.read_old_format != nullptr
                          ? catalog.read_old_format(format, fields)
                          : read_fields(fields, catalog);
  try {
    check_contents(contents);
  } catch (const Error& fault) {
    throw damaged("describes no possible build").cause(fault);
  }
  return contents;
}

std::string encode(const Image& image, std::span<const Piece> more_pieces) {
  Writer<Format> writer;
  write_image(writer, image);
  for (const Piece& piece : more_pieces) writer.visit(piece);
  return std::move(writer.bytes);
}

}  // namespace cccl_c::blob
