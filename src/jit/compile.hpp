// From a recipe and an algorithm's generated code to machine code, for either target.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/failure.hpp"
#include "model/spec.hpp"

namespace cccl_c::jit {

// The algorithm's part of the unit. It stands before the caller's source, out of reach of their
// macros, and calls function I of Spec::functions() as cccl_rt::UserI::call(void*, ...), which
// the compiler declares before it and defines at the end. If `checked`, as it always is on the CPU,
// the caller's code may reach cccl_rt::fail, and the body must define it.
using Body = std::function<std::string(bool checked)>;

// Bytes of stack for each GPU thread, for code that recurses. Zeros for any other.
struct StackNeeds {
  uint64_t reserve = 0;  // beside what the recursion takes
  uint64_t wanted = 0;   // in all
};

struct Compiled {
  cccl_payload_kind_t kind = CCCL_PAYLOAD_CUBIN;
  std::string payload;
  std::vector<Thrower> throwers;  // on the GPU, empty only if the code cannot fail
  StackNeeds stack;
};

// Gives a cubin, a shared object, or LTO-IR if a function still lacks its code.
Compiled compile(const Recipe& recipe, const Body& body);

// Finishes a recipe whose functions lacked code with `blobs` of LTO-IR. Gives a cubin.
Compiled link(const Recipe& recipe, const Body& body, std::span<const Piece> blobs);

// All outside the recipe that can change its code: which compilers would be used, and the
// contents of included headers. Loads and starts no compiler. Nothing if that cannot be known.
std::optional<std::string> environment_fingerprint(const Recipe& recipe);

// Whether the fingerprint stands for every header that a compilation turned out to read.
class HeadersRead;
bool fingerprint_covers(const Recipe& recipe, const HeadersRead& read);

// Where a function's source defines it, with no message. Nothing for LTO-IR, or behind a macro.
std::optional<Diagnostic> definition_of(const Recipe& recipe, const Function& function);

// Lines for the environment report: compilers and headers found, with a fix for each problem.
std::string toolchain_report();

// The linker's or compiler's own name and description of a code; empty if unknown or not found.
NativeError describe_code(cccl_native_domain_t domain, int code);

}  // namespace cccl_c::jit
