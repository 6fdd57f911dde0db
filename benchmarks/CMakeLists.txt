# The standard library's parallel algorithms run on oneTBB.
find_package(TBB REQUIRED)
add_executable(bench_cpu cpu.cpp)
target_link_libraries(bench_cpu PRIVATE cccl_c TBB::tbb)
# Lets par_unseq vectorise.
target_compile_options(bench_cpu PRIVATE -fopenmp-simd)
