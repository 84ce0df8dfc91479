hasten_library(check hasten_syntax)

file(GLOB contracts CONFIGURE_DEPENDS contracts/*.cpp)
target_sources(hasten_check PRIVATE ${contracts})
