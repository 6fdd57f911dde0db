#include "jit/compile.hpp"

#include "jit/source/debug_text.hpp"
#include "jit/targets.hpp"
#include "jit/toolchain/nvjitlink.hpp"

namespace cccl_c::jit {

Compiled compile(const Recipe& recipe, const Body& body) {
  return recipe.on_host() ? compile_for_host(recipe, body)
                          : compile_for_gpu(recipe, body, std::nullopt);
}

Compiled link(const Recipe& recipe, const Body& body, std::span<const Piece> blobs) {
  return compile_for_gpu(recipe, body, blobs);
}

std::optional<Diagnostic> definition_of(const Recipe& recipe, const Function& function) {
  return find_definition(Source(recipe), function);
}

NativeError describe_code(cccl_native_domain_t domain, int code) {
  if (domain == CCCL_DOMAIN_NVJITLINK) return NvJitLink::describe(code);
  try {
    if (domain == CCCL_DOMAIN_NVRTC) return Nvrtc({}).describe(code);
  } catch (const Error& error) {
    if (error.status() != CCCL_ERROR_TOOLCHAIN) throw;
  }
  return {domain, code};
}

}  // namespace cccl_c::jit
