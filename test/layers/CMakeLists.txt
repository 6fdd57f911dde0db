foreach(rule order names)
  cccl_c_add_test(layers_${rule} COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py"
                  ${rule} "${PROJECT_SOURCE_DIR}/src" PROPERTIES LABELS layers)
endforeach()
