# Inside another project. What is set here holds for this folder and those below it alone.
get_property(has_several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)

# The parent's headers would hide those of the library's dependencies.
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "")
cccl_c_replace_flags("(^|[ ;\":])-I" "\\1-idirafter")

# A target from link_libraries() brings its headers too, and flags that come after the library's.
# Plain libraries and harmless flags stay, since such options as --coverage need them.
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

get_directory_property(options COMPILE_OPTIONS)
string(JOIN " " flags -O0 "${CMAKE_CXX_FLAGS}" "${CMAKE_CXX_FLAGS_${configuration}}" ${options})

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
