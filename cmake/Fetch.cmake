# Downloads of dependencies that the system lacks. Every one is pinned and checksummed.
include(FetchContent)

option(CCCL_C_FETCH "Download the dependencies that the system lacks" ON)
set(CCCL_C_DEPS_DIR "${PROJECT_BINARY_DIR}/_deps" CACHE PATH "Where downloads are kept")

function(cccl_c_announce_fetch name)
  if(NOT CCCL_C_FETCH)
    message(FATAL_ERROR "${name} was not found. Install it, or configure with -DCCCL_C_FETCH=ON.")
  endif()
  message(STATUS "${name} is not on this system: using a pinned copy in ${CCCL_C_DEPS_DIR}")
endfunction()

# cccl_c_fetch(NAME CONDA spec CONDA_SHA256 hash URL url SHA256 hash)
#
# Sets `fetched` to a folder with either the conda-forge package or the unpacked release, and
# `fetched_include` to its headers. The package is preferred where micromamba is at hand: it needs no
# compiling, and networks that allow only package registries can reach it.
function(cccl_c_fetch name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CONDA;CONDA_SHA256;URL;SHA256" "")
  cccl_c_announce_fetch(${name})

  string(SUBSTRING ${arg_CONDA_SHA256} 0 8 pin)
  set(prefix "${CCCL_C_DEPS_DIR}/${name}-${pin}")
  find_program(CCCL_C_MICROMAMBA micromamba)
  if(CCCL_C_MICROMAMBA AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT EXISTS "${prefix}/.done")
    file(REMOVE_RECURSE "${prefix}")
    execute_process(
      COMMAND "${CCCL_C_MICROMAMBA}" create --quiet --yes --no-deps --override-channels
              --channel conda-forge --root-prefix "${CCCL_C_DEPS_DIR}/mamba" --prefix "${prefix}"
              "${arg_CONDA}[sha256=${arg_CONDA_SHA256}]"
      RESULT_VARIABLE failed)
    if(NOT failed)
      file(TOUCH "${prefix}/.done")
    endif()
  endif()
  if(EXISTS "${prefix}/.done")
    set(fetched "${prefix}" PARENT_SCOPE)
    set(fetched_include "${prefix}/include" PARENT_SCOPE)
    return()
  endif()

  # SOURCE_SUBDIR names no folder, so the release is unpacked without joining this build. The prefix
  # keeps it apart from a parent project's copy.
  FetchContent_Declare(cccl_c_${name} URL ${arg_URL} URL_HASH SHA256=${arg_SHA256} SOURCE_SUBDIR none
                       DOWNLOAD_DIR "${CCCL_C_DEPS_DIR}/${name}-archive")
  FetchContent_MakeAvailable(cccl_c_${name})
  FetchContent_GetProperties(cccl_c_${name} SOURCE_DIR source)
  set(fetched "${source}" PARENT_SCOPE)
  if(IS_DIRECTORY "${source}/include")
    string(APPEND source /include)
  endif()
  set(fetched_include "${source}" PARENT_SCOPE)
endfunction()

# Sets `fetched` to a CUDA toolkit assembled from NVIDIA's wheels.
function(cccl_c_fetch_cuda)
  cccl_c_announce_fetch("CUDA Toolkit 13")
  set(requirements "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/requirements/cuda.txt")
  file(SHA256 "${requirements}" pin)
  string(SUBSTRING ${pin} 0 8 pin)
  set(wheels "${CCCL_C_DEPS_DIR}/cuda-${pin}")
  set(root "${wheels}/nvidia/cu13")
  set(fetched "${root}" PARENT_SCOPE)
  if(EXISTS "${root}/nvvm/lib64")
    return()
  endif()

  file(REMOVE_RECURSE "${wheels}")
  set(python python3)
  if(Python_EXECUTABLE)
    set(python "${Python_EXECUTABLE}") # as in a wheel's build
  endif()
  execute_process(COMMAND "${python}" -m pip install --disable-pip-version-check --no-deps
                          --require-hashes --target "${wheels}" --requirement "${requirements}"
                  RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "python3 -m pip could not download the CUDA toolkit. Install pip, or "
                        "install CUDA 13 and pass its folder as -DCUDAToolkit_ROOT.")
  endif()
  # Wheels cannot hold the links that nvcc, the linker and numba-cuda look for. The last marks the
  # download as whole.
  file(CREATE_LINK lib "${root}/lib64" SYMBOLIC)
  foreach(library libcudart libnvrtc libnvJitLink)
    file(CREATE_LINK ${library}.so.13 "${root}/lib/${library}.so" SYMBOLIC)
  endforeach()
  file(CREATE_LINK ../lib "${root}/nvvm/lib64" SYMBOLIC)
endfunction()
