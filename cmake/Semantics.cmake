# Results and error handling must not depend on the flags of a parent project or a packager.

# No later flag undoes all of -Ofast, so it is replaced in what this folder inherits.
get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^CMAKE_(C|CXX|(EXE|MODULE|SHARED)_LINKER)_FLAGS")
foreach(name IN LISTS names)
  string(REPLACE -Ofast -O3 ${name} "${${name}}")
endforeach()
foreach(name COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${name})
  string(REPLACE -Ofast -O3 options "${options}")
  set_directory_properties(PROPERTIES ${name} "${options}")
endforeach()
remove_definitions(-Ofast)

# In groups, since CMake drops a single option that has come before.
set(exact_math "SHELL:-fno-fast-math -fno-unsafe-math-optimizations")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${exact_math} -ffp-contract=off -fexceptions -frtti>"
                    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-single-precision-constant>")
# Linked with fast math, a library makes its whole process flush subnormal numbers to zero.
add_link_options("${exact_math}")
# Link-time optimisation loses the symbols that are defined in assembler, such as the helper's.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fno-lto>")
