# Each dependency is taken from the system if it is there, and fetched otherwise.
include("${CMAKE_CURRENT_LIST_DIR}/Fetch.cmake")

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED) # part of glibc, but a conda environment puts its own header first

# The library takes three headers from the toolkit and loads the rest at run time. FindCUDAToolkit
# would also demand nvcc and cudart, which only programs need.
if(CCCL_C_EXAMPLES OR CCCL_C_TESTS OR CCCL_C_BENCHMARKS)
  set(oldest_cuda 13000)
else()
  set(oldest_cuda 12040)
endif()
function(cccl_c_check_cuda_headers result folder)
  set(version 0)
  if(EXISTS "${folder}/cuda.h" AND EXISTS "${folder}/nvrtc.h")
    file(STRINGS "${folder}/cuda.h" version REGEX "^#define CUDA_VERSION +[0-9]+$")
    string(REGEX MATCH "[0-9]+" version "${version}")
  endif()
  if(NOT version GREATER_EQUAL oldest_cuda)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(cccl_c_nvcc nvcc NO_CACHE)
if(cccl_c_nvcc)
  file(REAL_PATH "${cccl_c_nvcc}" nvcc)
  cmake_path(SET beside_nvcc NORMALIZE "${nvcc}/../..")
endif()
find_path(CCCL_C_CUDA_INCLUDE_DIR nvJitLink.h
          HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH ${beside_nvcc}
          PATHS /usr/local/cuda /opt/cuda
          PATH_SUFFIXES include nvidia/cu13/include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include
          VALIDATOR cccl_c_check_cuda_headers)
if(CCCL_C_CUDA_INCLUDE_DIR)
  set(CUDAToolkit_INCLUDE_DIRS "${CCCL_C_CUDA_INCLUDE_DIR}")
else()
  cccl_c_fetch_cuda()
  set(CUDAToolkit_INCLUDE_DIRS "${fetched}/include")
  set(CCCL_C_CUDA_FETCHED TRUE)
endif()
cmake_path(GET CUDAToolkit_INCLUDE_DIRS PARENT_PATH CUDAToolkit_ROOT)
if(oldest_cuda EQUAL 13000)
  # Programs get their GPU memory from the CUDA runtime.
  find_package(CUDAToolkit 13 REQUIRED)
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  endif()
endif()

# By its headers, so that a parent project's own fmt::fmt, of any version, is not disturbed. Version
# 11 moved fmt::join out of <fmt/format.h>.
function(cccl_c_check_fmt result folder)
  set(version "")
  if(EXISTS "${folder}/fmt/core.h")
    file(STRINGS "${folder}/fmt/core.h" version REGEX "^#define FMT_VERSION (9|10)....$")
  endif()
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(CCCL_C_FMT_INCLUDE_DIR fmt/format-inl.h VALIDATOR cccl_c_check_fmt)
if(NOT CCCL_C_FMT_INCLUDE_DIR)
  cccl_c_fetch(fmt
    CONDA fmt=9.1.0
    CONDA_SHA256 bd48506faffa86e07f7b40d54f2d7e13b0fc956eda9760236750f5ea20db7129
    URL https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz
    SHA256 5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2)
  set(CCCL_C_FMT_INCLUDE_DIR "${fetched_include}")
endif()

find_path(CCCL_C_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT CCCL_C_XXHASH_INCLUDE_DIR)
  cccl_c_fetch(xxhash
    CONDA xxhash=0.8.1
    CONDA_SHA256 ca4938dd9913ec38436d9edc46c9da49faa9cc001970cd5180f37532b0c8f741
    URL https://github.com/Cyan4973/xxHash/archive/refs/tags/v0.8.1.tar.gz
    SHA256 3bb6b7d6f30c591dd65aaaff1c8b7a5b94d81687998ca9400082c739a690436c)
  set(CCCL_C_XXHASH_INCLUDE_DIR "${fetched_include}")
endif()

# Only its headers are used.
function(cccl_c_check_highway result folder)
  file(STRINGS "${folder}/hwy/base.h" version REGEX "^#define HWY_MINOR ([4-9]|[1-9].)$")
  if(NOT version OR NOT EXISTS "${folder}/hwy/contrib/sort/vqsort-inl.h")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(CCCL_C_HIGHWAY_INCLUDE_DIR hwy/base.h VALIDATOR cccl_c_check_highway)
if(NOT CCCL_C_HIGHWAY_INCLUDE_DIR)
  cccl_c_fetch(highway
    CONDA libhwy=1.4.0
    CONDA_SHA256 06ab9eb5db305b29f0f671dced4a43eca4b0c1990351bad963d25341057f74d4
    URL https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
    SHA256 e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
  set(CCCL_C_HIGHWAY_INCLUDE_DIR "${fetched_include}")
endif()

if(NOT CCCL_C_TESTS)
  return()
endif()

find_package(nlohmann_json 3.10 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
  cccl_c_fetch(nlohmann_json
    CONDA nlohmann_json=3.11.2
    CONDA_SHA256 55ac71e0431267b30b3bc9ea0238d1b9dc69644938d213511749c71b91506a7b
    URL https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz
    SHA256 d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE "${fetched}/include")
endif()

find_package(Catch2 3.4 CONFIG QUIET)
if(NOT Catch2_FOUND)
  # The package is older than the release because later packages need a newer libstdc++ than
  # GCC 12's.
  cccl_c_fetch(Catch2
    CONDA catch2=3.4.0
    CONDA_SHA256 35760560f568e28799419eaeb681b31c4f8fe919c0842c568834351677a4362f
    URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.7.1.tar.gz
    SHA256 c991b247a1a0d7bb9c39aa35faf0fe9e19764213f28ffba3109388e62ee0269c)
  if(EXISTS "${fetched}/CMakeLists.txt")
    add_subdirectory("${fetched}" catch2 EXCLUDE_FROM_ALL SYSTEM)
    set_target_properties(Catch2 Catch2WithMain PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
    list(APPEND CMAKE_MODULE_PATH "${fetched}/extras")
  else()
    find_package(Catch2 CONFIG REQUIRED PATHS "${fetched}" NO_DEFAULT_PATH)
  endif()
endif()
include(Catch)
