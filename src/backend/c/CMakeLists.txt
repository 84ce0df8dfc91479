add_subdirectory(writer)
add_subdirectory(translator)
hasten_library(c hasten_c_writer hasten_backend hasten_device)
add_dependencies(hasten_c hasten_c_helpers)
# On this file alone, so that ccache shares the rest with other interpreters.
set_source_files_properties(program_data.cpp PROPERTIES COMPILE_DEFINITIONS HASTEN_FREE_THREADED=${HASTEN_FREE_THREADED})
