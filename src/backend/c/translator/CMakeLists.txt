# The libc host as C. It is made from the host's bitcode, so that there is only one runtime to maintain.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hasten_translator ${sources})
llvm_map_components_to_libnames(llvm_libraries BitReader Core Demangle)
target_link_libraries(hasten_translator PRIVATE hasten_c_writer ${llvm_libraries})
target_link_options(hasten_translator PRIVATE LINKER:--gc-sections LINKER:--as-needed)

set(libc_dir ${HASTEN_PACKAGE_DIR}/runtime/libc)
add_custom_command(
  OUTPUT ${libc_dir}/helpers.txt
  COMMAND hasten_translator ${libc_dir}/portable.bc ${libc_dir}/helpers.txt
  DEPENDS hasten_translator hasten_portable_bitcode ${libc_dir}/portable.bc
  VERBATIM)
add_custom_target(hasten_c_helpers ALL DEPENDS ${libc_dir}/helpers.txt)
install(FILES ${libc_dir}/helpers.txt DESTINATION hasten/runtime/libc)
