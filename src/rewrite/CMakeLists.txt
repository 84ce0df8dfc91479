hasten_library(rewrite hasten_check)
