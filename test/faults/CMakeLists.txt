# test_faults finds the shim beside itself, and the shim calls back into it.
add_library(fault_shim MODULE shim.cpp)
add_library(older_driver MODULE older_driver.cpp)
foreach(module fault_shim older_driver)
  target_include_directories(${module} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${module} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endforeach()
target_link_libraries(older_driver PRIVATE ${CMAKE_DL_LIBS})

cccl_c_add_catch_test(
  test_faults
  SOURCES allocator.cpp deadline_test.cpp fake_driver.cpp growth_test.cpp injection_test.cpp
          intercept.cpp older_driver_test.cpp remembering_compiler.cpp sweep.cpp
  LIBRARIES cccl_c_test_support
  TIMEOUT 1200
  HAS_LONG)
target_compile_definitions(test_faults PRIVATE "SHIM_NAME=\"$<TARGET_FILE_NAME:fault_shim>\""
                           "OLDER_DRIVER_NAME=\"$<TARGET_FILE_NAME:older_driver>\"")
target_link_options(test_faults PRIVATE "LINKER:--export-dynamic-symbol=cccl_test_intercept"
                    "LINKER:--export-dynamic-symbol=cccl_test_nvrtc_error_string")
add_dependencies(test_faults fault_shim older_driver)

# Apart, because a replaced allocator would hide some faults from the sanitizers.
cccl_c_add_catch_test(test_threads SOURCES threads_test.cpp LIBRARIES cccl_c_test_support)

foreach(fuzzer fuzz_blob fuzz_descriptors)
  cccl_c_add_fuzzer(${fuzzer} SOURCES ${fuzzer}.cpp LIBRARIES cccl_c_test_support cccl_c)
endforeach()
if(TARGET fuzz_blob)
  target_include_directories(fuzz_blob SYSTEM PRIVATE "${CCCL_C_XXHASH_INCLUDE_DIR}")
endif()
