# The backends of the machines in src/support/target_info.cpp and devices.cpp, as far as this LLVM has them. Only
# x86 code has inline assembly to parse.
set(backends ${LLVM_TARGETS_TO_BUILD})
list(FILTER backends INCLUDE REGEX "^(${LLVM_NATIVE_ARCH}|AArch64|ARM|NVPTX|RISCV|X86)$")
list(TRANSFORM backends APPEND CodeGen OUTPUT_VARIABLE components)
if(X86 IN_LIST backends)
  list(APPEND components X86AsmParser)
endif()
llvm_map_components_to_libnames(llvm_libraries ${components} BitReader DebugInfoDWARF DTLTO Linker LTO ObjCopy Option
                                Passes)

# lld's CMake targets insist on the shared LLVM, so name its archives instead.
find_library(HASTEN_LLD_ELF lldELF HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(HASTEN_LLD_COMMON lldCommon HINTS ${LLVM_LIBRARY_DIR} REQUIRED)

# Distributions build LLVM with Z3 and Polly. Nothing here reaches either, so users need not have them.
foreach(library LLVMSupport LLVMExtensions)
  get_target_property(dependencies ${library} INTERFACE_LINK_LIBRARIES)
  list(FILTER dependencies EXCLUDE REGEX "libz3|^Polly$")
  set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${dependencies}")
endforeach()

find_package(Threads REQUIRED)
set(retargeting bare_metal.cpp narrow_pointers.cpp retarget.cpp)
add_library(hasten_retarget STATIC ${retargeting})
target_link_libraries(hasten_retarget PUBLIC hasten_support ${llvm_libraries})
hasten_library(llvm hasten_backend hasten_retarget)
get_target_property(sources hasten_llvm SOURCES)
list(TRANSFORM retargeting PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(REMOVE_ITEM sources ${retargeting})
set_target_properties(hasten_llvm PROPERTIES SOURCES "${sources}")
target_link_libraries(hasten_llvm PRIVATE ${HASTEN_LLD_ELF} ${HASTEN_LLD_COMMON} ${llvm_libraries} Threads::Threads
                                          ${CMAKE_DL_LIBS})
# On this file alone, so that ccache shares the rest with other interpreters.
set_source_files_properties(unit.cpp PROPERTIES COMPILE_DEFINITIONS
                            HASTEN_FREE_THREADED=${HASTEN_FREE_THREADED})
set_source_files_properties(sanitize.cpp PROPERTIES COMPILE_DEFINITIONS HASTEN_SANITIZE=$<BOOL:${HASTEN_SANITIZE}>)
target_link_options(hasten_llvm INTERFACE LINKER:--gc-sections LINKER:--exclude-libs,ALL)

set(absent_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM absent_targets ${backends})
list(TRANSFORM absent_targets REPLACE "(.+)" "ABSENT_TARGET(\\1)\n")
list(REMOVE_ITEM backends X86)
list(TRANSFORM backends REPLACE "(.+)" "ABSENT_PARSER(\\1)\n" OUTPUT_VARIABLE absent_parsers)
list(APPEND absent_targets ${absent_parsers})
list(JOIN absent_targets "" absent_targets)
file(CONFIGURE OUTPUT absent_targets.def CONTENT "@absent_targets@" @ONLY)

# The bare host is compiled for each device now. The tool links only the files that it needs, so that an edit elsewhere
# in the compiler does not run it again.
target_include_directories(hasten_retarget PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_executable(hasten_compile_bare_host tools/compile_bare_host.cpp)
target_link_libraries(hasten_compile_bare_host PRIVATE hasten_retarget)
target_link_options(hasten_compile_bare_host PRIVATE LINKER:--gc-sections LINKER:--as-needed)
set(bare_dir ${HASTEN_PACKAGE_DIR}/runtime/bare)
foreach(device host rv32g rv32ima cortexa9)
  add_custom_command(
    OUTPUT ${bare_dir}/${device}.o
    COMMAND hasten_compile_bare_host ${bare_dir} ${device}
    DEPENDS hasten_compile_bare_host ${bare_dir}/portable.bc
    VERBATIM)
  list(APPEND bare_objects ${bare_dir}/${device}.o)
endforeach()
add_custom_target(hasten_bare_objects ALL DEPENDS ${bare_objects})
add_dependencies(hasten_bare_objects hasten_bare_bitcode)
install(FILES ${bare_objects} DESTINATION hasten/runtime/bare)
