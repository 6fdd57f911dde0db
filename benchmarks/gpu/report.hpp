// Prints measurements as CSV on stdout, and runs also as a table on stderr.
#pragma once

#include "measure.hpp"

namespace bench {

void print_headings();
// A wrong result is left out of the CSV, and throws.
void print_run(const Case& which, uint32_t n, const Times& times);
void print_call(const Case& which, const Times& times);
void print_build(const Case& which, const BuildTimes& times);

}  // namespace bench
