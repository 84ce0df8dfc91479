// The files that `open` gives, on the C library's streams.
#include "runtime/core/tagged.h"
#include "runtime/exception_members.h"
#include "runtime/libc/codecs.h"
#include "runtime/libc/os_errors.h"
#include "runtime/libc/tokens.h"
#include "runtime/libc/writer.h"
#include "runtime/standalone_library.h"

#include <cerrno>
#include <cstdio>
#include <dirent.h>

using namespace hasten::runtime;

namespace {

struct File {
  FinalizedToken token;
  /// Null once it is closed.
  FILE* stream;
  HastenCodec codec;
  HastenLines lines;
  bool reads, writes, isText, isStandard;
  /// The C library needs a seek between reading and writing.
  enum class Use : uint8_t { None, Reading, Writing } lastUse;
};

std::nullptr_t raiseUnsupported(const char* message) {
  static Name name("UnsupportedOperation"), prefix("io.");
  static PyObject* cls;
  if (!cls)
    cls = hasten_new_exception_class(name, prefix, classOf(Error::OSError), classOf(Error::ValueError), 0,
                                     false, false);
  if (const Ref text(cls ? makeAscii(message) : nullptr); text) hasten_raise_builtin(cls, text);
  return nullptr;
}

void closeDropped(PyObject* file) {
  if (FILE* stream = as<File>(file)->stream) fclose(stream);
}

/// Null, with the error.
FILE* openPath(PyObject* name, const char* mode) {
  const Ref encoded(PyBytes_CheckExact(name) ? newReference(name) : encodeUtf8(name, Surrogates::Unescape));
  if (!encoded) return nullptr;
  const char* path = PyBytes_AS_STRING(encoded);
  if (int64_t(strlen(path)) != PyBytes_GET_SIZE(encoded))
    return raise(Error::ValueError, "embedded null byte");
  // The C library would open a directory for reading.
  if (DIR* directory = *mode == 'r' ? opendir(path) : nullptr)
    return closedir(directory), raiseOsError(EISDIR, name);
  FILE* stream = fopen(path, mode);
  return stream ? stream : raiseOsError(errno, name);
}

FILE* openDescriptor(HastenInt number, const char* mode) {
  if (hasten_bit_length(number) > 31)
    return raise(Error::TypeError, "expected str, bytes or os.PathLike object, not int");
  const auto descriptor = int(hasten_int_to_i64(number));
  if (descriptor < 0) return raise(Error::ValueError, "negative file descriptor");
  FILE* stream = fdopen(descriptor, mode);
  return stream ? stream : raiseOsError(errno);
}

/// A standard stream is given as its descriptor.
File& fileOf(PyObject* object, bool binary) {
  if (object->kind != ObjectKind::Int) return *as<File>(object);
  static File standard;
  const bool isInput = valueOfInt(object) == tagSmall(0);
  standard = {
      .stream = stdin, .lines = HastenLines::Unix, .reads = isInput, .isText = !binary, .isStandard = true};
  return standard;
}

FILE* streamFor(File& file, File::Use use) {
  const bool reads = use == File::Use::Reading;
  if (!(reads ? file.reads : file.writes))
    return raiseUnsupported(file.isText ? (reads ? "not readable" : "not writable")
                            : reads     ? "read"
                                        : "write");
  if (file.lastUse != use && file.lastUse != File::Use::None) fseek(file.stream, 0, SEEK_CUR);
  file.lastUse = use;
  return file.stream;
}

bool takeIfNext(FILE* stream, auto isWanted) {
  const int next = fgetc(stream);
  return next != EOF && (isWanted(next) || (ungetc(next, stream), false));
}

class Bytes {
public:
  Bytes() = default;
  Bytes(const Bytes&) = delete;
  ~Bytes() { free(data_); }

  bool put(int byte) {
    if (size_ == capacity_) {
      void* larger = realloc(data_, 2 * capacity_ + 128);
      if (!larger) return raiseNoMemory(), false;
      data_ = static_cast<char*>(larger), capacity_ = 2 * capacity_ + 128;
    }
    return data_[size_++] = char(byte), true;
  }

