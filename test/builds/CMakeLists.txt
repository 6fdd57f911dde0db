file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cccl_c_add_catch_test(test_builds SOURCES ${sources} LIBRARIES cccl_c_test_support)
target_include_directories(test_builds SYSTEM PRIVATE "${CCCL_C_XXHASH_INCLUDE_DIR}")
