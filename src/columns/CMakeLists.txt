# The module hasten._columns, which serves the pandas and PyArrow plugins. It is built without either library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
hasten_extension(columns ${sources})
target_compile_options(hasten_columns PRIVATE -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fwrapv -Wno-pass-failed)
add_dependencies(hasten hasten_columns)
