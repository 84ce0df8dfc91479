// The processor's features, as Linux names them and as `hasten.cpu.features` lists them.
#include "runtime/common/characters.h"
#include "runtime/pointers.h"

#include <cstdio>

using namespace hasten::runtime;

namespace {

/// The words of the line that lists them, from `malloc`. Null where Linux does not say.
char* readFlags() {
  FILE* file = fopen("/proc/cpuinfo", "re");
  if (!file) return nullptr;
  char *line = nullptr, *flags = nullptr;
  for (size_t size = 0; !flags && getdelim(&line, &size, '\n', file) > 0;)
    if (const char* colon = strchr(line, ':');
        colon && (!strncmp(line, "flags", 5) || !strncmp(line, "Features", 8)))
      flags = strdup(colon + 1);
  free(line);
  fclose(file);
  return flags;
}

/// Moves past the next word, and gives its length: 0 at the end.
size_t takeWord(const char*& words) {
  words += strspn(words, " \t\n");
  const size_t length = strcspn(words, " \t\n");
  return words += length, length;
}

bool hasWord(const char* words, const void* word, size_t size) {
  while (const size_t length = words ? takeWord(words) : 0)
    if (length == size && memcmp(words - length, word, size) == 0) return true;
  return false;
}

} // namespace

bool hasten_processor_has(PyObject* name) {
  static char* known;
  const char* flags = observe(known);
  const Characters word(name);
  return word.isAsciiStr && hasWord(flags ? flags : publish(known, readFlags()), word.data, word.length);
}

bool hasten_processor_has_all(const char* names, volatile int8_t* answer) {
  if (*answer == 0) {
    char* flags = readFlags();
    bool hasAll = true;
    while (const size_t length = takeWord(names)) hasAll &= hasWord(flags, names - length, length);
    free(flags);
    *answer = hasAll ? 1 : -1;
  }
  return *answer > 0;
}
