hasten_library(pipeline hasten_ir)
