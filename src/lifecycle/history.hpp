// The latest GPU runs of the process, to name the suspects when a fault surfaces later.
#pragma once

#include <cstdint>

#include "error/error.hpp"

namespace cccl_c::history {

void note_run(cccl_stream_t stream, const char* function, uint64_t n) noexcept;
void note_synchronize(cccl_stream_t stream) noexcept;

// Adds the stream's recent runs to the message of a lost context.
void name_suspects(Error& error, cccl_stream_t stream) noexcept;

}  // namespace cccl_c::history
