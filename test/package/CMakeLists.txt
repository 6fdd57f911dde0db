if(CCCL_C_SANITIZE OR CCCL_C_FUZZ)
  return() # the consumers are not instrumented
endif()

find_package(PkgConfig QUIET)

function(add_package_test step name)
  cccl_c_add_test("${name}"
    COMMAND "${CMAKE_COMMAND}" -DSTEP=${step} "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/work"
            "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}"
            "-DLIBDIR=${CMAKE_INSTALL_LIBDIR}" "-DVERSION=${PROJECT_VERSION}"
            "-DCC=${CMAKE_C_COMPILER}" "-DCXX=${CMAKE_CXX_COMPILER}" "-DDEPS=${CCCL_C_DEPS_DIR}"
            "-DCUDA=${CUDAToolkit_ROOT}" "-DGENERATOR=${CMAKE_GENERATOR}"
            "-DMAKE=${CMAKE_MAKE_PROGRAM}" "-DREADELF=${CMAKE_READELF}"
            "-DPKG_CONFIG=${PKG_CONFIG_EXECUTABLE}" -P "${CMAKE_CURRENT_SOURCE_DIR}/steps.cmake"
    PROPERTIES ${ARGN})
endfunction()

add_package_test(install "an installed prefix refers to no build folder, and is moved"
                 FIXTURES_SETUP moved_prefix)
add_package_test(find_package "a consumer builds from the moved prefix through find_package"
                 FIXTURES_REQUIRED moved_prefix)
add_package_test(pkg_config "a consumer builds from the moved prefix through pkg-config"
                 FIXTURES_REQUIRED moved_prefix SKIP_REGULAR_EXPRESSION "pkg-config is not installed")
add_package_test(add_subdirectory "as a subproject it leaves the parent alone, and is optimised")
add_package_test(FetchContent "a parent project builds it through FetchContent, and is warned of Debug"
                 LABELS long TIMEOUT 1200 PROCESSORS 2)
