cmake_minimum_required(VERSION 3.16)
project(consumer LANGUAGES C)

find_package(cccl_c 1.0 REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE cccl_c::cccl_c)
