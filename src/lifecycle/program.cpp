#include "lifecycle/program.hpp"

#include <algorithm>

#include "cuda/context.hpp"
#include "cuda/mailbox.hpp"
#include "cuda/stack.hpp"
#include "error/process.hpp"
#include "jit/glue.hpp"
#include "lifecycle/cache.hpp"
#include "model/inspections.hpp"
#include "model/rules.hpp"

namespace cccl_c {
namespace {

jit::Body body_of(const Algorithm& algorithm, const Image& image) {
  return [&](bool checked) {
    if (image.recipe.on_host()) return cpu::body(image.recipe);
    return fmt::format(
               "#define CCCL_RT_CHECKED {0:d}\n"
               "namespace cccl_rt {{ constexpr bool kChecked = {0}, kPortable = {1};\n"
               "constexpr u32 kMostThreads = {2}; }}\n",
               checked, image.portable, algorithm.gpu.most_threads(image.tuning)) +
           jit::glue(image.recipe) + algorithm.gpu.source(image) + jit::inspections(image.recipe);
  };
}

Image tuned(const Algorithm& algorithm, Recipe recipe) {
  Image image{.recipe = std::move(recipe)};
  if (image.recipe.on_host()) return image;
  image.tuning = algorithm.gpu.tune(image.spec());
  image.portable = std::ranges::any_of(image.recipe.flags, [](std::string_view flag) {
    return flag == "-DCCCL_C_PORTABLE" || flag == "-DCCCL_C_PORTABLE=1";
  });
  return image;
}

// A linked image needs its ingredients no more, and a shipped one should not reveal them.
Image finished(Image image, jit::Compiled compiled) {
  image.compiled = std::move(compiled);
  if (image.is_linked())
    image.recipe = {.spec = std::move(image.recipe.spec), .cc = image.recipe.cc};
  return image;
}

template <class T, class Make>
void fill_once(std::atomic<const T*>& slot, Make make) {
  if (slot == nullptr) publish(slot, make());
}

}  // namespace

Program::Program(const Algorithm& algorithm, Image image, std::optional<Ingredients> ingredients)
    : algorithm_(algorithm), image_(std::move(image)), ingredients_(std::move(ingredients)) {
  if (!ingredients_ && std::ranges::all_of(spec().functions(), &Function::is_host))
    ingredients_ = {.recipe = image_.recipe};
}

Program::~Program() {
  for (const auto& build : debug_builds_) delete build;
  delete host_code_;
  delete module_;
}

std::shared_ptr<Program> Program::obtain(const Algorithm& algorithm, Recipe recipe) {
  if (recipe.cc == CCCL_CC_CURRENT) {
    const cuda::Device* current = cuda::current_device();
    recipe.cc = (current != nullptr ? *current : cuda::driver().devices.front()).cc;
  }
  Image image = tuned(algorithm, std::move(recipe));
  if (image.recipe.on_host() && cpu::is_precompiled(image.spec()) && image.recipe.flags.empty()) {
    return std::make_shared<Program>(
        algorithm, finished(std::move(image), {.kind = CCCL_PAYLOAD_HOST_BUILTIN}));
  }
  auto shared = cache::find_or_make(algorithm, image, {}, [&] {
    return finished(image, jit::compile(image.recipe, body_of(algorithm, image)));
  });
  if (image.spec().first_host_function() == nullptr) return shared;
  // Builds share the compiled code, but each calls its own addresses.
  return std::make_shared<Program>(algorithm, finished(image, shared->image_.compiled),
                                   Ingredients{image.recipe});
}

std::shared_ptr<Program> Program::link(const Algorithm& algorithm, const Recipe& recipe,
                                       std::span<const Piece> blobs) {
  // The kernels are this release's, whichever release stored the recipe.
  const Image image = tuned(algorithm, recipe);
  return cache::find_or_make(algorithm, image, blobs, [&] {
    return finished(image, jit::link(image.recipe, body_of(algorithm, image), blobs));
  });
}

std::shared_ptr<Program> Program::linked_with(std::span<const Piece> blobs) const {
  return link(algorithm_, image_.recipe, blobs);
}

std::shared_ptr<Program> Program::variant(Callback<Recipe&> change) const {
  if (!ingredients_) throw std::logic_error("the program has no ingredients");
  Recipe recipe = ingredients_->recipe;
  recipe.spec.description = &algorithm_.description;
  change(recipe);
  const std::span<const Piece> blobs = ingredients_->blobs;
  auto made =
      blobs.empty() ? obtain(algorithm_, std::move(recipe)) : link(algorithm_, recipe, blobs);
  if (spec().description != &algorithm_.description) {
    Image renamed = made->image_;
    renamed.recipe.spec.description = spec().description;
    made = std::make_shared<Program>(algorithm_, std::move(renamed), made->ingredients_);
  }
  made->load();
  return made;
}

const DebugBuild& Program::debug_build(DebugBuild::Kind kind,
                                       const std::function<DebugBuild()>& make) const {
  fill_once(debug_builds_.at(kind), [&] { return std::make_unique<DebugBuild>(make()); });
  return *debug_builds_.at(kind);
}

void Program::load() {
  if (on_host()) {
    fill_once(host_code_, [&] { return std::make_unique<cpu::Program>(spec(), image_.compiled); });
    return;
  }
  const cuda::ContextScope scope(nullptr, home_device());
  check_runs_on(scope.device());
  const cuda::OutsideCapture outside;
  fill_once(module_, [&] {
    KernelNames names = algorithm_.gpu.kernels(image_);
    if (ingredients_ && ingredients_->recipe.is_debug()) {
      for (const Inspection& inspection : inspections_of(spec()))
        names.push_back(kernel_of(inspection));
    }
    return std::make_unique<cuda::Module>(image_.compiled.payload, names);
  });
  module().preload();
  // Pins the mailboxes now, so that no run has to.
  const Call with_no_room{.n = 1, .shape = {.count = 1}};
  if (image_.can_throw() || can_fail_on_data(spec(), with_no_room))
    static_cast<void>(cuda::Mailbox(scope));
  provide_stack(scope);
}

uint64_t Program::provide_stack(const cuda::ContextScope& scope) const {
  const jit::StackNeeds& needs = image_.compiled.stack;
  return needs.wanted != 0 ? cuda::provide_stack(scope, needs.reserve, needs.wanted) : 0;
}

size_t Program::storage_bytes(const Call& call) const {
  if (on_host()) {
    return algorithm_.cpu.storage_bytes != nullptr ? algorithm_.cpu.storage_bytes(spec(), call) : 1;
  }
  Arena arena(call);
  arena.take<decltype(cccl_rt::Run::nonce)>(1);
  algorithm_.gpu.reserve(image_, call, arena);
  return arena.bytes_needed();
}

const cuda::Device& Program::home_device() const {
  const std::vector<cuda::Device>& devices = cuda::driver().devices;
  const auto fitting = std::ranges::find_if(
      devices, [&](const cuda::Device& device) { return device.runs(image_.recipe.cc); });
  return fitting != devices.end() ? *fitting : devices.front();
}

void Program::check_runs_on(const cuda::Device& device) const {
  const int cc = image_.recipe.cc;
  if (device.runs(cc)) return;
  throw refusal(CCCL_ERROR_UNSUPPORTED, "build",
                "is for compute capability {}.{}, but device {} ({}) has {}.{}", cc / 10, cc % 10,
                device.handle, device.name, device.cc / 10, device.cc % 10)
      .hint("build with cc_major {} and cc_minor {}, or with CCCL_CC_CURRENT", device.cc / 10,
            device.cc % 10);
}

}  // namespace cccl_c
