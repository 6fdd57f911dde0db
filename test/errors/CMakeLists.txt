file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "manual_test")
cccl_c_add_catch_test(test_errors SOURCES ${sources} HAS_LONG
                      LIBRARIES cccl_c_test_support nlohmann_json::nlohmann_json)
list(GET CUDAToolkit_INCLUDE_DIRS 0 headers)
set_source_files_properties(native_test.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       "TOOLKIT_INCLUDE_DIR=\"${headers}\"")

# A program of its own, because it replaces operator new.
cccl_c_add_catch_test(test_error_manual SOURCES manual_test.cpp LIBRARIES cccl_c_test_support)
target_include_directories(test_error_manual PRIVATE "${PROJECT_SOURCE_DIR}/src")

# Not linked to the library, so that it can close the last handle to it.
add_executable(test_unload unload.c)
add_dependencies(test_unload cccl_c)
target_compile_definitions(test_unload PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(test_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME "The slot outlives dlclose and main" COMMAND test_unload $<TARGET_FILE:cccl_c>)

# It replaces malloc, as sanitizers do.
if(NOT CCCL_C_SANITIZE)
  add_library(tls_filler MODULE tls_filler.c)
  add_executable(test_late_load late_load.c)
  add_dependencies(test_late_load cccl_c tls_filler)
  target_compile_definitions(test_late_load PRIVATE _GNU_SOURCE)
  target_include_directories(test_late_load PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(test_late_load PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_test(NAME "The library loads with no static TLS left, and fails with no memory"
           COMMAND test_late_load $<TARGET_FILE:cccl_c> $<TARGET_FILE:tls_filler>)
endif()
