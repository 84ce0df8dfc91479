#include "runtime/firmware/calls.h"

#include "runtime/bare/tags.h"
#include "runtime/firmware/exports.h"
#include "runtime/firmware/rtio.h"
#include "runtime/firmware/values.h"
#include "runtime/firmware/vector.h"

namespace hasten::firmware {
namespace {

HastenDeviceException lastException;
const HastenDeviceException* pendingException;

/// A sync RPC, from `rpc_send` until `rpc_recv` gives 0.
struct PendingRpc {
  enum class Stage : uint8_t { None, Sent, NeedsRoom } stage = Stage::None;
  /// A copy, since the kernel's need not outlast the call.
  Vector<char> resultTag;
  Received answer{};
  void* result = nullptr;
} pendingRpc;

void sendRpc(int32_t service, bool isAsync, const HastenSlice* tag, void** arguments) {
  // Writeback follows the kernel's end.
  if (service != 0) advanceClock(isAsync ? settings().asyncRpcCost : settings().rpcCost);
  Message message(ToHost::Rpc);
  message.put(service).put(isAsync).text(*tag);
  for (const char* next = tag->data; *next != ':'; next = tags::skip(next))
    putValue(message, next, *arguments++);
}

void sendAsyncRpc(int32_t service, const HastenSlice* tag, void** arguments) {
  sendRpc(service, true, tag, arguments);
}

void sendSyncRpc(int32_t service, const HastenSlice* tag, void** arguments) {
  // A kernel that had no memory for the last result has given that up, which does no harm.
  if (pendingRpc.stage == PendingRpc::Stage::Sent) fail("the kernel did not receive an RPC's result");
  sendRpc(service, false, tag, arguments);
  const char* result = resultTagOf(tag->data);
  pendingRpc.resultTag.resize(tags::skip(result) - result);
  memcpy(pendingRpc.resultTag.begin(), result, pendingRpc.resultTag.size());
  pendingRpc.stage = PendingRpc::Stage::Sent;
}

/// One buffer takes all that the result points to.
uint32_t receiveRpc(void* buffer) {
  using enum PendingRpc::Stage;
  PendingRpc& rpc = pendingRpc;
  const PendingRpc::Stage stage = rpc.stage;
  rpc.stage = None;
  if (stage == None) fail("the kernel called `rpc_recv` with no RPC under way");
  if (stage == Sent) {
    if (!awaitAnswer(rpc.answer)) return 0;
    rpc.result = buffer;
    if (const size_t size = roomInside(rpc.resultTag.begin(), rpc.answer)) {
      rpc.stage = NeedsRoom;
      return size;
    }
  }
  layOut(rpc.resultTag.begin(), rpc.answer, rpc.result, buffer);
  return 0;
}

void reportFrame(const HastenSlice* file, const HastenSlice* function, uint32_t line) {
  Message(ToHost::Frame).text(*file).put(line).text(*function);
}

void reportException(const HastenDeviceException* exception) {
  Message message(ToHost::Raised);
  message.put(exception->id).text(exception->file).put(exception->line).text(exception->function);
  message.text(exception->message).bytes(exception->parameters, sizeof exception->parameters);
}

} // namespace

void raise(ExceptionId id, const char* message, int64_t first, int64_t second, int64_t third) {
  // It has no place of its own, so that of the kernel's call comes first.
  lastException = {static_cast<uint32_t>(id), sliceOf(""),           0, 0, sliceOf(""),
                   sliceOf(message),          {first, second, third}};
  pendingException = &lastException;
}

bool awaitAnswer(Received& answer) {
  answer = receive();
  if (answer.kind == ToDevice::Value) return true;
  lastException = {.id = answer.get<uint32_t>(),
                   .file = answer.text(),
                   .line = answer.get<uint32_t>(),
                   .column = 0,
                   .function = answer.text(),
                   .message = answer.text(),
                   .parameters = {answer.get<int64_t>(), answer.get<int64_t>(), answer.get<int64_t>()}};
  pendingException = &lastException;
  return false;
}

void resetCalls() {
  pendingException = nullptr;
  pendingRpc.stage = PendingRpc::Stage::None;
}

const Export kCallExports[] = {HASTEN_EXPORT(rpc_send, sendSyncRpc),
                               HASTEN_EXPORT(rpc_send_async, sendAsyncRpc),
                               HASTEN_EXPORT(rpc_recv, receiveRpc),
                               HASTEN_EXPORT(hasten_device_exception, &pendingException),
                               HASTEN_EXPORT(hasten_report_frame, reportFrame),
                               HASTEN_EXPORT(__nac3_raise, reportException),
                               {}};

} // namespace hasten::firmware
