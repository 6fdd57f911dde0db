# One step of the package tests, chosen by STEP.
cmake_minimum_required(VERSION 3.25)

set(prefix "${WORK}/moved prefix")
set(consumer "${CMAKE_CURRENT_LIST_DIR}/consumer")
# The consumers must compile their operators from what was installed.
set(ENV{CCCL_C_CACHE} off)

function(run)
  execute_process(COMMAND ${ARGV} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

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

if(STEP STREQUAL find_package)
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
