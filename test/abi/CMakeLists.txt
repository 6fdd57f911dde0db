add_executable(abi_check check.c)
target_link_libraries(abi_check PRIVATE cccl_c ${CMAKE_DL_LIBS})
cccl_c_add_test("nothing in the ABI baseline has changed" COMMAND abi_check)

foreach(level 305 306)
  add_executable(abi_nvidia_${level} nvidia.c)
  target_compile_definitions(abi_nvidia_${level} PRIVATE CCCL_C_API_LEVEL=${level})
  target_compile_options(abi_nvidia_${level} PRIVATE -Werror=incompatible-pointer-types)
  target_link_libraries(abi_nvidia_${level} PRIVATE cccl_c ${CMAKE_DL_LIBS})
  cccl_c_add_test("every function of NVIDIA's library has its exact type at level ${level}"
                  COMMAND abi_nvidia_${level})
endforeach()

cccl_c_add_test("each public header compiles alone as C and C++, and cccl.h includes them all"
                COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/headers.py"
                        "${CMAKE_C_COMPILER}")

# After adding to the public headers, build this target to protect the additions too.
add_custom_target(abi_record
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/record.py" "${CMAKE_C_COMPILER}"
  VERBATIM)
