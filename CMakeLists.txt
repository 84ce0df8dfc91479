cmake_minimum_required(VERSION 3.25)
project(hasten LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(HASTEN_TESTS "Build the unit tests" OFF)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
include(cmake/toolchain.cmake)

# The build tree holds an importable copy of the package.
set(HASTEN_PACKAGE_DIR ${PROJECT_BINARY_DIR}/package/hasten)

add_subdirectory(runtime)
add_subdirectory(src)
if(HASTEN_TESTS)
  add_subdirectory(tests/unit)
endif()
