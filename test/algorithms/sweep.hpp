// What the sweeps share: how the data is reached, and where it lies.
#pragma once

#include <functional>

#include "algorithms/sizes.hpp"
#include "support/array.hpp"
#include "support/build.hpp"
#include "support/code.hpp"

namespace cccl_test {

// The iterator walks its buffer backwards. Taken out of range, it spoils a guard byte.
enum class Access { pointer, iterator };

// What is fixed at build.
struct Setup {
  Access in = Access::pointer;
  Access out = Access::pointer;
  Code iterator_code = Code::source;
  bool portable = false;
  cccl_determinism_t determinism = CCCL_RUN_TO_RUN;
};

// One side of a run: its description at build, and its memory at each run.
class Range {
 public:
  Range(Target target, cccl_type_info type, Access access, bool is_output, Code code);

  // Gets new memory for n elements, `shift` alignment units past an aligned address.
  void allocate(size_t n, size_t shift);
  void share_memory_of(const Range& other);
  void write(ByteView elements) const;
  [[nodiscard]] Bytes read() const;

  cccl_iterator_t descriptor;

 private:
  struct Cursor {
    uint8_t* data;
    uint64_t index;
    uint64_t n;
  };

  void point_at(std::shared_ptr<Buffer> buffer);
  [[nodiscard]] Bytes reversed(ByteView elements) const;

  Target target_;
  Cursor cursor_{};
  std::shared_ptr<Buffer> buffer_;
};

// An input and its output.
class Flow {
 public:
  Flow(Target target, cccl_type_info from, cccl_type_info to, const Setup& setup);

  // Lays out a run plainly, or else in place or misaligned, and says how.
  std::string prepare(ByteView input, size_t outputs, bool plain, bool may_share, Random& random);
  // Empty if the output is as expected and the input intact.
  [[nodiscard]] std::string faults(ByteView expected) const;

  Range in;
  Range out;

 private:
  ByteView input_;
  bool in_place_ = false;
};

Call call_for(Target target, Algorithm algorithm, const Setup& setup);
std::string describe(const Setup& setup);

// Calls `run(n, plain)` for each size, both ways for the large ones. It returns what was wrong.
// Stops after three failures.
void sweep(const Sizes& sizes, Random& random,
           const std::function<std::string(size_t n, bool plain)>& run);

}  // namespace cccl_test
