// Moves equal segments between a port, where they are columns, and an array in which each is a row.
#pragma once

#include "cpu/task_group.hpp"

namespace cccl_c::cpu {

void read_columns(const Port& port, const Shape& shape, void* rows, TaskGroup& tasks);
void write_columns(const Port& port, const Shape& shape, void* rows, TaskGroup& tasks);

}  // namespace cccl_c::cpu
