# The backends of the machines in src/support/target_info.cpp, as far as this LLVM has them. Only x86 code has
# inline assembly to parse.
set(backends ${LLVM_TARGETS_TO_BUILD})
list(FILTER backends INCLUDE REGEX "^(${LLVM_NATIVE_ARCH}|AArch64|RISCV|X86)$")
list(TRANSFORM backends APPEND CodeGen OUTPUT_VARIABLE components)
if(X86 IN_LIST backends)
  list(APPEND components X86AsmParser)
endif()
llvm_map_components_to_libnames(llvm_libraries ${components} BitReader DebugInfoDWARF DTLTO Linker LTO Option Passes)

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
hasten_library(llvm hasten_backend)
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
target_include_directories(hasten_llvm PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
