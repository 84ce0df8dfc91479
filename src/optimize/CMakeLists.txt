hasten_library(optimize hasten_ir ${CMAKE_DL_LIBS})
