# Writes PACKAGE/build-id, which is part of every cache key: a hash of all that goes into an artifact.
file(GLOB modules ${PACKAGE}/*.so)
file(GLOB_RECURSE data ${PACKAGE}/prelude/*.py ${PACKAGE}/vocabulary/*.py ${PACKAGE}/runtime/*
     ${PACKAGE}/plugins/*.py ${PACKAGE}/plugins/*.toml)
foreach(module IN LISTS modules)
  # The linker has already hashed the module, into a note that follows the ELF headers.
  file(READ ${module} head LIMIT 2048 HEX)
  string(APPEND identity ${head})
endforeach()
foreach(file IN LISTS data)
  file(SHA256 ${file} hash)
  file(RELATIVE_PATH name ${PACKAGE} ${file})
  string(APPEND identity "${name} ${hash}\n")
endforeach()
string(SHA256 identity "${identity}")
file(CONFIGURE OUTPUT ${PACKAGE}/build-id CONTENT ${identity})
