cmake_minimum_required(VERSION 3.25)

# pyproject.toml holds the one copy of the version; everything else takes it from PROJECT_VERSION.
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)*" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)

include(cmake/missing.cmake)
include(cmake/compiler.cmake)
project(hasten VERSION ${version} LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(HASTEN_TESTS "Build the unit tests" OFF)
option(HASTEN_FUZZ_READERS "Build only the fuzz targets of tests/readers" OFF)
option(HASTEN_SANITIZE "Check the runtime and generated code with ASan and UBSan; see ./dev sanitize" OFF)

include(cmake/toolchain.cmake)
if(HASTEN_FUZZ_READERS)
  add_subdirectory(tests/readers)
  return()
endif()

# The build tree holds an importable copy of the package.
set(HASTEN_PACKAGE_DIR ${PROJECT_BINARY_DIR}/package/hasten)

add_subdirectory(runtime)
add_subdirectory(runtime/firmware)
# Most of a small file's time goes on headers. The runtime stays apart, so that artifacts link only what they use.
option(HASTEN_UNITY "Compile the compiler's files in batches" ON)
set(CMAKE_UNITY_BUILD ${HASTEN_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
add_subdirectory(src)
# The identity of the build covers both hosts.
add_dependencies(hasten hasten_libc hasten_firmware)
if(HASTEN_TESTS)
  add_subdirectory(tests/unit)
endif()
