# The CUDA runtime is static and NVRTC is loaded on first use, so that tests start on any machine.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cccl_c_test_support STATIC ${sources})
cccl_c_optimise_sources(${sources})
# These only make inputs and expected results, which takes most of a test's time under a sanitizer.
set_property(SOURCE array.cpp layout.cpp reference.cpp sample.cpp APPEND PROPERTY COMPILE_OPTIONS
             -fno-sanitize=all)
target_precompile_headers(cccl_c_test_support REUSE_FROM cccl_c_test_headers)
target_include_directories(cccl_c_test_support PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cccl_c_test_support PUBLIC Catch2::Catch2 CUDA::cudart_static
                                                 ${CMAKE_DL_LIBS})
set_source_files_properties(code.cpp PROPERTIES COMPILE_DEFINITIONS
                                                "TOOLKIT_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
