# The scheduler that runs a GPU kernel's grid on the CPU. It is only bitcode, which is optimized with each kernel.
add_library(hasten_grid OBJECT scheduler.cpp)
target_compile_options(hasten_grid PRIVATE ${flags} -g0 -emit-llvm -fno-lto -fno-plt)
target_include_directories(hasten_grid PRIVATE ${PROJECT_SOURCE_DIR})
add_custom_command(
  OUTPUT ${output_dir}/grid.bc
  COMMAND ${CMAKE_COMMAND} -E make_directory ${output_dir}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:hasten_grid> ${output_dir}/grid.bc
  DEPENDS hasten_grid $<TARGET_OBJECTS:hasten_grid>
  VERBATIM)
add_custom_target(hasten_grid_bitcode ALL DEPENDS ${output_dir}/grid.bc)
add_dependencies(hasten_runtime hasten_grid_bitcode)
install(FILES ${output_dir}/grid.bc DESTINATION hasten/runtime)
