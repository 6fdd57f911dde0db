# Only the toolkit's headers are used: its libraries are loaded at run time.
find_package(CUDAToolkit 13 REQUIRED)
find_package(fmt 9 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

if(CCCL_C_TESTS)
  find_package(Catch2 3.4 REQUIRED)
  include(Catch)
endif()
