// The error object: its accessors and its JSON say the same.
#include <nlohmann/json.hpp>

#include "errors/trial.hpp"
#include "support/process.hpp"

using namespace cccl_test;
using nlohmann::json;

namespace {

json from_accessors(const cccl_error_t* error) {
  json fields;
  fields["status"] = cccl_status_name(cccl_error_status(error));
  fields["code"] = static_cast<int>(cccl_error_status(error));
  fields["function"] = cccl_error_function(error);
  fields["argument"] = cccl_error_argument(error);
  fields["message"] = cccl_error_message(error);
  fields["hint"] = cccl_error_hint(error);
  fields["log"] = cccl_error_log(error);
  fields["suppressed"] = cccl_error_suppressed(error);
  fields["native"] = fields["location"] = fields["cause"] = nullptr;
  if (const cccl_native_error_t* native = cccl_error_native(error)) {
    json& to = fields["native"];
    to["domain"] = std::array{"driver", "runtime", "nvrtc", "nvjitlink"}.at(native->domain);
    to["code"] = native->code;
    to["name"] = native->name;
    to["explanation"] = native->explanation;
    to["context_lost"] = native->context_lost;
  }
  if (const cccl_location_t* at = cccl_error_location(error)) {
    json& to = fields["location"];
    to["file"] = at->file;
    to["line"] = at->line;
    to["block"] = at->block;
    to["thread"] = at->thread;
    to["array"] = at->array;
    const auto known = [](int64_t position) { return position < 0 ? json() : json(position); };
    to["index"] = known(at->index);
    to["segment"] = known(at->segment);
    to["begin"] = known(at->begin);
    to["end"] = known(at->end);
  }
  json& values = fields["values"] = json::array();
  for (size_t i = 0; const cccl_shown_value_t* value = cccl_error_value(error, i); ++i) {
    values[i] = {{"text", value->text}, {"hex", value->hex}, {"size", value->size}};
  }
  json& context = fields["context"] = json::array();
  for (size_t i = 0; i < cccl_error_context_count(error); ++i) {
    context[i] = cccl_error_context(error, i);
  }
  json& diagnostics = fields["diagnostics"] = json::array();
  for (size_t i = 0; const cccl_diagnostic_t* diagnostic = cccl_error_diagnostic(error, i); ++i) {
    json& to = diagnostics[i];
    to["severity"] = std::array{"error", "warning", "note"}.at(diagnostic->severity);
    to["file"] = diagnostic->file;
    to["line"] = diagnostic->line;
    to["column"] = diagnostic->column;
    to["message"] = diagnostic->message;
    to["source_line"] = diagnostic->source_line;
  }
  CHECK(diagnostics.size() == cccl_error_diagnostic_count(error));
  if (const cccl_error_t* cause = cccl_error_cause(error)) fields["cause"] = from_accessors(cause);
  return fields;
}

// The parser also refuses text that is not UTF-8.
json checked_json(const cccl_error_t* error) {
  json parsed = json::parse(cccl_error_json(error));
  CHECK(parsed.dump() == from_accessors(error).dump());
  return parsed;
}

std::string text_of(const json& value) { return value.get<std::string>(); }

}  // namespace

TEST_CASE("No error reads as success with every field absent", "[object][cpu]") {
  const json fields = checked_json(nullptr);
  CHECK(text_of(fields["status"]) == "CCCL_SUCCESS");
  CHECK(text_of(fields["message"]).empty());
  CHECK(std::string(cccl_error_text(nullptr)).empty());
}

TEST_CASE("Any bytes in a name give valid JSON", "[object][cpu]") {
  std::string name;
  for (int byte = 1; byte < 256; ++byte) name += static_cast<char>(byte);
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.op = cccl_make_source_op(name.c_str(), "code");
  Build build(Algorithm::reduce);
  const Outcome outcome = attempt([&] { return try_build(&build.result, sample.call); });
  const json fields = checked_json(outcome.error.get());
  CHECK(text_of(fields["argument"]) == "op.name");
  CHECK(outcome.text() == text_of(fields["function"]) + ": " + text_of(fields["message"]) +
                              "\nhint: " + text_of(fields["hint"]));
}

TEST_CASE("A compile error has diagnostics and a log", "[object][cpu]") {
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.op = sample_op(Algorithm::reduce, "Flaot x = \"\\\\\";");
  Build build(Algorithm::reduce);
  const json fields =
      checked_json(attempt([&] { return try_build(&build.result, sample.call); }).error.get());
  CHECK(text_of(fields["diagnostics"].at(0)["file"]) == "add.cu");
  CHECK(contains(text_of(fields["log"]), "Flaot"));
}

TEST_CASE("A throw has a location", "[object][cpu]") {
  Sample sample(Target::cpu, Algorithm::reduce);
  sample.call.op = sample_op(Algorithm::reduce, "if (*b > 50) throw std::range_error(\"high\");");
  const Build build(sample.call);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));
  const json fields =
      checked_json(attempt([&] { return build.start(sample.call, storage); }).error.get());
  CHECK(fields["location"]["line"].get<int>() == 2);
}

TEST_CASE("A CUDA failure has its native code and a missing driver its cause", "[object][cpu]") {
  in_child("no driver", {"CCCL_C_DRIVER_LIBRARY=/no/such/libcuda.so"}, [] {
    cccl_error_restore(cccl_error_from_native(CCCL_DOMAIN_DRIVER, 700));
    CHECK(checked_json(Outcome(cccl_get_status()).error.get())["native"]["code"].get<int>() == 700);

    int count = 0;
    const Outcome outcome = attempt([&] { return cccl_get_device_count(&count); });
    const std::string cause = text_of(checked_json(outcome.error.get())["cause"]["message"]);
    CHECK(contains(outcome.text(), "caused by: " + cause));
  });
}
