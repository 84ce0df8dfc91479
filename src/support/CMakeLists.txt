hasten_library(support LLVMSupport)
