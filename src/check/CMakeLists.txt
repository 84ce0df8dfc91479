hasten_library(check hasten_syntax)
