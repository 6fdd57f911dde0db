# test_faults finds the shim beside itself, and the shim calls back into it.
add_library(fault_shim MODULE shim.cpp)
target_include_directories(fault_shim PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(fault_shim SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

cccl_c_add_catch_test(
  test_faults
  SOURCES allocator.cpp deadline_test.cpp fake_driver.cpp growth_test.cpp injection_test.cpp
          intercept.cpp remembering_compiler.cpp sweep.cpp
  LIBRARIES cccl_c_test_support
  TIMEOUT 1200)
target_compile_definitions(test_faults PRIVATE "SHIM_NAME=\"$<TARGET_FILE_NAME:fault_shim>\"")
target_link_options(test_faults PRIVATE "LINKER:--export-dynamic-symbol=cccl_test_intercept"
                    "LINKER:--export-dynamic-symbol=cccl_test_nvrtc_error_string")
add_dependencies(test_faults fault_shim)

# Apart, because a replaced allocator would hide some faults from the sanitizers.
cccl_c_add_catch_test(test_threads SOURCES threads_test.cpp LIBRARIES cccl_c_test_support)

foreach(fuzzer fuzz_blob fuzz_descriptors)
  cccl_c_add_fuzzer(${fuzzer} SOURCES ${fuzzer}.cpp LIBRARIES cccl_c_test_support cccl_c)
endforeach()
if(TARGET fuzz_blob)
  target_include_directories(fuzz_blob SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
endif()
