add_executable(smoke_c99 failure.c)
target_compile_options(smoke_c99 PRIVATE -pedantic-errors)
target_link_libraries(smoke_c99 PRIVATE cccl_c)
# Any output fails it: the program prints only when a check does not hold, and the library never.
cccl_c_add_test("a C99 program reads a failure, with no driver" COMMAND smoke_c99
                PROPERTIES FAIL_REGULAR_EXPRESSION "."
                           ENVIRONMENT_MODIFICATION CCCL_C_DRIVER_LIBRARY=set:/absent/libcuda.so.1)

# Sanitizers cannot see into NVRTC, do not load into Python, and add symbols.
if(NOT CCCL_C_SANITIZE AND NOT CCCL_C_FUZZ)
  cccl_c_add_catch_test(test_architectures SOURCES architectures.cpp
                        LIBRARIES CUDA::nvrtc cccl_c_test_support)
  cccl_c_add_test("a plain ctypes script reads a failure"
                  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/failure.py"
                          $<TARGET_FILE:cccl_c>
                  PROPERTIES FAIL_REGULAR_EXPRESSION ".")
  cccl_c_add_test("the library exports its headers' functions alone, and needs no CUDA library"
                  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/linkage.py"
                          $<TARGET_FILE:cccl_c> "${CMAKE_READELF}" "${PROJECT_SOURCE_DIR}/include")
endif()