  PyObject* finish(const File& file) const {
    const char* data = data_ ? data_ : "";
    if (!file.isText) return PyBytes_FromStringAndSize(data, size_);
    if (file.codec == HastenCodec::Utf8)
      return PyUnicode_DecodeUTF8(data, size_, file.isStandard ? "surrogateescape" : nullptr);
    return (file.codec == HastenCodec::Ascii ? PyUnicode_DecodeASCII : PyUnicode_DecodeLatin1)(data, size_,
                                                                                               nullptr);
  }

private:
  char* data_ = nullptr;
  int64_t size_ = 0, capacity_ = 0;
};

/// Adds the rest of the UTF-8 character that starts with `lead`.
bool finishCharacter(Bytes& bytes, FILE* stream, int lead) {
  int next = 0;
  const auto continues = [&](int byte) { return next = byte, (byte & 0xc0) == 0x80; };
  for (int left = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3; left > 0 && takeIfNext(stream, continues); --left)
    if (!bytes.put(next)) return false;
  return true;
}

} // namespace

PyObject* hasten_open_file(PyObject* name, PyObject* modeText, HastenCodec codec, HastenLines lines) {
  const char* given = PyBytes_AS_STRING(modeText);
  const char letter = *strpbrk(given, "rwax");
  const bool updates = strchr(given, '+');
  const char* mode = letter == 'r'   ? (updates ? "r+" : "r")
                     : letter == 'w' ? (updates ? "w+" : "w")
                     : letter == 'a' ? (updates ? "a+" : "a")
                                     : (updates ? "w+x" : "wx");
  FILE* stream =
      name->kind == ObjectKind::Int ? openDescriptor(valueOfInt(name), mode) : openPath(name, mode);
  if (!stream) return nullptr;
  if (letter == 'a') fseek(stream, 0, SEEK_END);
  PyObject* object = allocate(ObjectKind::Token, sizeof(File));
  if (!object) return fclose(stream), nullptr;
  object->width = kFinalized;
  *as<File>(object) = {.token = {*object, closeDropped},
                       .stream = stream,
                       .codec = codec,
                       .lines = lines,
                       .reads = letter == 'r' || updates,
                       .writes = letter != 'r' || updates,
                       .isText = !strchr(given, 'b')};
  return object;
}

bool hasten_file_is_closed(PyObject* file) { return !as<File>(file)->stream; }

int32_t hasten_close_file(PyObject* file) {
  FILE* stream = std::exchange(as<File>(file)->stream, nullptr);
  return stream && fclose(stream) != 0 ? (raiseOsError(errno), -1) : 0;
}

int32_t hasten_flush_file(PyObject* object) {
  const File& file = *as<File>(object);
  return file.lastUse == File::Use::Writing && fflush(file.stream) != 0 ? (raiseOsError(errno), -1) : 0;
}

int64_t hasten_seek_file(PyObject* file, int64_t offset, int64_t whence) {
  FILE* stream = as<File>(file)->stream;
  const int64_t position = fseek(stream, offset, int(whence)) == 0 ? ftell(stream) : -1;
  return position < 0 ? (raiseOsError(errno), -1) : position;
}

PyObject* hasten_read_file(PyObject* object, int64_t most, bool oneLine, bool binary) {
  File& file = fileOf(object, binary);
  FILE* stream = streamFor(file, File::Use::Reading);
  if (!stream) return nullptr;
  Bytes bytes;
  for (int byte; most-- != 0 && (byte = fgetc(stream)) != EOF;) {
    const bool isReturn = byte == '\r' && file.lines != HastenLines::Unix;
    const bool translates = isReturn && file.lines == HastenLines::Translated;
    const bool isPair =
        isReturn && (translates || most != 0) && takeIfNext(stream, [](int next) { return next == '\n'; });
    if (!bytes.put(translates ? '\n' : byte)) return nullptr;
    if (isPair && !translates && (--most, !bytes.put('\n'))) return nullptr;
    if (byte >= 0xc0 && file.isText && file.codec == HastenCodec::Utf8 &&
        !finishCharacter(bytes, stream, byte))
      return nullptr;
    if (oneLine && (byte == '\n' || isReturn)) break;
  }
  const bool hasFailed = ferror(stream) != 0;
  // The file may grow.
  clearerr(stream);
  return hasFailed ? raiseOsError(errno) : bytes.finish(file);
}

int32_t hasten_write_file(PyObject* object, PyObject* text) {
  File& file = fileOf(object, PyBytes_CheckExact(text));
  FILE* stream = streamFor(file, File::Use::Writing);
  const Ref encoded(!stream       ? nullptr
                    : file.isText ? hasten_str_encode(text, file.codec)
                                  : newReference(text));
  if (!encoded) return -1;
  const std::string_view bytes = Characters(encoded).view();
  return fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() ? 0 : (raiseOsError(errno), -1);
}
