# The declarations for cffi, and what a wheel holds.
include(GNUInstallDirs)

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
install(FILES "${cdef}" DESTINATION "${CMAKE_INSTALL_DATADIR}/cccl_c")

if(SKBUILD)
  # A wheel cannot hold links, so the library is stored once, under its soname.
  set_target_properties(cccl_c PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS cccl_c LIBRARY DESTINATION cccl_c COMPONENT python NAMELINK_SKIP)
  install(FILES "${cdef}" DESTINATION cccl_c COMPONENT python)
endif()
