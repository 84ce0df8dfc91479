# Each NAME_test.cpp, or directory NAME, tests the library hasten_NAME.
find_package(GTest REQUIRED)

function(hasten_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}_test.cpp ${name}/*.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE hasten_${name} GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE HASTEN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endfunction()

hasten_unit_test(llvm)
add_subdirectory(llvm/runtime)
