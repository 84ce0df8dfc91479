hasten_library(extract hasten_lower)
