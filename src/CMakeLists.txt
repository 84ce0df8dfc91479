# Each directory may use only those listed before it.
foreach(directory support ir syntax lower kernel extract specialize optimize backend/common backend/llvm backend/c backend/stablehlo pipeline check rewrite bytecode lsp driver)
  add_subdirectory(${directory})
endforeach()
# The identity of the build covers them.
add_dependencies(hasten hasten_bare_objects)
