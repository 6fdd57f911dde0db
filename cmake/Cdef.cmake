# Script: writes the public headers under INCLUDE_DIR to OUTPUT as one text with no preprocessor
# work left in it, which is what cffi's cdef takes.
cmake_minimum_required(VERSION 3.25)

function(append_header name)
  if(name IN_LIST seen)
    return()
  endif()
  list(APPEND seen "${name}")
  file(READ "${INCLUDE_DIR}/${name}" text)
  string(REGEX MATCHALL "cccl/c/[a-z_]+\\.h" included "${text}")
  foreach(header IN LISTS included)
    append_header("${header}")
  endforeach()

  string(REGEX REPLACE " */\\*([^*]|\\*+[^*/])*\\*+/" "" text "\n${text}")
  # Integer constants are the only directives that cffi reads.
  string(REGEX REPLACE "\n#(define [A-Z_]+ [0-9]+)" "\n@\\1" text "${text}")
  string(REGEX REPLACE "\n#[^\n]*" "" text "${text}")
  string(REPLACE "\n@" "\n#" text "${text}")
  string(REGEX REPLACE "[ \n]*CCCL_C_PRINTF\\([^)]*\\)" "" text "${text}")
  string(REGEX REPLACE "CCCL_C_(API|MUST_USE|ENUM|BEGIN|END)[ \n]" "" text "${text}")
  set(declarations "${declarations}${text}" PARENT_SCOPE)
  set(seen "${seen}" PARENT_SCOPE)
endfunction()

set(seen "")
set(declarations "/* cccl_c for cffi.FFI().cdef. Generated from the headers in cccl/c. */\n")
append_header(cccl/c/cccl.h)
string(REGEX REPLACE "\n\n\n+" "\n\n" declarations "${declarations}")
file(WRITE "${OUTPUT}" "${declarations}")
