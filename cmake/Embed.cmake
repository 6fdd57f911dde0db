# Script: writes the .cuh files under SOURCE_DIR to OUTPUT as {name, text} initialisers.
file(GLOB_RECURSE files RELATIVE "${SOURCE_DIR}" "${SOURCE_DIR}/*.cuh")
set(table "")
foreach(name IN LISTS files)
  file(READ "${SOURCE_DIR}/${name}" text)
  string(APPEND table "File{\"${name}\", R\"cccl_embedded(${text})cccl_embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "${table}")
