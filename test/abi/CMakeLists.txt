add_executable(abi_check check.c)
target_link_libraries(abi_check PRIVATE cccl_c ${CMAKE_DL_LIBS})
cccl_c_add_test("nothing in the ABI baseline has changed" COMMAND abi_check)

cccl_c_add_test("each public header compiles alone as C and C++, and cccl.h includes them all"
                COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/headers.py"
                        "${CMAKE_C_COMPILER}")

# After adding to the public headers, build this target to protect the additions too.
add_custom_target(abi_record
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/record.py" "${CMAKE_C_COMPILER}"
  VERBATIM)
