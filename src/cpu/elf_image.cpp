#include "cpu/elf_image.hpp"

#include <elf.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <span>

namespace cccl_c::cpu {
namespace {

// Calls `edit` on the record at `offset`. False past the end, where the loader will refuse too.
template <class Record, class Edit>
bool edit_at(std::string& bytes, uint64_t offset, Edit edit) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) return false;
  Record record;
  std::memcpy(&record, &bytes[offset], sizeof record);
  const bool goes_on = edit(record);
  std::memcpy(&bytes[offset], &record, sizeof record);
  return goes_on;
}

template <class T>
T* at(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

ElfImage::ElfImage(std::string& bytes) {
  const auto read_entry = [&](Elf64_Dyn& entry) {
    const uint64_t value = entry.d_un.d_val;
    switch (entry.d_tag) {
      case DT_INIT_ARRAY: initialisers_.address = value; break;
      case DT_INIT_ARRAYSZ: initialisers_.bytes = value, entry.d_un.d_val = 0; break;
      case DT_RELA: relocations_.address = value; break;
      case DT_RELASZ: relocations_.bytes = value; break;
      case DT_JMPREL: call_relocations_.address = value; break;
      case DT_PLTRELSZ: call_relocations_.bytes = value; break;
      case DT_SYMTAB: symbols_ = value; break;
      case DT_STRTAB: names_ = value; break;
      default: break;
    }
    return entry.d_tag != DT_NULL;
  };
  const auto read_segment = [&](Elf64_Phdr& segment) {
    if (segment.p_type == PT_GNU_RELRO) segment.p_type = PT_NULL;
    if (segment.p_type != PT_DYNAMIC) return true;
    for (uint64_t offset = segment.p_offset; edit_at<Elf64_Dyn>(bytes, offset, read_entry);) {
      offset += sizeof(Elf64_Dyn);
    }
    return true;
  };
  edit_at<Elf64_Ehdr>(bytes, 0, [&](const Elf64_Ehdr& header) {
    for (uint64_t i = 0; i < header.e_phnum; ++i) {
      edit_at<Elf64_Phdr>(bytes, header.e_phoff + i * sizeof(Elf64_Phdr), read_segment);
    }
    return true;
  });
}

void ElfImage::replace_imports(uintptr_t base, Resolver resolve) const {
  for (const auto& [address, bytes] : {relocations_, call_relocations_}) {
    for (const Elf64_Rela& slot :
         std::span(at<Elf64_Rela>(base + address), bytes / sizeof(Elf64_Rela))) {
      const Elf64_Sym& symbol = at<Elf64_Sym>(base + symbols_)[ELF64_R_SYM(slot.r_info)];
      if (symbol.st_shndx != SHN_UNDEF) continue;
      if (void* const replacement = resolve(at<char>(base + names_ + symbol.st_name))) {
        // A packed table may hold it unaligned.
        std::memcpy(at<void>(base + slot.r_offset), static_cast<const void*>(&replacement),
                    sizeof replacement);
      }
    }
  }
}

void ElfImage::run_initialisers(uintptr_t base) const {
  using Initialiser = void (*)(int argc, char** argv, char** environment);
  std::array<char*, 1> no_arguments{};
  for (const Initialiser run : std::span(at<Initialiser>(base + initialisers_.address),
                                         initialisers_.bytes / sizeof(Initialiser))) {
    run(0, no_arguments.data(), environ);
  }
}

}  // namespace cccl_c::cpu
