add_compile_options(-Wall -Wextra -Wpedantic)

add_library(number_file STATIC number_file.c)
target_include_directories(number_file PUBLIC .)

# The static runtime also starts where there is no driver.
add_executable(demo demo.c)
target_link_libraries(demo PRIVATE cccl_c::cccl_c CUDA::cudart_static number_file)

add_executable(orders orders.c)
target_link_libraries(orders PRIVATE cccl_c::cccl_c CUDA::cudart_static)

add_executable(doctor doctor.c)
target_link_libraries(doctor PRIVATE cccl_c::cccl_c)

add_library(ledger SHARED ledger/ledger.cpp)
set_target_properties(ledger PROPERTIES CXX_STANDARD 17)
target_link_libraries(ledger PUBLIC cccl_c::cccl_c)

add_executable(ledger_settle ledger/settle.c)
target_link_libraries(ledger_settle PRIVATE ledger)
