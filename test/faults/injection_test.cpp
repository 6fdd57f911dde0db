// Every stage in the life of a build, with each of its allocations and CUDA calls failing in turn.
#include <algorithm>
#include <catch2/interfaces/catch_interfaces_test_invoker.hpp>
#include <filesystem>
#include <utility>

#include "builds/blob.hpp"
#include "faults/intercept.hpp"
#include "faults/sweep.hpp"
#include "support/code.hpp"
#include "support/outcome.hpp"
#include "support/process.hpp"
#include "support/sample.hpp"

using namespace cccl_test;
namespace fs = std::filesystem;

namespace {

// Behind the fake driver no kernel runs, so only statuses and leaks are checked there.
enum class Machine { cpu, fake_driver, gpu };

constexpr const char* kGuard = "if (*a < 0 || *b < 0) throw std::range_error(\"in debt\");";

// Compiles each distinct input once.
constexpr const char* kRememberingCompiler = R"sh(#!/bin/sh
for word; do [ "$previous" = -o ] && output=$word; previous=$word; done
[ "$output" ] || exec c++ "$@"
kept="$0-$({ echo "$@"; cat unit/*; } | cksum)"
[ -e "$kept.log" ] || { c++ "$@" >"$kept.log" 2>&1 && cp "$output" "$kept" && cp rule "$kept.rule"; }
[ -e "$kept" ] && cat "$kept.rule" >rule && exec cp "$kept" "$output"
cat "$kept.log"
exit 1
)sh";

bool is_swept_in_full(Algorithm algorithm) { return std::ranges::count(kFamilies, algorithm) != 0; }

class Life {
 public:
  Life(Machine machine, Algorithm algorithm)
      : machine_(machine),
        algorithm_(algorithm),
        sample_(machine == Machine::gpu ? Target::gpu : Target::cpu, algorithm, 20'000),
        call_(sample_.call) {
    if (machine != Machine::cpu) call_.cc_major = CCCL_CC_CURRENT;
    if (has_operator()) call_.op = sample_op(algorithm, kGuard);
  }

  void sweep_all(Domain domain) {
    domain_ = domain;
    if (machine_ != Machine::cpu) {
      each({"initialise", [] {
              int count = 0;
              return cccl_get_device_count(&count);
            }});
    }
    builds();
    if (machine_ != Machine::cpu && has_operator() && algorithm_ != Algorithm::binary_search) {
      links();
    }
    if (domain != Domain::nvrtc && domain != Domain::nvjitlink) {
      shipping();
      runs();
    }
    CHECK(operations_ > 5);
  }

 private:
  void each(const Step& step) {
    INFO(run_function(algorithm_));
    operations_ += sweep(domain_, step, machine_ != Machine::cpu);
  }

  [[nodiscard]] bool has_operator() const { return !operator_arguments(algorithm_).empty(); }
  // Most allocations of a step that compiles are the same for all algorithms and drivers, and
  // are swept in full for reduce, scan and sort with no GPU.
  [[nodiscard]] unsigned compiling_stride() const {
    const bool is_sampled = machine_ == Machine::gpu || !is_swept_in_full(algorithm_);
    return domain_ == Domain::allocation && is_sampled ? 23 : 1;
  }

  void clean_up() { must(try_cleanup(&build_.result, algorithm_)); }
  [[nodiscard]] bool is_zeroed() const { return cccl_test::is_zeroed(build_.result, algorithm_); }

  void forget() {
    clean_up();
    cccl_cache_clear_memory();
  }

  // The folder stays: on a disk that discards freed blocks, removing it takes longer than a step.
  void forget_disk_too() {
    forget();
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(std::getenv("CCCL_C_CACHE_DIR"), absent)) {
      fs::remove(entry);
    }
  }

  void verify_output() const {
    must(cccl_synchronize(nullptr));
    if (machine_ != Machine::fake_driver) sample_.verify();
  }

  void verify_build() const {
    sample_.clear_output();
    build_.run(call_);
    verify_output();
  }

