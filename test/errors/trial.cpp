#include "errors/trial.hpp"

namespace cccl_test {

Fails invalid(const std::string& argument, const std::vector<std::string>& parts) {
  return Fails(CCCL_ERROR_INVALID_ARGUMENT).naming(argument).saying(parts);
}

Fails mismatch(const std::string& argument, const std::vector<std::string>& parts) {
  return Fails(CCCL_ERROR_TYPE_MISMATCH).naming(argument).saying(parts);
}

Fails unsupported(const std::string& argument, const std::vector<std::string>& parts) {
  return Fails(CCCL_ERROR_UNSUPPORTED).naming(argument).saying(parts);
}

cccl_iterator_t array_iterator(void* const* state, bool is_output, const std::string& in_advance,
                               const std::string& in_dereference) {
  const char* name = is_output ? "put" : "fetch";
  const std::string advance = fill_in(
      "extern \"C\" __device__ void skip(int** at, const long long* by) {\n  $0\n  *at += "
      "*by;\n}\n",
      {in_advance});
  const std::string dereference =
      fill_in("extern \"C\" __device__ void $0(int** at, int* value) {\n  $1\n  $2;\n}\n",
              {name, in_dereference, is_output ? "**at = *value" : "*value = **at"});
  return cccl_make_iterator(make_op(Code::source, "skip", advance),
                            make_op(Code::source, name, dereference), cccl_make_type(CCCL_INT32),
                            static_cast<const void*>(state), sizeof *state, alignof(void*));
}

void check_mistakes(const Sample& sample, const std::vector<BuildMistake>& mistakes) {
  const Algorithm algorithm = sample.call.algorithm;
  for (const BuildMistake& mistake : mistakes) {
    INFO(builder_of(algorithm) << ": " << mistake.what);
    Call call = sample.call;
    mistake.commit(call);
    for (const auto create : {try_build, try_compile}) {
      BuildResult result;
      std::memset(&result, 0x5A, sizeof result);
      const Outcome outcome = attempt([&] { return create(&result, call); });
      CHECK_THAT(outcome, mistake.expected.saying({builder_of(algorithm) +
                                                   (create == try_build ? "_build" : "_compile")}));
      CHECK(is_zeroed(result, algorithm));
    }
  }
  CHECK(sample.output_untouched());
  CHECK_NOTHROW(sample.run_and_verify(Build(sample.call)));
  sample.clear_output();
}

void check_mistakes(const Sample& sample, const Build& build,
                    const std::vector<RunMistake>& mistakes) {
  const Buffer storage(sample.call.target, build.storage_bytes(sample.call));
  for (const RunMistake& mistake : mistakes) {
    INFO(run_function(sample.call.algorithm) << ": " << mistake.what);
    sample.clear_output();
    Run run{sample.call, build.result, storage.data(), storage.size()};
    mistake.commit(run);
    const size_t bytes = run.bytes;
    const Outcome outcome = attempt([&] {
      return try_run(run.build, run, run.storage, run.passes_bytes ? &run.bytes : nullptr);
    });
    CHECK_THAT(outcome, mistake.expected.in(run_function(run.algorithm)));
    must(cccl_synchronize(nullptr));
    CHECK(run.bytes == bytes);
    CHECK((sample.output_untouched() && sample.input_intact() && storage.untouched()));
    CHECK_NOTHROW(sample.run_and_verify(build));
  }
}

Outcome attempt_run(const Call& call) {
  const Build build(call);
  const Buffer storage(call.target, build.storage_bytes(call));
  return attempt([&] { return build.start(call, storage); });
}

bool keeps_every_element(const Sample& sample) {
  const auto keys = sample.out.read_as<int32_t>();
  const auto items = sample.out_items.read_as<uint32_t>();
  std::vector<bool> seen(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    const size_t origin = items[i];
    if (origin >= seen.size() || seen[origin] || sample.values[origin] != keys[i]) return false;
    seen[origin] = true;
  }
  return true;
}

}  // namespace cccl_test
