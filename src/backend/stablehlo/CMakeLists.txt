hasten_library(stablehlo hasten_ir)
