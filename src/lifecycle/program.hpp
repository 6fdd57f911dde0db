// An image and, once loaded, its running code. Builds of the same recipe share one.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "cuda/context.hpp"
#include "cuda/module.hpp"
#include "lifecycle/algorithm.hpp"

namespace cccl_c {

class Program {
 public:
  Program(const Algorithm& algorithm, Image image)
      : algorithm_(algorithm), image_(std::move(image)) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // From the cache, or compiled. CCCL_CC_CURRENT is resolved here.
  static std::shared_ptr<Program> obtain(const Algorithm& algorithm, Recipe recipe);
  // This unlinked program, finished with the missing functions.
  [[nodiscard]] std::shared_ptr<Program> linked_with(std::span<const Piece> blobs) const;

  // Safe to repeat, also from several threads.
  void load();

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }
  [[nodiscard]] const Image& image() const { return image_; }
  [[nodiscard]] const Spec& spec() const { return image_.spec(); }
  [[nodiscard]] bool on_host() const { return image_.recipe.on_host(); }

  // The rest needs load().
  // Looks only at the call's n and shape.
  [[nodiscard]] size_t storage_bytes(const Call& call) const;
  void run_on_host(const Call& call) const { host_code_.load()->run(algorithm_.cpu, call); }
  [[nodiscard]] const cuda::Module& module() const { return *module_; }

  // Gives the bytes that recursion may take in this context.
  uint64_t provide_stack(const cuda::ContextScope& scope) const;  // NOLINT(modernize-use-nodiscard)

  // Where to run if neither the stream nor the thread says.
  [[nodiscard]] const cuda::Device& home_device() const;
  void check_runs_on(const cuda::Device& device) const;

 private:
  const Algorithm& algorithm_;
  Image image_;
  std::atomic<const cpu::Program*> host_code_ = nullptr;
  std::atomic<const cuda::Module*> module_ = nullptr;
};

}  // namespace cccl_c
