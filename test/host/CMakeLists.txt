cccl_c_add_catch_test(test_host SOURCES cancel_test.cpp code.cpp coroutine_test.cpp
                      float_mode_test.cpp functions.cpp functions_test.cpp pages_test.cpp
                      rounding_test.cpp simd_test.cpp threads.cpp LIBRARIES cccl_c_test_support)
cccl_c_optimise_sources(cancel_test.cpp functions.cpp simd_test.cpp)

# Apart, so that the other tests show a process without OpenMP.
find_package(OpenMP REQUIRED COMPONENTS CXX)
cccl_c_add_catch_test(test_openmp SOURCES openmp.cpp LIBRARIES cccl_c_test_support
                      OpenMP::OpenMP_CXX)
