#include "launch/backend.hpp"

#include "jit/embedded.hpp"

namespace cccl_c {

std::string kernel_source(const std::vector<Constant>& constants,
                          std::initializer_list<std::string_view> files) {
  std::string text = "namespace cccl_rt { struct Tuning {\n";
  for (const auto& [name, value] : constants) {
    text += fmt::format("static constexpr u32 {} = {};\n", name, value);
  }
  return text + "}; }\n" + jit::embedded_source(files);
}

}  // namespace cccl_c
