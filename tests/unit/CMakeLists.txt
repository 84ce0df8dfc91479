# Each NAME_test.cpp, or directory NAME, tests the library hasten_NAME.
find_package(GTest REQUIRED)

function(hasten_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}_test.cpp ${name}/*.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE hasten_${name} GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE HASTEN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endfunction()

hasten_unit_test(ir)
hasten_unit_test(optimize)
hasten_unit_test(llvm)
add_subdirectory(llvm/runtime)

find_package(Python QUIET COMPONENTS Interpreter Development.Embed)
if(TARGET Python::Python)
  foreach(name runtime lower)
    hasten_unit_test(${name})
    target_link_libraries(${name}_test PRIVATE Python::Python)
    target_compile_definitions(${name}_test PRIVATE HASTEN_PYTHON="${Python_EXECUTABLE}")
    # Extension modules of the standard library look for a static libpython's symbols in the executable.
    set_target_properties(${name}_test PROPERTIES ENABLE_EXPORTS ON)
  endforeach()
else()
  message(WARNING "Not building the tests of the runtime and the front end: ${Python_EXECUTABLE} has no libpython to embed.")
endif()
