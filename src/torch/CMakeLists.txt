# The module hasten._torch, which evaluates the PyTorch plugin's regions. It is built without PyTorch.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(hasten_torch MODULE WITH_SOABI ${sources})
set_target_properties(hasten_torch PROPERTIES OUTPUT_NAME _torch LIBRARY_OUTPUT_DIRECTORY ${HASTEN_PACKAGE_DIR})
target_include_directories(hasten_torch PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_definitions(hasten_torch PRIVATE HASTEN_FREE_THREADED=${HASTEN_FREE_THREADED})
target_compile_options(hasten_torch PRIVATE -ffp-contract=off -fno-strict-aliasing)
# It catches libtorch's exceptions, so it has to share libtorch's C++ library and unwinder, which are loaded by then.
target_link_options(hasten_torch PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/driver/exports.map
                    LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id=sha1)
target_link_libraries(hasten_torch PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS hasten_torch LIBRARY DESTINATION hasten)
add_dependencies(hasten hasten_torch)
