# Picks the compiler, before project(). It must be clang of LLVM's own major version, because the runtime's
# bitcode is read by that LLVM. $CXX is only a candidate: pip sets it to whatever built the interpreter.
set(HASTEN_LLVM_MAJOR 22)

function(hasten_validate_clang result candidate)
  execute_process(COMMAND ${candidate} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "clang version ${HASTEN_LLVM_MAJOR}\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(hasten_find_clang variable)
  if(NOT ${variable})
    find_program(${variable} NAMES ${ARGN} VALIDATOR hasten_validate_clang)
  endif()
  if(NOT ${variable})
    hasten_missing("clang ${HASTEN_LLVM_MAJOR}")
  endif()
endfunction()

hasten_find_clang(CMAKE_CXX_COMPILER $ENV{CXX} clang++-${HASTEN_LLVM_MAJOR} clang++)
hasten_find_clang(CMAKE_C_COMPILER $ENV{CC} clang-${HASTEN_LLVM_MAJOR} clang)

set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of release builds")
