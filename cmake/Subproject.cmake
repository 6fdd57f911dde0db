# Inside another project. What is set here holds for this folder and those below it alone.
get_property(has_several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)

# The parent's headers would hide those of the library's dependencies. Any -I among its flags comes
# before a system folder, so links to those headers go in a folder that comes earlier still.
set(header_links "${PROJECT_BINARY_DIR}/header_links")
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "${header_links}")
function(cccl_c_link_headers)
  file(MAKE_DIRECTORY "${header_links}")
  foreach(path "${CCCL_C_FMT_INCLUDE_DIR}/fmt" "${CCCL_C_HIGHWAY_INCLUDE_DIR}/hwy"
               "${CCCL_C_XXHASH_INCLUDE_DIR}/xxhash.h" "${CUDAToolkit_INCLUDE_DIRS}/cuda.h"
               "${CUDAToolkit_INCLUDE_DIRS}/nvrtc.h" "${CUDAToolkit_INCLUDE_DIRS}/nvJitLink.h")
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK "${path}" "${header_links}/${name}" SYMBOLIC)
  endforeach()
endfunction()
cmake_language(DEFER CALL cccl_c_link_headers) # once they have been found

# A target from link_libraries() brings its headers too, and flags that come after the library's.
# Plain libraries and harmless flags stay, since the inherited compile options may need them.
get_directory_property(inherited LINK_LIBRARIES)
set_directory_properties(PROPERTIES LINK_LIBRARIES "")
string(GENEX_STRIP "${inherited}" inherited)
foreach(item IN LISTS inherited)
  if(NOT TARGET "${item}" AND NOT item MATCHES "::|-Ofast|-f(fast|unsafe)-math")
    set_property(DIRECTORY APPEND PROPERTY LINK_LIBRARIES "${item}")
  endif()
endforeach()

set(CMAKE_UNITY_BUILD OFF)
# -Wno-error would not undo the likes of -Werror=conversion.
add_compile_options(-w)
# Checked containers cannot be initialised at compile time, and none crosses the C interface.
add_compile_options(-U_GLIBCXX_DEBUG)

get_directory_property(options COMPILE_OPTIONS)
string(JOIN " " flags -O0 "${CMAKE_CXX_FLAGS}" "${CMAKE_CXX_FLAGS_${configuration}}" ${options})

# The parent may link with these through a target, which is left out above.
string(REGEX MATCHALL "--coverage|-fprofile-(arcs|generate|instr-generate)" profiling "${flags}")
add_link_options(${profiling})

# Unoptimised, the CPU algorithms and even the launches are many times slower.
if(has_several_configurations)
  if(Debug IN_LIST CMAKE_CONFIGURATION_TYPES)
    message(STATUS "cccl_c is not optimised in the Debug configuration, and is then much slower")
  endif()
elseif(NOT CMAKE_BUILD_TYPE AND NOT flags MATCHES " -O")
  message(STATUS "cccl_c is compiled with the Release flags, since no build type is set")
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
else()
  string(REGEX MATCHALL " -O[^ ]*" levels " ${flags}")
  list(GET levels -1 level)
  if(level MATCHES "-O[0g]")
    message(WARNING "cccl_c is not optimised in this build, and will be many times slower. For "
                    "speed, set CMAKE_BUILD_TYPE to Release or RelWithDebInfo.")
  endif()
endif()
