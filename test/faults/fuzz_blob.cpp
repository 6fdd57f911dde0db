// Edits real blobs and mends their checksums, so that the reader behind the checksum is reached.
#include <fuzzer/FuzzedDataProvider.h>

#include "builds/blob.hpp"
#include "builds/reseal.hpp"
#include "faults/fuzz.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

namespace {

std::vector<std::string> originals;

// With its machine code cut short: the reader only copies that, and no GPU is there to load it.
void keep_original(const Call& call) {
  Build build(call.algorithm);
  must(try_compile(&build.result, call));
  std::string& blob = originals.emplace_back(serialize(build, call.algorithm));
  const cccl_device_reduce_build_result_t& shown = build.result.reduce;
  if (shown.payload_size == 0) return;
  const size_t at = blob.find(static_cast<const char*>(shown.payload), 0, shown.payload_size);
  const uint64_t kept = 16;
  blob.erase(at + kept, shown.payload_size - kept);
  std::memcpy(&blob[at - sizeof kept], &kept, sizeof kept);
  reseal(blob);
  must(cccl_serialization_validate_blob(blob.data(), blob.size()));
}

void check_opened(Build& build, Algorithm algorithm, const std::string& blob) {
  demand(serialize(build, algorithm) == blob, "a blob that opens is stored again as it was");
  const void* ltoir = "\xED\x43\x4E\x7F";
  const size_t size = 4;
  demand(!succeeded(try_link(&build.result, algorithm, &ltoir, &size, 1)), "nothing links");
  // A checksum is no signature: edited machine code is not safe to load.
  if (build.result.reduce.payload_kind == CCCL_PAYLOAD_HOST_LIBRARY) return;
  if (!succeeded(try_load(&build.result, algorithm))) return;
  for (const Algorithm variant : every_build()) {
    if (family_of(variant) != family_of(algorithm)) continue;
    const Sample sample(Target::cpu, variant, 100);
    size_t bytes = 0;
    if (!succeeded(try_run(build.result, sample.call, nullptr, &bytes))) continue;
    succeeded(build.start(sample.call, Buffer(Target::cpu, bytes)));
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  for (const Algorithm algorithm : every_build()) {
    Sample sample(Target::cpu, algorithm);
    keep_original(sample.call);
    // Their tunings are read as the others' are, and they take long to compile.
    if (algorithm >= Algorithm::segmented_reduce) continue;
    sample.call.cc_major = 9;
    use_source(sample.call, "assert(*a >= 0);");
    keep_original(sample.call);
    // Unlinked, so with source pieces and an iterator.
    sample.call.*sample.first_argument().member = cccl_make_iterator(
        cccl_make_ltoir_op("step", nullptr, 0), cccl_make_ltoir_op("peek", nullptr, 0),
        sample.call.in.value_type, &Sample::kInit, 4, 4);
    keep_original(sample.call);
  }
  hide_toolchain();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  FuzzedDataProvider input(bytes, size);
  std::string blob = originals.at(input.ConsumeIntegralInRange<size_t>(0, originals.size() - 1));
  while (input.remaining_bytes() != 0) {
    const auto at = input.ConsumeIntegralInRange<size_t>(0, blob.size());
    const std::string text = input.ConsumeRandomLengthString(64);
    blob.replace(at, input.ConsumeBool() ? input.ConsumeIntegral<uint8_t>() : text.size(), text);
  }
  reseal(blob);

  const std::vector<char> exact(blob.begin(), blob.end());
  const bool is_valid = succeeded(cccl_serialization_validate_blob(exact.data(), exact.size()));
  int opened = 0;
  for (const Algorithm algorithm : every_family()) {
    Build build(algorithm);
    if (!succeeded(try_open(build, algorithm, {exact.data(), exact.size()}))) continue;
    ++opened;
    check_opened(build, algorithm, blob);
  }
  demand(opened == (is_valid ? 1 : 0),
         "a valid blob opens as one algorithm, and no other blob does");
  return 0;
}
