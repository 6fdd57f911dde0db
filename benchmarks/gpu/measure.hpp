// Times one case of ours beside its rival, and checks that their results agree.
#pragma once

#include <cccl/c/cccl.h>

#include <string>

#include "device.hpp"

namespace bench {

enum class Algorithm : uint8_t { reduce, scan, sort };
enum class Operator : uint8_t { builtin, source, throwing };
enum class Rival : uint8_t { cub, cub_radix, unchecked };

struct Case {
  Algorithm algorithm;
  uint32_t n;
  Element element = Element::int32;
  Operator op = Operator::builtin;
  Pattern pattern = Pattern::random;
  bool unaligned = false;
  Rival rival = Rival::cub;

  [[nodiscard]] std::string suite() const;
  [[nodiscard]] std::string name() const;
};

// Microseconds.
struct Times {
  double ours = 0;
  double rival = 0;
  double copy = 0;
};

// One of our builds.
class Plan {
 public:
  explicit Plan(const Case& which);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  void run(const Job& job) const;

 private:
  Algorithm algorithm_;
  cccl_type_info type_;
  cccl_op_t op_{};
  std::string source_;
  cccl_device_reduce_build_result_t reduce_{};
  cccl_device_scan_build_result_t scan_{};
  cccl_device_merge_sort_build_result_t sort_{};
};

// Medians of `repeats` runs. Throws if a result is wrong.
Times measure(const Case& which, int repeats);

// Host time to queue a small case, beside that of an empty kernel.
Times measure_call(Algorithm algorithm);

}  // namespace bench
