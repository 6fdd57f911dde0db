# One step of the package tests, chosen by STEP.
cmake_minimum_required(VERSION 3.25)

if(STEP MATCHES "^(add_subdirectory|FetchContent)$")
  string(APPEND WORK _parent) # the step `install` empties the other
endif()
set(prefix "${WORK}/moved prefix")
set(consumer "${CMAKE_CURRENT_LIST_DIR}/consumer")
# The consumers must compile their operators from what was installed.
set(ENV{CCCL_C_CACHE} off)

function(run)
  execute_process(COMMAND ${ARGV} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                  ERROR_VARIABLE warnings ECHO_ERROR_VARIABLE
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
  set(warnings "${warnings}" PARENT_SCOPE)
endfunction()

function(expect text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "expected \"${pattern}\" in:\n${text}")
  endif()
endfunction()

macro(configure_parent)
  file(REMOVE_RECURSE "${WORK}/${STEP}")
  run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/parent" -B "${WORK}/${STEP}" -G "${GENERATOR}"
      "-DCMAKE_MAKE_PROGRAM=${MAKE}" "-DCMAKE_C_COMPILER=${CC}" "-DCMAKE_CXX_COMPILER=${CXX}"
      "-DCCCL_C_DEPS_DIR=${DEPS}" "-DCUDAToolkit_ROOT=${CUDA}" "-DSOURCE=${SOURCE}" -DHOW=${STEP}
      ${ARGV})
endmacro()

function(refuse_paths name text)
  foreach(folder "${SOURCE}/" "${BUILD}/")
    string(FIND "${text}" "${folder}" at)
    if(at GREATER_EQUAL 0)
      message(FATAL_ERROR "${name} refers to ${folder}")
    endif()
  endforeach()
endfunction()

if(STEP STREQUAL install)
  file(REMOVE_RECURSE "${WORK}")
  run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/first")
  file(RENAME "${WORK}/first" "${prefix}")
  file(GLOB_RECURSE descriptions "${prefix}/*.cmake" "${prefix}/*.pc")
  foreach(file IN LISTS descriptions)
    file(READ "${file}" text)
    refuse_paths("${file}" "${text}")
  endforeach()
  run("${READELF}" --dynamic "${prefix}/${LIBDIR}/libcccl_c.so.1")
  refuse_paths("the library" "${output}")
  return()
endif()

if(STEP STREQUAL add_subdirectory)
  configure_parent(-DBUILD_SHARED_LIBS=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  expect("${output}" "is a shared library whatever BUILD_SHARED_LIBS says")
  file(STRINGS "${WORK}/${STEP}/compile_commands.json" ours REGEX "command.*/c/reduce.cpp")
  file(STRINGS "${WORK}/${STEP}/compile_commands.json" theirs REGEX "command.*/consumer/main.c")
  expect("${ours}" " -O3 ")
  if(NOT theirs OR theirs MATCHES " -(O3|W|std=)")
    message(FATAL_ERROR "the parent's program is compiled with ${theirs}")
  endif()
  configure_parent(-DCMAKE_CXX_FLAGS=-Ofast -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  file(READ "${WORK}/${STEP}/compile_commands.json" commands)
  expect("${commands}" " -O3 [^\n]*/c/reduce.cpp")
  return()
endif()

if(STEP STREQUAL FetchContent)
  configure_parent(-DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-g0)
  expect("${warnings}" "cccl_c is not optimised")
  run("${CMAKE_COMMAND}" --build "${WORK}/${STEP}")
  run("${CMAKE_COMMAND}" --install "${WORK}/${STEP}" --prefix "${WORK}/${STEP}/prefix")
  file(GLOB_RECURSE installed RELATIVE "${WORK}/${STEP}/prefix" "${WORK}/${STEP}/prefix/*")
  expect("${installed}" "^bin/consumer$")
elseif(STEP STREQUAL find_package)
  run("${CMAKE_COMMAND}" -S "${consumer}" -B "${WORK}/${STEP}" -G "${GENERATOR}"
      "-DCMAKE_MAKE_PROGRAM=${MAKE}" "-DCMAKE_C_COMPILER=${CC}" "-DCMAKE_PREFIX_PATH=${prefix}")
  run("${CMAKE_COMMAND}" --build "${WORK}/${STEP}")
elseif(NOT PKG_CONFIG)
  message(FATAL_ERROR "pkg-config is not installed")
else()
  set(ENV{PKG_CONFIG_PATH} "${prefix}/${LIBDIR}/pkgconfig")
  run("${PKG_CONFIG}" --cflags --libs "cccl_c = ${VERSION}")
  separate_arguments(flags UNIX_COMMAND "${output}")
  file(MAKE_DIRECTORY "${WORK}/${STEP}")
  run("${CC}" "${consumer}/main.c" ${flags} "-Wl,-rpath,${prefix}/${LIBDIR}"
      -o "${WORK}/${STEP}/consumer")
endif()

run("${WORK}/${STEP}/consumer")
if(NOT output STREQUAL "cccl_c ${VERSION}: gcd 6")
  message(FATAL_ERROR "the consumer printed something else")
endif()
