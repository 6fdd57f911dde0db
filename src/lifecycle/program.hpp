// An image and, once loaded, its running code. Builds of the same recipe share one.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "cuda/context.hpp"
#include "cuda/module.hpp"
#include "lifecycle/algorithm.hpp"

namespace cccl_c {

class Program;

// What a program was compiled from.
struct Ingredients {
  Recipe recipe;
  std::vector<Piece> blobs;  // that were linked later
};

// Another program from the same ingredients, which debug mode runs.
struct DebugBuild {
  enum Kind : uint8_t { watched, wide, widest, kKinds };

  std::shared_ptr<Program> program;
  DebugFacts facts;
};

class Program {
 public:
  Program(const Algorithm& algorithm, Image image, std::optional<Ingredients> ingredients = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // From the cache, or compiled. CCCL_CC_CURRENT is resolved here.
  static std::shared_ptr<Program> obtain(const Algorithm& algorithm, Recipe recipe);
  // This unlinked program, finished with the missing functions.
  [[nodiscard]] std::shared_ptr<Program> linked_with(std::span<const Piece> blobs) const;
  // A loaded program from this one's ingredients, after `change`. Its messages use the same names.
  [[nodiscard]] std::shared_ptr<Program> variant(Callback<Recipe&> change) const;

  // None if it was deserialized and has code of the caller's.
  [[nodiscard]] const std::optional<Ingredients>& ingredients() const { return ingredients_; }
  // Keeps what `make` gives the first time.
  const DebugBuild& debug_build(DebugBuild::Kind kind,
                                const std::function<DebugBuild()>& make) const;

  // Safe to repeat, also from several threads.
  void load();

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }
  [[nodiscard]] const Image& image() const { return image_; }
  [[nodiscard]] const Spec& spec() const { return image_.spec(); }
  [[nodiscard]] bool on_host() const { return image_.recipe.on_host(); }

  // The rest needs load().
  // Looks only at the call's n and shape. With a storage_room, gives only what does not fit there.
  [[nodiscard]] size_t storage_bytes(const Call& call) const;
  [[nodiscard]] const cpu::Program& host_code() const { return *host_code_; }
  [[nodiscard]] const cuda::Module& module() const { return *module_; }

  // Gives the bytes that recursion may take in this context.
  uint64_t provide_stack(const cuda::ContextScope& scope) const;  // NOLINT(modernize-use-nodiscard)

  // Where to run if neither the stream nor the thread says.
  [[nodiscard]] const cuda::Device& home_device() const;
  void check_runs_on(const cuda::Device& device) const;

 private:
  static std::shared_ptr<Program> link(const Algorithm& algorithm, const Recipe& recipe,
                                       std::span<const Piece> blobs);

  const Algorithm& algorithm_;
  Image image_;
  std::optional<Ingredients> ingredients_;
  mutable std::array<std::atomic<const DebugBuild*>, DebugBuild::kKinds> debug_builds_{};
  std::atomic<const cpu::Program*> host_code_ = nullptr;
  std::atomic<const cuda::Module*> module_ = nullptr;
};

}  // namespace cccl_c
