#include <cccl/c/environment.h>

#include "buffers.hpp"
#include "cuda/explain.hpp"
#include "cuda/report.hpp"
#include "error/slot.hpp"
#include "error/spare.hpp"
#include "error/text.hpp"
#include "jit/toolchain/time_limit.hpp"
#include "lifecycle/cache.hpp"
#include "lifecycle/run.hpp"
#include "namesakes.hpp"

using namespace cccl_c;

#define CCCL_C_SPELL(major, minor, patch) #major "." #minor "." #patch
#define CCCL_C_EXPAND(...) CCCL_C_SPELL(__VA_ARGS__)

int cccl_version() {
  return 10000 * CCCL_C_VERSION_MAJOR + 100 * CCCL_C_VERSION_MINOR + CCCL_C_VERSION_PATCH;
}

const char* cccl_version_string() {
  return CCCL_C_EXPAND(CCCL_C_VERSION_MAJOR, CCCL_C_VERSION_MINOR, CCCL_C_VERSION_PATCH);
}

cccl_status_t cccl_get_device_count(int* count) {
  return guard(__func__, [&] {
    require_address(count, "count", "the address of an int to fill");
    *count = 0;
    *count = static_cast<int>(cuda::driver().devices.size());
  });
}

cccl_status_t cccl_environment_report(char** text) {
  return guard(__func__, [&] {
    require_address(static_cast<const void*>(text), "text", "the address of a pointer to fill");
    const std::string report =
        fmt::format("cccl_c {}\n{}{}{}{}", cccl_version_string(), cuda::report(),
                    jit::toolchain_report(), cache::report(), report_namesakes());
    *text = hand_out(clean_text(report, kMaxTextBytes));
  });
}

void cccl_environment_report_free(char* text) { take_back(text); }

uint32_t cccl_set_build_timeout(uint32_t milliseconds) {
  const uint32_t old = jit::build_timeout();
  jit::set_build_timeout(milliseconds);
  return old;
}

cccl_error_t* cccl_error_from_native(cccl_native_domain_t domain, int code) {
  if (code != 0 && !can_throw()) return spare_error(CCCL_ERROR_OUT_OF_HOST_MEMORY).release();
  try {
    check_enum(domain, CCCL_DOMAIN_NVJITLINK, "domain", "cccl_native_domain_t");
  } catch (const Error& error) {
    return render(error, __func__).release();
  }
  return code != 0 ? render(cuda::explain(domain, code, ""), "").release() : nullptr;
}

cccl_check_mode_t cccl_set_check_mode(cccl_check_mode_t mode) {
  const cccl_check_mode_t old = check_mode();
  guard(__func__, [&] {
    check_enum(mode, CCCL_CHECK_DEBUG, "mode", "cccl_check_mode_t");
    set_check_mode(mode);
  });
  return old;
}

cccl_status_t cccl_synchronize(cccl_stream_t stream) {
  return guard(__func__, [&] { synchronize(stream); });
}

cccl_status_t cccl_synchronize_build(cccl_build_handle_t build, cccl_stream_t stream) {
  return guard(__func__, [&] { synchronize(stream, registry::find(build).get()); });
}
