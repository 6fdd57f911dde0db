cccl_c_add_catch_test(test_host SOURCES code.cpp threads.cpp LIBRARIES cccl_c_test_support
                      OpenMP::OpenMP_CXX)
