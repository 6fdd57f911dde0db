cmake_minimum_required(VERSION 3.25)

project(cccl_c LANGUAGES C CXX)

# Given to project(), it would also become the version of a parent that has none.
file(READ include/cccl/c/environment.h header)
string(REGEX MATCH "MAJOR ([0-9]+).*MINOR ([0-9]+).*PATCH ([0-9]+)" _ "${header}")
set(PROJECT_VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3})
set(PROJECT_VERSION_MAJOR ${CMAKE_MATCH_1})

option(CCCL_C_EXAMPLES "Build the examples" OFF)
option(CCCL_C_TESTS "Build the tests and examples" OFF)
option(CCCL_C_BENCHMARKS "Build the benchmarks" OFF)
option(CCCL_C_FUZZ "Instrument for libFuzzer and build the fuzz_* targets (needs Clang)" OFF)
option(CCCL_C_UNITY_BUILD "Compile each folder of the library as one unit" ON)
option(CCCL_C_STATIC_RUNTIME "Link libstdc++ into the library" OFF)
option(CCCL_C_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
set(CCCL_C_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined or thread")

set(oldest_GNU 12)
set(oldest_Clang 16)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(WARNING "cccl_c needs GCC ${oldest_GNU}, Clang ${oldest_Clang} or later, and is unlikely to "
                  "compile with version ${CMAKE_CXX_COMPILER_VERSION}. Set CC and CXX to choose another.")
endif()

include(cmake/Semantics.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(DEFINED BUILD_SHARED_LIBS AND NOT BUILD_SHARED_LIBS)
  message(STATUS "cccl_c is a shared library whatever BUILD_SHARED_LIBS says: every part of a "
                 "process must see the same error slot and the same builds")
endif()
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/Dependencies.cmake)
include(cmake/Helper.cmake)

if(CCCL_C_SANITIZE)
  add_compile_options(-fsanitize=${CCCL_C_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # Functions from dlsym are called through C's or a shim's types, which this check refuses.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  # C programs load this C++ library too.
  add_link_options(-fsanitize=${CCCL_C_SANITIZE} $<$<C_COMPILER_ID:Clang>:-fsanitize-link-c++-runtime>)
  link_libraries(stdc++)
endif()

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS src/*.cuh)
set(generated "${PROJECT_BINARY_DIR}/generated")
add_custom_command(
  OUTPUT "${generated}/embedded_files.inc"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}/src"
          "-DOUTPUT=${generated}/embedded_files.inc" -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
  DEPENDS ${embedded} cmake/Embed.cmake
  VERBATIM)

# Everything below the C boundary. Static, so that unit tests and fuzzers can link it too.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(jit/helper/main/[^/]*|cpu/simd/targets.cpp)$")
add_library(cccl_c_core STATIC ${core_sources} "${generated}/embedded_files.inc")
target_include_directories(cccl_c_core PUBLIC include src PRIVATE "${generated}")
target_include_directories(cccl_c_core SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS}
                                                     "${CCCL_C_XXHASH_INCLUDE_DIR}")
target_compile_definitions(cccl_c_core PUBLIC XXH_INLINE_ALL)
target_compile_options(cccl_c_core PUBLIC -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(cccl_c_core PUBLIC Threads::Threads Iconv::Iconv ${CMAKE_DL_LIBS})
include(cmake/Simd.cmake)

# {fmt} is compiled once, from its own header with every inline function kept. Header-only use
# would add seconds to each file that formats, and libfmt.so would have to ship with the library.
target_include_directories(cccl_c_core SYSTEM PUBLIC "${CCCL_C_FMT_INCLUDE_DIR}")
target_sources(cccl_c_core PRIVATE "${CCCL_C_FMT_INCLUDE_DIR}/fmt/format-inl.h")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(keep_inline_functions -fkeep-inline-functions)
else()
  # With aliases, Clang leaves out the complete-object form of an inline destructor.
  set(keep_inline_functions -O0 -femit-all-decls -Xclang=-mno-constructor-aliases)
endif()
set_source_files_properties("${CCCL_C_FMT_INCLUDE_DIR}/fmt/format-inl.h" PROPERTIES
  LANGUAGE CXX
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS FMT_HEADER_ONLY
  COMPILE_OPTIONS "-w;-ffunction-sections;${keep_inline_functions}")
target_link_options(cccl_c_core INTERFACE LINKER:--gc-sections)
# GCC sees an overflow in {fmt}'s parser that cannot happen.
target_compile_options(cccl_c_core PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)

file(GLOB boundary_sources CONFIGURE_DEPENDS c/*.cpp)
add_library(cccl_c SHARED ${boundary_sources})
add_library(cccl_c::cccl_c ALIAS cccl_c)
target_include_directories(cccl_c PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(cccl_c PRIVATE cccl_c_core)
# nodelete: threads and CUDA hold destructors and callbacks of ours after a dlclose. The build id
# is the library's version in cache keys. NVIDIA's library has our names, and must not get our calls.
target_link_options(cccl_c PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map"
                    LINKER:-z,nodelete LINKER:--build-id=sha1 LINKER:-Bsymbolic-functions)
# See src/support/static_runtime.hpp. The unwinder stays the system's: a process can have only one.
if(CCCL_C_STATIC_RUNTIME)
  target_link_options(cccl_c PRIVATE -static-libstdc++
                      LINKER:--wrap=__cxa_get_globals,--wrap=__cxa_get_globals_fast)
  target_link_options(cccl_c_helper PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
set_target_properties(cccl_c PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(cccl_c cccl_c_core PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# Most files take longer to read these than to compile their own code.
foreach(target cccl_c_core cccl_c)
  target_precompile_headers(${target} PRIVATE <algorithm> <functional> <memory> <optional> <ranges>
                                              <span> <string> <vector> <fmt/format.h>)
endforeach()

# The CPU algorithms' loops are too slow for tests if unoptimised or traced. The rest is not.
file(GLOB host_sources CONFIGURE_DEPENDS src/cpu/*.cpp src/algorithms/*/cpu*.cpp)
if(CCCL_C_SANITIZE)
  set_property(SOURCE ${host_sources} APPEND PROPERTY COMPILE_OPTIONS -O1)
  set_property(SOURCE ${host_sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endif()

# A folder's files instantiate the same templates. The CPU algorithms are slow to compile on their
# own account, and stay apart.
set_target_properties(cccl_c_core PROPERTIES UNITY_BUILD ${CCCL_C_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
list(REMOVE_ITEM core_sources ${host_sources})
foreach(source IN LISTS core_sources)
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}/src" "${source}")
  string(REGEX MATCH "^algorithms|^.*/" folder "${name}")
  string(MAKE_C_IDENTIFIER "${folder}" group)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
endforeach()

if(CCCL_C_FUZZ)
  target_compile_options(cccl_c_core PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(cccl_c PRIVATE -fsanitize=fuzzer-no-link)
  set_property(SOURCE ${host_sources} "${CCCL_C_FMT_INCLUDE_DIR}/fmt/format-inl.h" APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
  set_property(SOURCE ${host_sources} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# The library looks beside itself for a toolkit, so a build folder works with no set-up.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/cccl_c")
file(CREATE_LINK "${CUDAToolkit_ROOT}" "${PROJECT_BINARY_DIR}/cccl_c/cuda" SYMBOLIC)

include(cmake/Python.cmake)
if(CCCL_C_INSTALL AND NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
if(CCCL_C_EXAMPLES OR CCCL_C_TESTS)
  add_subdirectory(examples)
endif()
if(CCCL_C_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(CCCL_C_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
