// Words that several kinds of diagnostic share.
#pragma once

#include <span>
#include <string>

#include "model/spec.hpp"

namespace cccl_c::jit {

// `; did you mean "add"?` for the closest candidate, or nothing if none is close.
std::string did_you_mean(std::string_view name, std::span<const std::string_view> candidates);

// `extern "C" __device__ void add(const T* left, const T* right, T* result)`
std::string signature_of(const Function& function);
std::string signature_hint(const Function& function);

// "1 error", "2 errors"
std::string counted(size_t count, std::string_view noun);

}  // namespace cccl_c::jit
