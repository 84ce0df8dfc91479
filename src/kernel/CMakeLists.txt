hasten_library(kernel hasten_lower)
