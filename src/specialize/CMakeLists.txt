hasten_library(specialize hasten_ir)
