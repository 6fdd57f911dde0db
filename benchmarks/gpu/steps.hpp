// Runs measurements in a child process, and goes on in a new one after a crash, a hang or a lost
// context.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Step {
  std::string_view suite;
  std::string name;
  std::function<void()> run;
};

// Reports each step that fails, and returns whether none did. `prepare` runs once, in the first
// child, and returns false to skip all steps. A suite that has ended two children is given up.
// The caller must not have used CUDA, which does not survive a fork.
bool run_steps(const std::function<bool()>& prepare, const std::vector<Step>& steps,
               unsigned timeout_seconds);

}  // namespace bench
