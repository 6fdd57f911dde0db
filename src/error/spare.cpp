#include "error/spare.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>

#include "error/process.hpp"
#include "error/status.hpp"

namespace cccl_c {
namespace {

constexpr size_t kMaxDescriptionBytes = 128;

// Whether it fits, and is JSON as it stands.
bool is_plain(std::string_view text) {
  return text.size() <= kMaxDescriptionBytes && std::ranges::none_of(text, [](unsigned char c) {
           return c < 0x20 || c == '"' || c == '\\';
         });
}

struct Spare : SharedError {
  void fill(cccl_status_t failure, const char* failure_name, const char* description) {
    status = failure;
    name = failure_name;
    std::snprintf(text_bytes.data(), text_bytes.size(), "%s (no memory was left for details)",
                  is_plain(description) ? description : name);
    text = message = text_bytes.data();
    std::snprintf(json_bytes.data(), json_bytes.size(),
                  R"({"status":"%s","code":%d,"function":"","argument":"","message":"%s",)"
                  R"("hint":"","context":[],"native":null,"diagnostics":[],"suppressed":0,)"
                  R"("location":null,"values":[],"log":"","cause":null})",
                  name, static_cast<int>(status), message);
    json = json_bytes.data();
  }

  const char* name = nullptr;
  std::array<char, kMaxDescriptionBytes + 64> text_bytes{};
  std::array<char, kMaxDescriptionBytes + kMaxStatusNameBytes + 320> json_bytes{};
};

#define CCCL_C_VALUE(name, description) name,
constexpr std::array kOurs{CCCL_C_FAILURES(CCCL_C_VALUE)};

// Optionals start as zeros, which take no room in the file, nor in memory until they are used.
constinit ProcessMutex spares_mutex;
constinit std::array<std::optional<Spare>, kOurs.size()> ours;
constinit std::array<std::optional<Spare>, kMaxSpareStatuses> others;

// The spare that says this already, else one with no owner, else null.
std::optional<Spare>* find_spare(cccl_status_t status, const char* name) {
  if (const auto* found = std::ranges::find(kOurs, status); found != kOurs.end()) {
    return &ours[found - kOurs.begin()];
  }
  std::optional<Spare>* unowned = nullptr;
  for (std::optional<Spare>& spare : others) {
    if (!spare) return unowned != nullptr ? unowned : &spare;
    if (spare->status == status && spare->name == name) return &spare;
    if (spare->owners == 0) unowned = &spare;
  }
  return unowned;
}

}  // namespace

ErrorObject spare_error(cccl_status_t status) noexcept {
  const char* name = status_name(status);
  const char* description = status_description(status);
  {
    const std::lock_guard lock(spares_mutex);
    if (std::optional<Spare>* found = find_spare(status, name)) {
      Spare& spare = *found ? **found : found->emplace();
      if (spare.status != status || spare.name != name) spare.fill(status, name, description);
      return share(&spare);
    }
  }
  return spare_error(CCCL_ERROR_OUT_OF_HOST_MEMORY);
}

}  // namespace cccl_c
