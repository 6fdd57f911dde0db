// A shared object loaded from memory.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cpu/elf_image.hpp"

namespace cccl_c::cpu {

class SharedObject {
 public:
  SharedObject() = default;
  // Leaves the initialisers of its globals for initialise(), since an exception cannot pass
  // through the loader.
  SharedObject(std::string image, Resolver resolve);

  void initialise() const { elf_.run_initialisers(base_); }

  // Null if there is none.
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  struct Unload {
    void operator()(void* handle) const noexcept;
  };
  std::unique_ptr<void, Unload> handle_;
  ElfImage elf_;
  uintptr_t base_ = 0;
};

}  // namespace cccl_c::cpu
