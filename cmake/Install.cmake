# Nothing installed holds an absolute path, so a prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cccl_c")
install(TARGETS cccl_c EXPORT cccl_c INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/cccl_c")
install(FILES "${cdef}" DESTINATION "${CMAKE_INSTALL_DATADIR}/cccl_c")

# The library has no public dependency, so its targets file is the whole package.
install(EXPORT cccl_c NAMESPACE cccl_c:: FILE cccl_cConfig.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(cccl_cConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/cccl_cConfigVersion.cmake" DESTINATION "${package_dir}")

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}"
           OUTPUT_VARIABLE include_from_lib)
configure_file(cmake/cccl_c.pc.in cccl_c.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cccl_c.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# A fetched toolkit goes when the checkout does, so the parts used at run time come along.
if(CCCL_C_CUDA_FETCHED)
  set(toolkit_dir "${CMAKE_INSTALL_LIBDIR}/cccl_c/cuda")
  file(GLOB compilers "${CUDAToolkit_ROOT}/lib/libnvrtc.so.*"
       "${CUDAToolkit_ROOT}/lib/libnvrtc-builtins.so.*" "${CUDAToolkit_ROOT}/lib/libnvJitLink.so.*")
  install(FILES ${compilers} DESTINATION "${toolkit_dir}/lib")
  install(DIRECTORY "${CUDAToolkit_ROOT}/include" DESTINATION "${toolkit_dir}" MESSAGE_NEVER)
endif()
