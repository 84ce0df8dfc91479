hasten_library(c hasten_ir)
