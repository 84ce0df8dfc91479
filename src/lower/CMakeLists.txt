hasten_library(lower hasten_syntax hasten_ir)
