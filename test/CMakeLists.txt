# Set for every test, so that none reads or fills the user's own cache.
set(CCCL_C_TEST_ENVIRONMENT "CCCL_C_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")

set(CCCL_C_TEST_TAG "" CACHE STRING "Build and run only the Catch2 cases with this tag")
add_custom_target(cccl_c_catch_tests)

# Most files take longer to read these than to compile their own code.
set(common_headers <algorithm> <filesystem> <functional> <memory> <numeric> <random> <span> <thread>
                   <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators.hpp>)

# Drops from a list the files whose cases all lack the tag; all, if none has it.
function(cccl_c_keep_tagged list_name)
  set(tagged "")
  set(helpers "")
  foreach(source IN LISTS ${list_name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" text)
    if(text MATCHES "\\[${CCCL_C_TEST_TAG}\\]")
      list(APPEND tagged "${source}")
    elseif(NOT text MATCHES "TEST_CASE")
      list(APPEND helpers "${source}")
    endif()
  endforeach()
  if(tagged)
    list(APPEND tagged ${helpers})
  endif()
  set(${list_name} "${tagged}" PARENT_SCOPE)
endfunction()

function(cccl_c_discover_cases target spec label timeout)
  if(spec)
    list(PREPEND spec TEST_SPEC)
  endif()
  # Skips are told by the summary line: before Catch2 3.8, their exit status is also that of four
  # failed assertions.
  catch_discover_tests(
    ${target} ${spec}
    DISCOVERY_MODE PRE_TEST
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    PROPERTIES SKIP_REGULAR_EXPRESSION "1.skipped" TIMEOUT ${timeout}
               LABELS ${label} ENVIRONMENT "${CCCL_C_TEST_ENVIRONMENT}"
               ENVIRONMENT_MODIFICATION "CUDA_HOME=set:${CUDAToolkit_ROOT}")
endfunction()

# cccl_c_add_catch_test(TARGET SOURCES file... [LIBRARIES target...] [TIMEOUT seconds] [HAS_LONG])
#
# Each test case becomes a CTest test labelled TARGET, or with HAS_LONG, `long` if it has that tag.
# The shared library is linked unless LIBRARIES names cccl_c_core.
function(cccl_c_add_catch_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg HAS_LONG TIMEOUT "SOURCES;LIBRARIES")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 600)
  endif()
  if(NOT "cccl_c_core" IN_LIST arg_LIBRARIES)
    list(APPEND arg_LIBRARIES cccl_c)
  endif()
  set(sources ${arg_SOURCES})
  set(tag "")
  if(CCCL_C_TEST_TAG)
    cccl_c_keep_tagged(sources)
    set(tag "[${CCCL_C_TEST_TAG}]")
  endif()
  if(NOT sources)
    # The caller may go on to set its properties.
    add_executable(${target} EXCLUDE_FROM_ALL ${arg_SOURCES})
    return()
  endif()
  add_executable(${target} ${sources})
  # Precompiled headers fit only the options that they were made with.
  if(arg_LIBRARIES MATCHES "cccl_c_test_support" AND NOT arg_LIBRARIES MATCHES "OpenMP")
    target_precompile_headers(${target} REUSE_FROM cccl_c_test_headers)
  elseif(arg_LIBRARIES MATCHES "cccl_c_core")
    target_precompile_headers(${target} PRIVATE ${common_headers})
  endif()
  add_dependencies(cccl_c_catch_tests ${target})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} Catch2::Catch2WithMain)
  if(arg_HAS_LONG)
    cccl_c_discover_cases(${target} "${tag}[long]" long ${arg_TIMEOUT})
    string(APPEND tag "~[long]")
  endif()
  cccl_c_discover_cases(${target} "${tag}" ${target} ${arg_TIMEOUT})
endfunction()

# cccl_c_add_test(NAME COMMAND arg... [PROPERTIES name value...])
#
# A test that is no Catch2 program. Exit status 77 means skipped.
function(cccl_c_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;PROPERTIES")
  add_test(NAME "${name}" COMMAND ${arg_COMMAND})
  set_tests_properties("${name}" PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${CCCL_C_TEST_ENVIRONMENT}" ${arg_PROPERTIES})
endfunction()

# cccl_c_add_fuzzer(fuzz_NAME SOURCES file... [LIBRARIES target...])
#
# A libFuzzer target, which exists only with CCCL_C_FUZZ. Its test is a short seeded run, started
# from the folder corpus/fuzz_NAME beside the caller if there is one.
function(cccl_c_add_fuzzer target)
  if(NOT CCCL_C_FUZZ)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  # libFuzzer writes to its first folder, which must not be the committed one.
  set(folders "${CMAKE_CURRENT_BINARY_DIR}/${target}_found")
  file(MAKE_DIRECTORY "${folders}")
  if(IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/corpus/${target}")
    list(APPEND folders "${CMAKE_CURRENT_SOURCE_DIR}/corpus/${target}")
  endif()
  cccl_c_add_test(${target} COMMAND ${target} -seed=1 -len_control=0 -max_total_time=8 ${folders}
                  PROPERTIES LABELS fuzz)
endfunction()

# For the files that work out expected results, which are slow under a sanitizer if unoptimised.
function(cccl_c_optimise_sources)
  if(CCCL_C_SANITIZE)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The other files do little at run time, so less optimisation only shortens the build.
set(level -O1)
if(CCCL_C_SANITIZE)
  set(level -O0)
endif()
add_compile_options(${level} -Wall -Wextra -Wno-missing-field-initializers)
include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

# It only holds the precompiled headers, which CMake makes for no target without a source.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(cccl_c_test_headers OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(cccl_c_test_headers PRIVATE Catch2::Catch2 Threads::Threads)
target_precompile_headers(cccl_c_test_headers PRIVATE ${common_headers})

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
