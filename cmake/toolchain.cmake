# Finds the libraries, and sets the flags that all of the compiler shares.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^${HASTEN_LLVM_MAJOR}\\.")
  hasten_missing("clang ${HASTEN_LLVM_MAJOR} as CMAKE_CXX_COMPILER")
endif()

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  find_package(Python QUIET COMPONENTS Interpreter)
  if(Python_FOUND AND Python_VERSION VERSION_LESS 3.11)
    message(FATAL_ERROR "Hasten needs Python 3.11 or later, but ${Python_EXECUTABLE} is Python ${Python_VERSION}.")
  endif()
  message(FATAL_ERROR "Building Hasten needs CPython 3.11 or later with its headers (on Debian, python3-dev).")
endif()
if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  set(HASTEN_FREE_THREADED 1)
else()
  set(HASTEN_FREE_THREADED 0)
endif()
if(Python_VERSION VERSION_GREATER_EQUAL 3.16 OR (HASTEN_FREE_THREADED AND Python_VERSION VERSION_LESS 3.14))
  message(FATAL_ERROR "Hasten supports CPython 3.11 to 3.15, and its free-threaded builds from 3.14 on. "
                      "${Python_EXECUTABLE} is ${Python_SOABI}.")
endif()

# The libraries that belong with this clang are beside it, on Debian and in a conda environment alike.
file(REAL_PATH ${CMAKE_CXX_COMPILER} clang_path)
cmake_path(GET clang_path PARENT_PATH clang_bin)
cmake_path(GET clang_bin PARENT_PATH clang_prefix)
list(PREPEND CMAKE_PREFIX_PATH ${clang_prefix})

find_package(LLVM ${HASTEN_LLVM_MAJOR}.1 QUIET CONFIG)
if(NOT LLVM_FOUND)
  hasten_missing("LLVM ${HASTEN_LLVM_MAJOR}")
endif()
if(NOT TARGET zstd::libzstd_shared AND NOT TARGET zstd::libzstd_static)
  hasten_missing("zstd")
endif()
if(NOT TARGET ZLIB::ZLIB)
  hasten_missing("zlib")
endif()

find_program(HASTEN_LLD ld.lld PATHS ${clang_bin} ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_package(LLD QUIET CONFIG PATHS ${LLVM_LIBRARY_DIR}/cmake/lld NO_DEFAULT_PATH)
if(NOT HASTEN_LLD OR NOT LLD_FOUND)
  hasten_missing("lld ${HASTEN_LLVM_MAJOR} with its libraries")
endif()

find_package(CLI11 QUIET CONFIG)
if(NOT CLI11_FOUND)
  hasten_missing("CLI11")
endif()

find_program(HASTEN_LLVM_LINK llvm-link PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_program(HASTEN_OPT opt PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
if(NOT HASTEN_LLVM_LINK OR NOT HASTEN_OPT)
  hasten_missing("LLVM's opt and llvm-link")
endif()

find_path(HASTEN_BOOST boost/multiprecision/cpp_int.hpp)
if(NOT HASTEN_BOOST)
  hasten_missing("Boost's headers")
endif()

find_program(HASTEN_CCACHE ccache)
if(HASTEN_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${HASTEN_CCACHE})
endif()

# A conda environment's zlib and zstd are not on the loader's path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_link_options(-fuse-ld=lld)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)

# hasten_library(NAME [DEPENDENCY...]): the static library hasten_NAME, from the sources in this directory.
# Python's headers stay off it unless it asks for them, so that ccache shares it between interpreters.
function(hasten_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(hasten_${name} STATIC ${sources})
  target_include_directories(hasten_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_include_directories(hasten_${name} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_link_libraries(hasten_${name} PUBLIC ${ARGN})
endfunction()
