add_library(bench_plan STATIC plan.cpp)
target_link_libraries(bench_plan PUBLIC cccl_c ${CMAKE_DL_LIBS})
target_include_directories(bench_plan SYSTEM PUBLIC "${CCCL_C_FMT_INCLUDE_DIR}")
target_compile_definitions(bench_plan PUBLIC FMT_HEADER_ONLY)
set_target_properties(bench_plan PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(bench_numpy MODULE against_numpy.cpp)
target_link_libraries(bench_numpy PRIVATE bench_plan)

# The standard library's parallel algorithms run on oneTBB.
find_package(TBB REQUIRED)
add_executable(bench_cpu cpu.cpp)
target_link_libraries(bench_cpu PRIVATE cccl_c TBB::tbb)
# Lets par_unseq vectorise.
target_compile_options(bench_cpu PRIVATE -fopenmp-simd)

add_executable(bench_graphs graphs.cpp)
target_link_libraries(bench_graphs PRIVATE cccl_c CUDA::cudart_static)

# CUB is compiled ahead of time, so this one needs nvcc.
include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER AND CUDAToolkit_NVCC_EXECUTABLE)
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(WARNING "nvcc was not found, so the GPU benchmark is left out")
  return()
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 90-real)
  else()
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
endif()
enable_language(CUDA)
# CMake before 3.25.2 does not know nvcc's flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
add_library(
  bench_gpu_device OBJECT
  gpu/cub_bins.cu gpu/cub_by_key.cu gpu/cub_segmented_sorts.cu gpu/cub_segmented_sums.cu
  gpu/cub_selections.cu gpu/cub_sorts.cu gpu/cub_sums.cu gpu/cub_transforms.cu gpu/data.cu)
add_executable(
  bench_gpu gpu/cases.cpp gpu/main.cpp gpu/measure.cpp gpu/methods.cpp gpu/options.cpp gpu/report.cpp
            gpu/steps.cpp gpu/workload.cpp $<TARGET_OBJECTS:bench_gpu_device>)
target_link_libraries(bench_gpu PRIVATE bench_plan CUDA::cudart_static Threads::Threads)
# With LD_LIBRARY_PATH it can then measure a release that lacks some algorithms.
target_link_options(bench_gpu PRIVATE LINKER:-z,lazy LINKER:--enable-new-dtags)

# jobs.py loads these. One for each size lets them compile side by side.
set(cub_targets bench_gpu_device)
foreach(bytes 32 64 128 136 256 288 512)
  add_library(bench_cub_${bytes} MODULE gpu/cub_structs.cu)
  target_compile_definitions(bench_cub_${bytes} PRIVATE STRUCT_BYTES=${bytes})
  list(APPEND cub_targets bench_cub_${bytes})
endforeach()

# The rival is the newest CUB, downloaded when it is first compiled; or else the toolkit's.
if(CCCL_C_FETCH)
  set(requirements "${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${requirements}")
  file(SHA256 "${requirements}" pin)
  string(SUBSTRING ${pin} 0 8 pin)
  set(wheel "${CCCL_C_DEPS_DIR}/cub-${pin}")
  add_custom_command(
    OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/cub-${pin}.done"
    COMMAND python3 -m pip install --quiet --disable-pip-version-check --no-deps --require-hashes
            --upgrade --target "${wheel}" --requirement "${requirements}"
    COMMAND "${CMAKE_COMMAND}" -E touch cub-${pin}.done
    VERBATIM)
  add_custom_target(bench_cub DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/cub-${pin}.done")
  foreach(target IN LISTS cub_targets)
    add_dependencies(${target} bench_cub)
    target_include_directories(${target} PRIVATE "${wheel}/nvidia/cu13/include/cccl")
  endforeach()
endif()
