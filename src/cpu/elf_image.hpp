// Does two of the loader's steps for a shared object, so that the library has a say in them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cccl_c::cpu {

// The address to use for an imported symbol, or null for the one that the loader found.
using Resolver = void* (*)(std::string_view symbol);

class ElfImage {
 public:
  ElfImage() = default;
  // Edits `bytes`, so that the loader runs no initialiser and leaves the imports writable.
  explicit ElfImage(std::string& bytes);

  // These take the address at which the edited bytes were loaded.
  void replace_imports(uintptr_t base, Resolver resolve) const;
  void run_initialisers(uintptr_t base) const;

 private:
  struct Table {
    uint64_t address = 0;
    uint64_t bytes = 0;
  };

  Table initialisers_;
  Table relocations_;
  Table call_relocations_;
  uint64_t symbols_ = 0;
  uint64_t names_ = 0;
};

}  // namespace cccl_c::cpu
