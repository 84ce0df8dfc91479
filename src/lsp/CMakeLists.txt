hasten_library(lsp hasten_check)
