// What the tests of the error kit share.
#pragma once

#include <cccl/c/error.h>

#include <catch2/catch_test_macros.hpp>
#include <string>

namespace kit {

// How many more allocations succeed on this thread; all of them, if negative.
inline thread_local long allocations_left = -1;

template <class Body>
auto with_allocations(long count, const Body& body) {
  allocations_left = count;
  const auto result = body();
  allocations_left = -1;
  return result;
}

inline cccl_status_t status(int value) { return static_cast<cccl_status_t>(value); }
inline std::string slot() { return cccl_get_error(); }

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// Empties the slot.
inline std::string take_json() {
  cccl_error_t* error = cccl_error_take();
  std::string json = cccl_error_json(error);
  cccl_error_free(error);
  return json;
}

// Counts the observer's calls.
struct Failures {
  Failures() {
    cccl_set_error_callback([](const cccl_error_t*, void* to) { ++*static_cast<int*>(to); },
                            &count);
  }
  Failures(const Failures&) = delete;
  Failures& operator=(const Failures&) = delete;
  ~Failures() { cccl_set_error_callback(nullptr, nullptr); }

  int count = 0;
};

}  // namespace kit
