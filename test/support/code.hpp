// The caller's code, as source or as LTO-IR.
#pragma once

#include <cccl/c/types.h>

#include "support/text.hpp"

namespace cccl_test {

enum class Code { source, ltoir };

// Compiles with NVRTC, which needs no GPU. Its file is called "ltoir.cu".
std::string compile_to_ltoir(const std::string& source, int cc = 75);

// The name and the code live as long as the process.
cccl_op_t make_op(Code code, const std::string& name, const std::string& source);

// Where the toolkit's libraries were when the tests were built.
std::string toolkit_library_folder();

}  // namespace cccl_test
