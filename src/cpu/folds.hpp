// Reduce and scan of one sequence: a whole input, a segment, or the rows of neighbouring columns.
#pragma once

#include "cpu/combiner.hpp"
#include "cpu/task_group.hpp"

namespace cccl_c::cpu {

struct Folding {
  const Combiner& fold;
  Rows in;
  Rows out;
  Segment segment;   // of the input
  const void* init;  // a row, or null
};

// For n elements of this size, or fewer.
size_t reduce_all_storage(uint64_t n, uint64_t size);
// Writes nothing if there is nothing to fold. Nested tasks need no storage.
void reduce_all(const Folding& job, void* storage, TaskGroup& tasks);

// An exclusive scan needs an initial value.
void scan_all(const Folding& job, bool exclusive, TaskGroup& tasks);

}  // namespace cccl_c::cpu
