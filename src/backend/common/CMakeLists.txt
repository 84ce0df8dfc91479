hasten_library(backend hasten_ir)
# On this file alone, so that ccache shares the rest with other interpreters.
set_source_files_properties(gil_points.cpp PROPERTIES COMPILE_DEFINITIONS HASTEN_FREE_THREADED=${HASTEN_FREE_THREADED})
