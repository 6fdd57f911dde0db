# Builds a page's first C block as `name`, and writes the text block after it to NAME.txt.
function(add_example_from page name)
  set(page "${PROJECT_SOURCE_DIR}/${page}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" text)
  if(NOT text MATCHES "\n```c\n([^`]*)```\n\n```text\n([^`]*)```")
    message(FATAL_ERROR "${page} needs a C example, followed by its output in a text block")
  endif()
  set(file "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  file(WRITE "${file}.txt" "${CMAKE_MATCH_2}")
  file(WRITE "${file}.new" "${CMAKE_MATCH_1}")
  file(COPY_FILE "${file}.new" "${file}.c" ONLY_IF_DIFFERENT)
  add_executable(${name} "${file}.c")
  target_link_libraries(${name} PRIVATE cccl_c)
endfunction()

add_example_from(README.md readme)
add_example_from(docs/api.md one_call)
add_example_from(docs/operators.md host_function)

# The same text, with its malloc and free renamed to ones that use CUDA.
add_library(managed_malloc OBJECT managed_malloc.c)
target_link_libraries(managed_malloc PUBLIC cccl_c CUDA::cudart_static)
add_executable(one_call_gpu "${CMAKE_CURRENT_BINARY_DIR}/one_call.c")
target_compile_definitions(one_call_gpu PRIVATE malloc=managed_malloc free=managed_free)
target_link_libraries(one_call_gpu PRIVATE managed_malloc)

cccl_c_add_catch_test(test_examples SOURCES number_file.cpp programs.cpp LIBRARIES number_file)
add_dependencies(test_examples demo doctor orders readme one_call one_call_gpu host_function)
