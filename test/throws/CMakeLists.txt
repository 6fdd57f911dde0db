file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cccl_c_add_catch_test(test_throws SOURCES ${sources} LIBRARIES cccl_c_test_support HAS_LONG)
