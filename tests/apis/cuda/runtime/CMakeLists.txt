# A stand-in for each major version, and a second copy of 12 under another name, as wheels bundle it.
foreach(soname libcudart.so.11.0 libcudart.so.12 libcudart.so.13 libcudart-bundled.so.12)
  string(REPLACE "-bundled" "" node ${soname})
  string(REGEX REPLACE "^libcudart-?|\\.so\\.|\\.0$" "" tag ${soname})
  file(CONFIGURE OUTPUT ${tag}.map CONTENT "${node} { *; };\n")
  add_library(cudart_${tag} SHARED ${drivers}/cudart/cudart.c)
  set_target_properties(cudart_${tag} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${soname})
  target_compile_options(cudart_${tag} PRIVATE -Wno-unused-parameter)
  target_link_options(cudart_${tag} PRIVATE
    -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/${tag}.map)
  target_link_libraries(cudart_${tag} PRIVATE vendor_headers dl)

  add_test_program(client_${tag} SOURCES client.c LINK cudart_${tag})
  add_library(plugin_${tag} MODULE client.c)
  target_link_libraries(plugin_${tag} PRIVATE vendor_headers cudart_${tag})
endforeach()
add_test_program(host LINK dl)
add_test_program(entry_points LINK cudart_13)
