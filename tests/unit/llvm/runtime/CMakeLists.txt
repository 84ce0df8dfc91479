# A stand-in for the runtime, so that the backend's tests run generated code without CPython.
add_library(hasten_test_runtime STATIC stand_in.cpp)
target_include_directories(hasten_test_runtime PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(hasten_test_runtime PRIVATE -fno-exceptions -fno-sanitize=all -fno-lto)
set_target_properties(hasten_test_runtime PROPERTIES OUTPUT_NAME hasten_runtime)
add_custom_command(
  TARGET hasten_test_runtime POST_BUILD
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -fno-exceptions -fPIC -fvisibility=hidden -I${PROJECT_SOURCE_DIR}
          -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/stand_in.cpp -o inline.bc
  BYPRODUCTS inline.bc
  VERBATIM)

add_dependencies(llvm_test hasten_test_runtime)
target_compile_definitions(llvm_test PRIVATE HASTEN_TEST_RUNTIME_DIR="${CMAKE_CURRENT_BINARY_DIR}")