  void builds() {
    const unsigned sampled = domain_ == Domain::allocation ? 50 : 1;
    Step step{"build",
              [&] { return try_build(&build_.result, call_); },
              [&] { return is_zeroed(); },
              [&] { verify_build(); },
              [&] { forget_disk_too(); },
              CCCL_SUCCESS,
              sampled,
              compiling_stride()};
    // Starting a compiler is slow, and all algorithms find their throws and errors in the same way.
    const bool is_brief =
        (machine_ == Machine::cpu && algorithm_ != Algorithm::reduce) || !has_operator();
    const cccl_op_t guarded = call_.op;
    if (is_brief && has_operator()) call_.op = sample_op(algorithm_);
    each(step);
    call_.op = guarded;

    Call broken = call_;
    if (!is_brief) {
      broken.op = sample_op(algorithm_, "Flaot x = sqr(1);");
      each({"build with errors", [&] { return try_build(&build_.result, broken); },
            step.is_unharmed, [] {}, [] {}, CCCL_ERROR_COMPILATION, sampled, step.stride});
    }
    (broken.*sample_.first_argument().member).value_type.size = 3;
    broken.op.name = "a b";
    each({"build with bad arguments", [&] { return try_build(&build_.result, broken); },
          step.is_unharmed, [] {}, [] {}, CCCL_ERROR_INVALID_ARGUMENT});

    step.retry_every = step.stride = 1;
    step.name = "build from disk";
    step.reset = [&] { forget(); };
    must(step.act());
    each(step);
    step.name = "build from memory";
    step.reset = [&] { clean_up(); };
    must(step.act());
    each(step);
  }

  void links() {
    Call later = call_;
    use_names_alone(later);
    const std::string unlinked = blob_of(later);
    std::vector<const void*> ltoirs;
    std::vector<size_t> sizes;
    for (const OperatorArgument& argument : operator_arguments(algorithm_)) {
      const cccl_op_t op = make_op(Code::ltoir, sample_name(argument.role),
                                   sample_source(argument.role, "assert(*a >= 0);"));
      ltoirs.push_back(op.code);
      sizes.push_back(op.code_size);
    }
    each({"link",
          [&] {
            return try_link(&build_.result, algorithm_, ltoirs.data(), sizes.data(), sizes.size());
          },
          [&] { return serialize(build_, algorithm_) == unlinked; },
          [&] {
            must(try_load(&build_.result, algorithm_));
            sample_.clear_output();
            build_.run(later);
            verify_output();
          },
          [&] {
            forget_disk_too();
            must(try_open(build_, algorithm_, unlinked));
          },
          CCCL_SUCCESS, domain_ == Domain::allocation ? 50U : 1U, compiling_stride()});
    forget();
  }

  void shipping() {
    const std::string blob = blob_of(call_);
    const auto open = [&] {
      forget();
      must(try_open(build_, algorithm_, blob));
    };
    const auto load = [&] { return try_load(&build_.result, algorithm_); };
    void* buffer = nullptr;
    size_t size = 0;
    each({"serialize", [&] { return try_serialize(&build_.result, algorithm_, &buffer, &size); },
          [&] { return buffer == nullptr; },
          [&] {
            REQUIRE((std::string_view(static_cast<char*>(buffer), size) == blob));
            cccl_serialization_buffer_free(std::exchange(buffer, nullptr));
          },
          open});
    each({"deserialize", [&] { return try_open(build_, algorithm_, blob); },
          [&] { return is_zeroed(); }, [&] { REQUIRE((serialize(build_, algorithm_) == blob)); },
          [&] { forget(); }});
    each({"load", load, [&] { return serialize(build_, algorithm_) == blob; },
          [&] { verify_build(); }, open});
    each({"cleanup", [&] { return try_cleanup(&build_.result, algorithm_); }, [] { return false; },
          [&] { REQUIRE(is_zeroed()); },
          [&] {
            open();
            must(load());
          }});
  }

