#include "runtime/firmware/link.h"

#include "runtime/firmware/rtio.h"
#include "runtime/firmware/vector.h"

namespace hasten::firmware {
namespace {

constexpr size_t kHeaderSize = 5;
constexpr size_t kMostUnsent = 32 << 10;

Vector<char> outgoing, incoming;
/// A fault may leave part of a message after this.
size_t completeSize;

void writeOutgoing() {
  writeToHost(outgoing.begin(), completeSize);
  completeSize = 0;
}

void reportTimes() { Message(ToHost::Times).put(readClock()).put(readCursor()); }

} // namespace

Message::Message(ToHost kind) : kind_(kind) {
  // The host may stop the kernel at this message, and would then go on from these times.
  if (kind >= ToHost::Resolve && kind != ToHost::Math) reportTimes();
  outgoing.resize(completeSize);
  put<uint32_t>(0).put(kind);
}

Message::~Message() {
  const uint32_t size = outgoing.size() - completeSize - kHeaderSize;
  memcpy(&outgoing[completeSize], &size, sizeof size);
  completeSize = outgoing.size();
  if (kind_ >= ToHost::Resolve)
    writeOutgoing();
  else if (kind_ != ToHost::Times && completeSize > kMostUnsent)
    flushMessages();
}

Message& Message::bytes(const void* start, size_t size) {
  outgoing.resize(outgoing.size() + size);
  memcpy(outgoing.end() - size, start, size);
  return *this;
}

void flushMessages() {
  reportTimes();
  writeOutgoing();
}

Received receive() {
  for (;;) {
    char header[kHeaderSize];
    readFromHost(header, sizeof header);
    Received message{{}, header, sizeof header};
    incoming.resize(message.get<uint32_t>());
    readFromHost(incoming.begin(), incoming.size());
    message = {message.get<ToDevice>(), incoming.begin(), incoming.size()};
    if (message.kind >= ToDevice::Run) return message;
    setUp(message);
  }
}

void fail(const char* start, const char* middle, const char* end) {
  {
    const char* pieces[] = {start, middle, end};
    Message message(ToHost::Error);
    message.put<uint32_t>(strlen(start) + strlen(middle) + strlen(end));
    for (const char* piece : pieces) message.bytes(piece, strlen(piece));
  }
  exitProcess(1);
}

} // namespace hasten::firmware
