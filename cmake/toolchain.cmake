# Finds LLVM and nanobind, and sets the flags that all of the compiler shares.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
add_link_options(-fuse-ld=lld)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)

# hasten_library(NAME [DEPENDENCY...]): the static library hasten_NAME, from the sources in this directory.
function(hasten_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(hasten_${name} STATIC ${sources})
  target_include_directories(hasten_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_include_directories(hasten_${name} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_link_libraries(hasten_${name} PUBLIC ${ARGN})
endfunction()
