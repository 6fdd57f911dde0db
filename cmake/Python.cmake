# The declarations for cffi, the package's extension, and what a wheel holds.
file(GLOB public_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/cccl/c/*.h")
set(cdef "${PROJECT_BINARY_DIR}/cccl_c.cdef")
add_custom_command(
  OUTPUT "${cdef}"
  COMMAND "${CMAKE_COMMAND}" "-DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include" "-DOUTPUT=${cdef}" -P
          "${CMAKE_CURRENT_LIST_DIR}/Cdef.cmake"
  DEPENDS ${public_headers} "${CMAKE_CURRENT_LIST_DIR}/Cdef.cmake"
  VERBATIM)
add_custom_target(cccl_c_cdef DEPENDS "${cdef}")
add_dependencies(cccl_c cccl_c_cdef)

# The package also looks for its extension in cccl_c/ beside the library, so a build folder serves a
# checkout. The library itself needs no Python.
if(SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(PROJECT_IS_TOP_LEVEL AND NOT CCCL_C_SANITIZE)
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
endif()
if(Python_Development.Module_FOUND)
  file(GLOB extension_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/native/*.cpp")
  add_library(cccl_c_python MODULE ${extension_sources})
  target_include_directories(cccl_c_python PRIVATE include src)
  target_link_libraries(cccl_c_python PRIVATE Python::Module)
  # At exit, CPython unwinds daemon threads. No destructor may then drop a reference without the GIL.
  target_compile_options(cccl_c_python PRIVATE -fno-exceptions -Wall -Wextra
                                               -Wno-missing-field-initializers)
  set_target_properties(cccl_c_python PROPERTIES
    PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/cccl_c"
    CXX_VISIBILITY_PRESET hidden)
  if(CCCL_C_STATIC_RUNTIME)
    target_link_options(cccl_c_python PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL,--gc-sections)
  endif()
  add_dependencies(cccl_c cccl_c_python)
endif()

if(SKBUILD)
  # A wheel cannot hold links, so the library is stored once, under its soname.
  set_target_properties(cccl_c PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS cccl_c LIBRARY DESTINATION cccl_c COMPONENT python NAMELINK_SKIP)
  install(TARGETS cccl_c_python LIBRARY DESTINATION cccl_c COMPONENT python)
  install(FILES "${cdef}" DESTINATION cccl_c COMPONENT python)
endif()
