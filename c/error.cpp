#include <cccl/c/error.h>

#include <cstdarg>
#include <cstdio>

#include "error/slot.hpp"
#include "error/spare.hpp"
#include "error/status.hpp"

using namespace cccl_c;

namespace {

constexpr cccl_error_t kNoError{
    .json = R"({"status":"CCCL_SUCCESS","code":0,"function":"","argument":"","message":"",)"
            R"("hint":"","context":[],"native":null,"diagnostics":[],"suppressed":0,)"
            R"("location":null,"values":[],"log":"","cause":null})"};

const cccl_error_t& fields(const cccl_error_t* error) {
  return error != nullptr ? *error : kNoError;
}

}  // namespace

const char* cccl_status_name(cccl_status_t status) { return status_name(status); }
const char* cccl_status_description(cccl_status_t status) { return status_description(status); }

cccl_status_t cccl_register_status(int value, const char* name, const char* description) {
  return guard(__func__, [&] { register_status(value, name, description); });
}

const char* cccl_get_error() { return fields(slot::peek()).text; }
cccl_status_t cccl_get_status() { return fields(slot::peek()).status; }
void cccl_clear_error() { slot::take(); }

cccl_status_t cccl_set_error_ex(cccl_status_t status, const char* function, const char* argument,
                                const char* message, const char* hint, cccl_error_t* cause) {
  cccl_error_raise(cccl_error_create(status, function, argument, message, hint, cause));
  return status;
}

cccl_status_t cccl_set_error(cccl_status_t status, const char* message) {
  return cccl_set_error_ex(status, nullptr, nullptr, message, nullptr, nullptr);
}

cccl_status_t cccl_set_errorf(cccl_status_t status, const char* format, ...) {
  if (status == CCCL_SUCCESS || format == nullptr) return cccl_set_error(status, nullptr);
  va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const bool formatted = vasprintf(&text, format, arguments) >= 0;
  va_end(arguments);
  if (!formatted) {
    slot::raise(spare_error(status));
    return status;
  }
  const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
  return cccl_set_error(status, text);
}

cccl_status_t cccl_add_context(const char* text) {
  if (text != nullptr && *text != 0) slot::add_context(text);
  return cccl_get_status();
}

cccl_error_t* cccl_error_create(cccl_status_t status, const char* function, const char* argument,
                                const char* message, const char* hint, cccl_error_t* cause) {
  ErrorObject owner(cause);
  if (status == CCCL_SUCCESS) return nullptr;
  return make_error(status, function, argument, message, hint, std::move(owner)).release();
}

cccl_status_t cccl_error_raise(cccl_error_t* error) {
  if (error != nullptr) return slot::raise(ErrorObject(error));
  slot::take();
  return CCCL_SUCCESS;
}

cccl_error_t* cccl_error_copy(const cccl_error_t* error) { return share(error).release(); }
cccl_error_t* cccl_error_take() { return slot::take().release(); }
void cccl_error_restore(cccl_error_t* error) { slot::put(ErrorObject(error)); }
void cccl_error_free(cccl_error_t* error) { const ErrorObject owner(error); }

cccl_status_t cccl_error_status(const cccl_error_t* error) { return fields(error).status; }
const char* cccl_error_text(const cccl_error_t* error) { return fields(error).text; }
const char* cccl_error_json(const cccl_error_t* error) { return fields(error).json; }
const char* cccl_error_function(const cccl_error_t* error) { return fields(error).function; }
const char* cccl_error_argument(const cccl_error_t* error) { return fields(error).argument; }
const char* cccl_error_message(const cccl_error_t* error) { return fields(error).message; }
const char* cccl_error_hint(const cccl_error_t* error) { return fields(error).hint; }
const char* cccl_error_log(const cccl_error_t* error) { return fields(error).log; }
size_t cccl_error_suppressed(const cccl_error_t* error) { return fields(error).suppressed; }
const cccl_error_t* cccl_error_cause(const cccl_error_t* error) { return fields(error).cause; }

const cccl_native_error_t* cccl_error_native(const cccl_error_t* error) {
  return fields(error).native;
}

const cccl_location_t* cccl_error_location(const cccl_error_t* error) {
  return fields(error).location;
}

size_t cccl_error_context_count(const cccl_error_t* error) { return fields(error).context.size(); }

const char* cccl_error_context(const cccl_error_t* error, size_t index) {
  return index < cccl_error_context_count(error) ? error->context[index].c_str() : "";
}

size_t cccl_error_value_count(const cccl_error_t* error) { return fields(error).values.size(); }

const cccl_shown_value_t* cccl_error_value(const cccl_error_t* error, size_t index) {
  return index < cccl_error_value_count(error) ? &error->values[index] : nullptr;
}

size_t cccl_error_diagnostic_count(const cccl_error_t* error) {
  return fields(error).diagnostics.size();
}

const cccl_diagnostic_t* cccl_error_diagnostic(const cccl_error_t* error, size_t index) {
  return index < cccl_error_diagnostic_count(error) ? &error->diagnostics[index] : nullptr;
}

void cccl_set_error_callback(cccl_error_callback_t callback, void* user_data) {
  slot::set_observer(callback, user_data);
}
