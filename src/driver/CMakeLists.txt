find_path(HASTEN_TOML_INCLUDE_DIR toml++/toml.h)
if(NOT HASTEN_TOML_INCLUDE_DIR)
  hasten_missing("toml++")
endif()

# hasten_extension(NAME SOURCE...): the target hasten_NAME, which is the module hasten._NAME.
function(hasten_extension name)
  set(target hasten_${name})
  Python_add_library(${target} MODULE WITH_SOABI ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _${name} LIBRARY_OUTPUT_DIRECTORY ${HASTEN_PACKAGE_DIR})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  # With one symbol exported, another LLVM or C++ library in the process cannot clash with ours.
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map
                      LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id=sha1)
  install(TARGETS ${target} LIBRARY DESTINATION hasten)
endfunction()

hasten_extension(compiler compiler_module.cpp)
target_link_libraries(hasten_compiler PRIVATE hasten_pipeline)

# Every run loads the driver, so it takes only BLAKE3 and JSON from LLVM.
file(GLOB sources CONFIGURE_DEPENDS *.cpp bind/*.cpp commands/*.cpp gradients/*.cpp)
list(FILTER sources EXCLUDE REGEX "/compiler_module.cpp$")
hasten_extension(driver ${sources})
# It takes from the runtime only what runtime/services.h declares.
target_link_libraries(hasten_driver PRIVATE $<TARGET_FILE:hasten_runtime>)
add_dependencies(hasten_driver hasten_runtime)
target_link_libraries(hasten_driver PRIVATE hasten_support hasten_rewrite hasten_bytecode hasten_lsp CLI11::CLI11 ${CMAKE_DL_LIBS})
target_include_directories(hasten_driver SYSTEM PRIVATE ${HASTEN_TOML_INCLUDE_DIR})
set_source_files_properties(host.cpp PROPERTIES COMPILE_DEFINITIONS HASTEN_VERSION="${PROJECT_VERSION}")

# Only a program that launches a GPU kernel loads this one.
file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp)
hasten_extension(cuda ${sources} memory_library.cpp python.cpp)
target_link_libraries(hasten_cuda PRIVATE hasten_support ${CMAKE_DL_LIBS})

# The package in the build tree links to the sources, so that edits apply at once.
file(MAKE_DIRECTORY ${HASTEN_PACKAGE_DIR})
file(GLOB glue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/hasten/*.py* ${PROJECT_SOURCE_DIR}/python/hasten/py.*)
file(GLOB packages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/hasten/*/__init__.py)
list(TRANSFORM packages REPLACE "/__init__\\.py$" "")
list(APPEND packages ${PROJECT_SOURCE_DIR}/prelude)
foreach(path IN LISTS glue packages)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${HASTEN_PACKAGE_DIR}/${name} SYMBOLIC)
endforeach()
configure_file(launcher.in ${PROJECT_BINARY_DIR}/bin/hasten @ONLY FILE_PERMISSIONS
               OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(write_build_id ${CMAKE_COMMAND} -DPACKAGE=${HASTEN_PACKAGE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/build_id.cmake)
add_custom_command(TARGET hasten_compiler POST_BUILD COMMAND ${write_build_id} VERBATIM)
add_custom_target(hasten ALL COMMAND ${write_build_id} COMMENT "Identifying the build" VERBATIM)
add_dependencies(hasten hasten_driver hasten_compiler hasten_cuda hasten_runtime)

install(FILES ${glue} ${HASTEN_PACKAGE_DIR}/build-id DESTINATION hasten)
install(DIRECTORY ${packages} DESTINATION hasten PATTERN __pycache__ EXCLUDE)
if(SKBUILD)
  install(PROGRAMS ${PROJECT_SOURCE_DIR}/python/scripts/hasten DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
