cccl_c_add_catch_test(
  test_jit
  SOURCES harness.cpp corpus.cpp fingerprint.cpp flags.cpp linking.cpp source.cpp throws.cpp
          toolchain.cpp
  LIBRARIES cccl_c_core)

cccl_c_add_fuzzer(fuzz_log SOURCES fuzz_log.cpp LIBRARIES cccl_c_core)
