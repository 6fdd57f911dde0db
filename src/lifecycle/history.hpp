// The latest GPU runs of the process, to name the suspects when a fault surfaces later.
#pragma once

#include <cstdint>

#include "error/error.hpp"
#include "model/call.hpp"
#include "model/spec.hpp"

namespace cccl_c::history {

void note_run(const Spec& spec, const Call& call) noexcept;
void note_synchronize(cccl_stream_t stream) noexcept;

// Adds the stream's recent runs to the message of a lost context.
void name_suspects(Error& error, cccl_stream_t stream) noexcept;

}  // namespace cccl_c::history
