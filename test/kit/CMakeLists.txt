# A program of its own, because it replaces operator new.
cccl_c_add_catch_test(test_kit SOURCES guard_test.cpp raise_test.cpp LIBRARIES Threads::Threads)
target_compile_options(test_kit PRIVATE -O0)

set(check Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/ledger.py")
cccl_c_add_test("the ledger called from C prints what the manual shows"
                COMMAND ${check} c $<TARGET_FILE:ledger_settle>)
# Sanitizers do not load into Python.
if(NOT CCCL_C_SANITIZE AND NOT CCCL_C_FUZZ)
  cccl_c_add_test("the ledger called from ctypes has its context over our cause"
                  COMMAND ${check} ctypes $<TARGET_FILE:ledger>)
endif()