  void runs() {
    const Buffer storage(call_.target, build_.storage_bytes(call_));
    const auto is_intact = [&] {
      // A run that failed half way may have deferred a throw.
      const Outcome drained(cccl_synchronize(nullptr));
      return sample_.input_intact();
    };
    Step step{"",
              [&] {
                const cccl_status_t status = build_.start(call_, storage);
                return status != CCCL_SUCCESS ? status : cccl_synchronize(nullptr);
              },
              is_intact};
    for (const cccl_check_mode_t mode :
         {CCCL_CHECK_DEFAULT, CCCL_CHECK_DEFERRED, CCCL_CHECK_STRICT}) {
      const CheckMode scope(mode);
      step.name = fill_in("run in mode $0", {static_cast<int>(mode)});
      step.verify = [&] { verify_output(); };
      step.reset = [&] { sample_.clear_output(); };
      step.expected = CCCL_SUCCESS;
      each(step);
      if (machine_ == Machine::fake_driver) continue;
      if (description_of(algorithm_).has(Use::compacted)) {
        void* const out = std::exchange(call_.out.state, nullptr);
        each({step.name + " with a short output", step.act, is_intact, [] {}, [] {},
              CCCL_ERROR_INVALID_ARGUMENT});
        call_.out.state = out;
      }
      if (!has_operator()) continue;

      step.name += " that throws";
      step.verify = [&] { REQUIRE(sample_.input_intact()); };
      step.expected = CCCL_ERROR_OPERATOR_FAILED;
      sample_.set(10'000, -1'000'000'000);
      each(step);
      sample_.set(10'000, 1);
    }
    if (!is_swept_in_full(algorithm_)) return;
    const auto refill = [&] {
      sample_.clear_output();
      if (algorithm_ != Algorithm::merge_sort) return;
      sample_.out.write(sample_.in.read());
      sample_.out_items.write(sample_.in_items.read());
    };
    // A sort in place whose launch fails half way leaves no input to retry with.
    each({"one call", [&] { return one_call(); }, [&] { return is_intact() && (refill(), true); },
          [&] { verify_output(); }, refill});
  }

  [[nodiscard]] cccl_status_t one_call() const {
    if (algorithm_ == Algorithm::merge_sort) {
      return cccl_merge_sort(call_.out.state, CCCL_INT32, call_.out_items.state, sizeof(int32_t),
                             call_.n, CCCL_LESS, nullptr);
    }
    return (algorithm_ == Algorithm::reduce ? cccl_reduce : cccl_inclusive_scan)(
        call_.in.state, call_.out.state, call_.n, CCCL_INT32, CCCL_PLUS, &Sample::kInit, nullptr);
  }

  Machine machine_;
  Algorithm algorithm_;
  Sample sample_;
  Call& call_;
  Build build_{algorithm_};
  Domain domain_ = Domain::none;
  uint64_t operations_ = 0;
};

// In a fresh process, so that each algorithm meets the work that is done only once.
class Injection : public Catch::ITestInvoker {
 public:
  Injection(Machine machine, Domain domain, Algorithm algorithm)
      : machine_(machine), domain_(domain), algorithm_(algorithm) {}

  void invoke() const override {
    if (machine_ == Machine::gpu) skip_without_gpu();
    const TempFolder folder;
    const std::string compiler = folder.write("compiler/c++", kRememberingCompiler);
    fs::permissions(compiler, fs::perms::owner_all);
    std::vector<std::string> settings =
        machine_ == Machine::cpu ? std::vector{"CCCL_C_CXX=" + compiler} : shim_settings();
    fs::create_directory(folder.path() + "/tmp");
    settings.insert(settings.end(),
                    {"CCCL_C_CACHE=on", "CCCL_C_CACHE_DIR=" + folder.path() + "/cache",
                     "TMPDIR=" + folder.path() + "/tmp"});
    in_child("fresh", settings, [&] {
      if (machine_ != Machine::cpu) use_driver(machine_ == Machine::gpu);
      Life(machine_, algorithm_).sweep_all(domain_);
    });
  }

 private:
  Machine machine_;
  Domain domain_;
  Algorithm algorithm_;
};

// A test case for each algorithm, so that they can run side by side.
bool register_cases() {
  for (const Algorithm algorithm : every_build()) {
    const auto add = [=](const char* name, const char* tags, Machine machine, Domain domain) {
      const Catch::AutoReg registration(
          Catch::Detail::make_unique<Injection>(machine, domain, algorithm),
          CATCH_INTERNAL_LINEINFO, "", {fill_in(name, {builder_of(algorithm)}), tags});
    };
    add("any allocation may fail in $0 (gpu)", "[faults][gpu]", Machine::gpu, Domain::allocation);
    add("any driver call may fail in $0 (gpu)", "[faults][gpu]", Machine::gpu, Domain::driver);
    if (affordable(Target::cpu, {algorithm}).empty()) continue;
    add("any allocation may fail in $0 (cpu)", "[faults][cpu][long]", Machine::cpu,
        Domain::allocation);
    add("any call of a fake driver may fail in $0", "[faults]", Machine::fake_driver,
        Domain::driver);
    // The rest allocate on the way to the driver as these do.
    if (algorithm > Algorithm::segmented_reduce_bounded) continue;
    add("any allocation may fail in $0 on the way to a fake driver", "[faults][long]",
        Machine::fake_driver, Domain::allocation);
    // All call the compilers in the same way. The partition adds a second operator.
    if (!is_swept_in_full(algorithm) && algorithm != Algorithm::three_way_partition) continue;
    add("any NVRTC call may fail in $0", "[faults]", Machine::fake_driver, Domain::nvrtc);
    add("any nvJitLink call may fail in $0", "[faults]", Machine::fake_driver, Domain::nvjitlink);
  }
  return true;
}
[[maybe_unused]] const bool kRegistered = register_cases();

}  // namespace
