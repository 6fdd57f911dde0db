#include "error/status.hpp"

#include <map>

#include "error/object.hpp"
#include "error/process.hpp"
#include "error/text.hpp"

namespace cccl_c {
namespace {

struct Registered {
  std::string name;
  std::string description;
};

// Never freed, and an entry never changes, so its texts can be handed out.
constinit ProcessMutex registry_mutex;
constinit std::map<int, Registered>* registry = nullptr;

struct Texts {
  const char* name;
  const char* description;
};

Texts texts(cccl_status_t status) noexcept {
  switch (status) {
    case CCCL_SUCCESS: return {"CCCL_SUCCESS", "no error"};
#define CCCL_C_CASE(name, description) \
  case name: return {#name, description};
      CCCL_C_FAILURES(CCCL_C_CASE)
#undef CCCL_C_CASE
    case CCCL_STATUS_USER: break;
  }
  const std::lock_guard lock(registry_mutex);
  if (registry != nullptr) {
    if (const auto found = registry->find(status); found != registry->end()) {
      return {found->second.name.c_str(), found->second.description.c_str()};
    }
  }
  return {"CCCL_UNKNOWN_STATUS", "not a status that this release of cccl_c knows"};
}

// What is wrong with it, or null. Bindings choose a class by the name, so none may pass for ours.
const char* name_fault(std::string_view name) {
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
  if (name.size() > kMaxStatusNameBytes) return "is too long";
  if (name.empty() || (name[0] >= '0' && name[0] <= '9') ||
      name.find_first_not_of(kAllowed) != std::string_view::npos) {
    return "is no C identifier";
  }
  return name.starts_with("CCCL_") ? "starts with CCCL_" : nullptr;
}

void check_name(const char* name) {
  const char* fault = name != nullptr ? name_fault(name) : "is NULL";
  if (fault == nullptr) return;
  const std::string shown = name != nullptr ? " \"" + clean_text(name, 128) + '"' : "";
  throw Error(CCCL_ERROR_INVALID_ARGUMENT, "name{} {}", shown, fault)
      .argument("name")
      .hint("use up to {} letters, digits and underscores, with your own prefix: MYLIB_NOT_FOUND",
            kMaxStatusNameBytes);
}

const Registered& find_or_add(int value, Registered&& entry) {
  const std::lock_guard lock(registry_mutex);
  if (registry == nullptr) registry = new std::map<int, Registered>;
  return registry->emplace(value, std::move(entry)).first->second;
}

}  // namespace

const char* status_name(cccl_status_t status) noexcept { return texts(status).name; }
const char* status_description(cccl_status_t status) noexcept { return texts(status).description; }

void register_status(int value, const char* name, const char* description) {
  if (value < CCCL_STATUS_USER) {
    throw Error(CCCL_ERROR_INVALID_ARGUMENT, "value is {}, but those below {} are reserved", value,
                static_cast<int>(CCCL_STATUS_USER))
        .argument("value")
        .hint("number your statuses from CCCL_STATUS_USER up");
  }
  check_name(name);
  const Registered& entry = find_or_add(
      value, {name, clean_text(description != nullptr ? description : name, kMaxTextBytes)});
  if (entry.name != name) {
    throw Error(CCCL_ERROR_INVALID_ARGUMENT, "value {} is already {}, so it cannot be {}", value,
                entry.name, name)
        .argument("value")
        .hint("choose another value; all the libraries in a process share them");
  }
}

}  // namespace cccl_c
