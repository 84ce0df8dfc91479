hasten_library(ir hasten_support)
