hasten_library(check hasten_syntax)

file(GLOB parts CONFIGURE_DEPENDS inference/*.cpp contracts/*.cpp)
target_sources(hasten_check PRIVATE ${parts})
