#include "runtime/firmware/rtio.h"

#include "runtime/firmware/calls.h"
#include "runtime/firmware/exports.h"
#include "runtime/firmware/inputs.h"

namespace hasten::firmware {
namespace {

// The index of the cursor's low word. With doubles in registers, the bus has 64 bits.
#if defined(__riscv_float_abi_double) && __riscv_xlen == 32
constexpr size_t kLowWord = 2;
#else
constexpr size_t kLowWord = 1;
#endif
constexpr size_t kMostWords = 16;
/// As a timeout.
constexpr int64_t kForever = -1;

Settings configured;
int64_t clockTime, lastOutput;
alignas(8) uint32_t cursorWords[kLowWord + 1];

void writeCursor(int64_t time) {
  cursorWords[0] = time >> 32;
  cursorWords[kLowWord] = time;
}

void waitUntil(int64_t time) {
  if (time > clockTime) clockTime = time;
  deliverUpTo(clockTime);
}

/// Hardware would drop the outputs that are still to come. Here they are already in the trace.
void resetRtio() {
  waitUntil(lastOutput);
  resetInputs();
}

int64_t readCounter() {
  const int64_t time = clockTime;
  advanceClock(configured.counterCost);
  return time;
}

void submit(uint32_t target, const int32_t* words, size_t count) {
  const int64_t time = readCursor();
  const uint32_t channel = target >> 8;
  const uint8_t address = target;
  if (time < clockTime) {
    raise(ExceptionId::RtioUnderflow, "RTIO underflow at {1} mu, channel {0}, slack {2} mu", channel, time,
          time - clockTime);
  } else {
    Message(ToHost::Output).put(time).put(channel).put(address).bytes(words, count * sizeof *words);
    if (time > lastOutput) lastOutput = time;
    noteOutput(time, channel, address, words[0]);
  }
  advanceClock(configured.eventCost);
}

void output(int32_t target, int32_t data) { submit(target, &data, 1); }

void outputWide(int32_t target, const HastenSlice* words) {
  if (words->length == 0 || words->length > kMostWords)
    raise(ExceptionId::ValueError, "an event has 1 to {1} words, not {0}", words->length, kMostWords);
  else
    submit(target, reinterpret_cast<const int32_t*>(words->data), words->length);
}

InputEvent takeInput(int64_t timeout, uint32_t channel) {
  deliverUpTo(clockTime);
  InputEvent event{.time = -1, .data = 0};
  switch (awaitInput(channel, timeout == kForever ? INT64_MAX : timeout, event)) {
  case InputStatus::Taken: waitUntil(event.time); break;
  case InputStatus::Overflowed:
    raise(ExceptionId::RtioOverflow, "RTIO input overflow on channel {0}", channel);
    break;
  case InputStatus::Empty:
    waitUntil(timeout == kForever ? timeOfLastDelivery() : timeout);
    if (timeout == kForever)
      raise(ExceptionId::TimeoutError, "no input will ever come on channel {0}", channel);
  }
  advanceClock(configured.eventCost);
  return event;
}

void takeBoth(InputEvent* result, int64_t timeout, int32_t channel) { *result = takeInput(timeout, channel); }

void logInTrace(const char* name, size_t nameSize, const char* text, size_t textSize) {
  Message(ToHost::Log).put(readCursor()).text({name, nameSize}).text({text, textSize});
}

} // namespace

const Settings& settings() { return configured; }
int64_t readClock() { return clockTime; }
int64_t readCursor() { return uint64_t{cursorWords[0]} << 32 | cursorWords[kLowWord]; }

void advanceClock(int64_t duration) {
  waitUntil(clockTime > INT64_MAX - duration ? INT64_MAX : clockTime + duration);
}

void setUp(Received message) {
  if (message.kind != ToDevice::Configure) return setUpInputs(message);
  configured = message.get<Settings>();
  clockTime = configured.clock;
  lastOutput = configured.lastOutput;
  writeCursor(configured.cursor);
}

const Export kRtioExports[] = {
    HASTEN_EXPORT(now, cursorWords),
    HASTEN_EXPORT(now_mu, readCursor),
    HASTEN_EXPORT(at_mu, writeCursor),
    HASTEN_EXPORT(
        delay_mu, +[](int64_t duration) { writeCursor(readCursor() + duration); }),
    HASTEN_EXPORT(rtio_init, resetRtio),
    HASTEN_EXPORT(rtio_get_counter, readCounter),
    HASTEN_EXPORT(rtio_wait_until, waitUntil),
    HASTEN_EXPORT(rtio_output, output),
    HASTEN_EXPORT(rtio_output_wide, outputWide),
    HASTEN_EXPORT(
        rtio_input_timestamp,
        +[](int64_t timeout, int32_t channel) { return takeInput(timeout, channel).time; }),
    HASTEN_EXPORT(
        rtio_input_data, +[](int32_t channel) { return takeInput(kForever, channel).data; }),
    HASTEN_EXPORT(rtio_input_timestamped_data, takeBoth),
    HASTEN_EXPORT(rtio_log, logInTrace),
    {}};

} // namespace hasten::firmware
