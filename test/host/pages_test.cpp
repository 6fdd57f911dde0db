// The pages of a compacted output are tried many at a time, ahead of need.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "support/outcome.hpp"
#include "support/sample.hpp"

using namespace cccl_test;

TEST_CASE("a long compacted output may end exactly where its pages do", "[host]") {
  Sample sample(Target::cpu, Algorithm::select_if, 400'000);
  const Build build(sample.call);
  sample.run_and_verify(build);
  const size_t bytes = sample.counts.read_as<int32_t>().front() * sizeof(int32_t);
  const size_t page = getpagesize();
  const size_t room = (bytes / page + 1) * page;
  auto* const pages = static_cast<uint8_t*>(
      mmap(nullptr, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + room, page, PROT_READ) == 0);
  const Buffer storage(Target::cpu, build.storage_bytes(sample.call));

  sample.call.out.state = pages + room - bytes;
  must(build.start(sample.call, storage));
  CHECK(std::equal(pages + room - bytes, pages + room, sample.out.data()));

  sample.call.out.state = pages + room - bytes + sizeof(int32_t);
  CHECK_THAT(attempt([&] { return build.start(sample.call, storage); }),
             Fails(CCCL_ERROR_INVALID_ARGUMENT).saying({"has room for"}));
  munmap(pages, room + page);
}
