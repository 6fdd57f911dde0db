// A shared object loaded from memory.
#pragma once

#include <memory>
#include <string_view>

namespace cccl_c::host {

class SharedObject {
 public:
  SharedObject() = default;
  explicit SharedObject(std::string_view image);

  // Null if there is none.
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  struct Unload {
    void operator()(void* handle) const noexcept;
  };
  std::unique_ptr<void, Unload> handle_;
};

}  // namespace cccl_c::host
