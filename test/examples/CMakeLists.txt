# Writes the README's first block in `language` to `file`.
function(extract_from_readme language file)
  file(READ "${PROJECT_SOURCE_DIR}/README.md" text)
  string(FIND "${text}" "\n```c\n" example)
  string(SUBSTRING "${text}" ${example} -1 text)
  if(NOT text MATCHES "\n```${language}\n([^`]*)```")
    message(FATAL_ERROR "README.md needs a C example, followed by its output in a text block")
  endif()
  file(WRITE "${file}.new" "${CMAKE_MATCH_1}")
  file(COPY_FILE "${file}.new" "${file}" ONLY_IF_DIFFERENT)
endfunction()

set(readme "${CMAKE_CURRENT_BINARY_DIR}/readme")
extract_from_readme(c "${readme}.c")
extract_from_readme(text "${readme}.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md")

add_executable(readme_cpu "${readme}.c")
target_link_libraries(readme_cpu PRIVATE cccl_c)

# The same text, with its malloc and free renamed to ones that use CUDA.
add_library(managed_malloc OBJECT managed_malloc.c)
target_link_libraries(managed_malloc PUBLIC cccl_c CUDA::cudart_static)
add_executable(readme_gpu "${readme}.c")
target_compile_definitions(readme_gpu PRIVATE malloc=managed_malloc free=managed_free)
target_link_libraries(readme_gpu PRIVATE managed_malloc)

cccl_c_add_catch_test(test_examples SOURCES number_file.cpp programs.cpp LIBRARIES number_file)
add_dependencies(test_examples demo doctor orders readme_cpu readme_gpu)
