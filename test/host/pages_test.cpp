// Where the library saves itself the trial of single pages, it still finds their end.
#include <pthread.h>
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

TEST_CASE("an address just past the thread's stack is refused", "[host]") {
  constexpr size_t kStackBytes = 8 << 20;
  const size_t page = getpagesize();
  auto* const stack = static_cast<uint8_t*>(mmap(
      nullptr, kStackBytes + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(stack + kStackBytes, page, PROT_NONE) == 0);
  struct Trial {
    int* past;
    cccl_status_t of_past = CCCL_SUCCESS;
    int cc = 0;
  } trial{reinterpret_cast<int*>(stack + kStackBytes)};
  const auto enter = [](void* shared) -> void* {
    auto& trial = *static_cast<Trial*>(shared);
    int own = 0;
    if (cccl_get_compute_capability(CCCL_DEVICE_HOST, &own) == CCCL_SUCCESS) trial.cc = own;
    trial.of_past = cccl_get_compute_capability(CCCL_DEVICE_HOST, trial.past);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, kStackBytes);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, enter, &trial) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  CHECK(trial.cc == CCCL_CC_HOST);
  CHECK(trial.of_past == CCCL_ERROR_INVALID_ARGUMENT);
  munmap(stack, kStackBytes + page);
}
