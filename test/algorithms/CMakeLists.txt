file(GLOB sources CONFIGURE_DEPENDS *.cpp)
cccl_c_add_catch_test(test_algorithms SOURCES ${sources} LIBRARIES cccl_c_test_support)
cccl_c_optimise_sources(fold.cpp scenario.cpp segments.cpp sort.cpp sweep.cpp)
