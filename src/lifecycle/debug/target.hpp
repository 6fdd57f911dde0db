// One call in debug mode, and the means to run other programs with its arguments on its target.
#pragma once

#include <optional>
#include <vector>

#include "cuda/scratch.hpp"
#include "lifecycle/enqueue.hpp"
#include "model/inspections.hpp"

namespace cccl_c::debug {

struct Target {
  const cuda::ContextScope* scope;  // null on the CPU
  const BuildTag& tag;

  // Copies bytes of the target's memory to the host, and waits for them.
  void read(void* to, const void* from, size_t bytes) const;
  // Within the target's memory.
  void copy(void* to, const void* from, size_t bytes) const;

  // These wait, and give the failure that the run reported, if any.
  [[nodiscard]] std::optional<RunFailure> run(const std::shared_ptr<Program>& program,
                                              Call call) const;
  [[nodiscard]] std::optional<RunFailure> inspect(const std::shared_ptr<Program>& program,
                                                  Call call, cccl_rt::Inspection kind,
                                                  const cccl_rt::InspectionArgs& args) const;
};

// Memory of the target's, aligned for any element.
class Memory {
 public:
  // It starts as `contents`, unless that is null.
  Memory(const Target& target, size_t bytes, const void* contents = nullptr);

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(size_t count) const {
    std::vector<T> all(count);
    target_.read(all.data(), data_, count * sizeof(T));
    return all;
  }

 private:
  const Target& target_;
  std::optional<cuda::Scratch> on_device_;
  std::unique_ptr<std::byte[]> on_host_;
  void* data_;
};

std::optional<Inspection> find_inspection(const Spec& spec, cccl_rt::Inspection kind);

// A copy of `size` bytes, followed by zeros up to `room`, that lives as long as the call.
void* keep(Call& call, const void* bytes, size_t size, size_t room = 0);

}  // namespace cccl_c::debug
