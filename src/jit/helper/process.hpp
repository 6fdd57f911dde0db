// What starting any process from inside somebody else's takes.
#pragma once

#include <sys/types.h>

#include "support/descriptor.hpp"

namespace cccl_c::jit {

// A copy of `number` that no standard stream's number can alias, should the caller have closed one.
// Closes the original. Throws errno if that is negative.
Descriptor above_standard_streams(int number);

// Connected stream sockets, closed on exec.
std::pair<Descriptor, Descriptor> socket_pair();

struct Command {
  char* const* arguments;
  char* const* environment;
  const char* folder;  // null for the caller's, as it must be unless can_spawn_in_folder
  int input = -1;      // /dev/null if negative
  int output = -1;     // likewise, for both other streams
  const char* path = arguments[0];
};

bool can_spawn_in_folder() noexcept;

// Starts a session with default signal handling. Gives an errno.
int spawn(const Command& command, pid_t& id) noexcept;

}  // namespace cccl_c::jit
