#include <cccl/c/host_function.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "cpu/place.hpp"

using cccl_c::cpu::Tracker;

cccl_op_t cccl_make_host_op(const char* name, cccl_host_function_t function) {
  return {.type = CCCL_STATELESS,
          .name = name,
          .code = reinterpret_cast<const char*>(function),
          .code_type = CCCL_OP_HOST_FUNCTION};
}

cccl_op_t cccl_make_host_loop_op(const char* name, cccl_host_loop_t loop) {
  return {.type = CCCL_STATELESS,
          .name = name,
          .code = reinterpret_cast<const char*>(loop),
          .code_type = CCCL_OP_HOST_LOOP};
}

void cccl_fail_operator(const char* file, int line, const char* format, ...) {
  cccl_rt::Report* report = Tracker::announce_failure();
  if (report == nullptr) return;
  if (file != nullptr) {
    std::memcpy(report->file, file, strnlen(file, sizeof report->file));
    report->line = std::max(line, 0);
  }
  if (format == nullptr) return;
  // One byte more than a report holds, which then shows that it was cut.
  char message[sizeof report->message + 1]{};
  va_list arguments;
  va_start(arguments, format);
  static_cast<void>(std::vsnprintf(message, sizeof message, format, arguments));
  va_end(arguments);
  std::memcpy(report->message, message, sizeof report->message);
}

int cccl_operator_should_stop() {
  if (!Tracker::should_stop()) return 0;
  Tracker::announce_failure();
  return 1;
}
