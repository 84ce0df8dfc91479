hasten_library(optimize hasten_ir)
