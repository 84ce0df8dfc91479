// Messages to and from the host, whose side is python/hasten/kernel/_link.py. Each is a u32 size, a u8 kind
// and the content, which is packed like the stream of runtime/bare.h. A *text* is its `s`.
#pragma once

#include "runtime/device.h"
#include "runtime/firmware/system.h"

namespace hasten::firmware {

enum class ToDevice : uint8_t {
  // These four may come before any other.
  Configure, ///< Settings.
  AddInput,  ///< u32 channel, u32 level.
  Connect,   ///< u32 output, u32 input, i64 delay.
  Schedule,  ///< i64 time, u32 channel, i32 data, bool isLevel.
  Run,       ///< An ELF file.
  Value,     ///< An answer.
  Raise,     ///< An answer that is an exception: u32 id, a frame, text message, three i64.
};

enum class ToHost : uint8_t {
  Times,  ///< i64 clock, i64 cursor.
  Output, ///< i64 time, u32 channel, u8 address, the words.
  Input,  ///< i64 time, u32 channel, i32 data.
  Level,  ///< The same.
  Log,    ///< i64 time, text name, text.
  // The rest are sent at once.
  Resolve,  ///< Text name. The answer is empty, or a bool that says whether calls are answered, and a tag.
  Extern,   ///< Text name, the arguments.
  Math,     ///< Text name, u8 count, the doubles.
  Rpc,      ///< i32 service, bool isAsync, text tag, the arguments.
  Frame,    ///< Text file, u32 line, text function.
  Raised,   ///< As Raise.
  Finished, ///< i32 status.
  Fault,    ///< u32 signal, i64 offset in the image or -1.
  Error,    ///< Text.
};

inline HastenSlice sliceOf(const char* text) { return {text, strlen(text)}; }

/// It is complete when it is destroyed. Only one exists at a time.
class Message {
public:
  explicit Message(ToHost kind);
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  ~Message();

  Message& bytes(const void* start, size_t size);
  Message& text(HastenSlice text) { return put<uint32_t>(text.length).bytes(text.data, text.length); }
  template <class T>
  Message& put(T value) {
    return bytes(&value, sizeof value);
  }

private:
  ToHost kind_;
};

/// A message from the host. It lasts until the next.
struct Received {
  ToDevice kind;
  const char* next;
  size_t left;

  const char* take(size_t size) {
    left -= size;
    return (next += size) - size;
  }
  template <class T>
  T get() {
    T value;
    __builtin_memcpy(&value, take(sizeof value), sizeof value);
    return value;
  }
  HastenSlice text() {
    const size_t size = get<uint32_t>();
    return {take(size), size};
  }
};

/// Carries out what sets the device up, and gives the first message that does not.
Received receive();
/// Also reports the times.
void flushMessages();
/// Tells the host the three pieces as one text, and ends the process.
[[noreturn]] void fail(const char* start, const char* middle = "", const char* end = "");

} // namespace hasten::firmware
