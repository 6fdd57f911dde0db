# The program in which compilers run. The library carries it inside, so there is nothing to install
# or to find, and the two always match.
file(GLOB helper_sources CONFIGURE_DEPENDS src/jit/helper/main/*.cpp)
# These are in the library too.
foreach(name jit/helper/channel jit/helper/libraries jit/helper/process jit/helper/program
             jit/toolchain/files support/large_stack)
  list(APPEND helper_sources "${PROJECT_SOURCE_DIR}/src/${name}.cpp")
endforeach()
add_executable(cccl_c_helper ${helper_sources})
target_include_directories(cccl_c_helper PRIVATE src)
target_include_directories(cccl_c_helper SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cccl_c_helper PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# It replaces malloc and handles crashes, which sanitizers do too.
target_compile_options(cccl_c_helper PRIVATE -Os -fno-sanitize=all -Wall -Wextra
                                             -Wno-missing-field-initializers)
# Among the libraries, which is after a parent's link_libraries(-fsanitize=...).
target_link_libraries(cccl_c_helper PRIVATE -s -fno-sanitize=all)

set(helper_file "${PROJECT_BINARY_DIR}/generated/cccl_c_helper")
add_custom_command(OUTPUT "${helper_file}"
                   COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:cccl_c_helper>" "${helper_file}"
                   DEPENDS cccl_c_helper VERBATIM)
set_source_files_properties(src/jit/helper/launch.cpp PROPERTIES OBJECT_DEPENDS "${helper_file}"
                            COMPILE_DEFINITIONS "CCCL_C_HELPER_FILE=\"${helper_file}\"")
