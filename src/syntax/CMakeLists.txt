hasten_library(syntax hasten_support Python::Module)
