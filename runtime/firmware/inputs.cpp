#include "runtime/firmware/inputs.h"

#include "runtime/firmware/rtio.h"
#include "runtime/firmware/vector.h"

namespace hasten::firmware {
namespace {

constexpr uint8_t kGateAddress = 2, kSampleAddress = 3;
constexpr int32_t kRisingEdges = 1, kFallingEdges = 2;

struct InputChannel {
  uint32_t number = 0;
  bool isTtl = false, level = false, hasOverflowed = false;
  int32_t gate = 0;
  Vector<InputEvent> ring;
  size_t first = 0, count = 0;
};

struct Wire {
  uint32_t output, input;
  int64_t delay;
};

/// In the order in which they act at one time. So a gate takes an edge at its start, and none at its end.
enum class Effect : uint8_t { Gate, Level, Data, Sample };

struct Stimulus {
  int64_t time;
  Effect effect;
  uint32_t channel;
  int32_t data;
  uint64_t serial = 0;

  bool operator<(const Stimulus& other) const {
    if (time != other.time) return time < other.time;
    return effect != other.effect ? effect < other.effect : serial < other.serial;
  }
};

Vector<InputChannel> inputChannels;
Vector<Wire> wires;
/// A binary heap, with the earliest first.
Vector<Stimulus> stimuli;
uint64_t stimulusCount;
int64_t lastDelivery;

/// The next call may move it.
InputChannel& inputChannel(uint32_t number) {
  for (InputChannel& channel : inputChannels)
    if (channel.number == number) return channel;
  return inputChannels.append({.number = number, .ring = {}});
}

void schedule(Stimulus stimulus) {
  stimulus.serial = stimulusCount++;
  size_t hole = stimuli.size();
  stimuli.resize(hole + 1);
  for (; hole > 0 && stimulus < stimuli[(hole - 1) / 2]; hole = (hole - 1) / 2)
    stimuli[hole] = stimuli[(hole - 1) / 2];
  stimuli[hole] = stimulus;
}

Stimulus takeEarliest() {
  const size_t size = stimuli.size() - 1;
  const Stimulus earliest = stimuli[0], last = stimuli[size];
  size_t hole = 0;
  for (size_t child = 1; child < size; hole = child, child = 2 * hole + 1) {
    if (child + 1 < size && stimuli[child + 1] < stimuli[child]) ++child;
    if (last < stimuli[child]) break;
    stimuli[hole] = stimuli[child];
  }
  stimuli[hole] = last;
  stimuli.resize(size);
  return earliest;
}

size_t wrapped(const InputChannel& channel, size_t index) {
  return index < channel.ring.size() ? index : index - channel.ring.size();
}

void enqueue(InputChannel& channel, InputEvent event) {
  channel.ring.resize(settings().inputDepth);
  if (channel.count == channel.ring.size()) {
    channel.hasOverflowed = true;
    return;
  }
  channel.ring[wrapped(channel, channel.first + channel.count++)] = event;
  Message(ToHost::Input).put(event.time).put(channel.number).put(event.data);
}

void changeLevel(InputChannel& channel, int64_t time, bool level) {
  if (level == channel.level) return;
  channel.level = level;
  Message(ToHost::Level).put(time).put(channel.number).put<int32_t>(level);
  if (channel.gate & (level ? kRisingEdges : kFallingEdges)) enqueue(channel, {time, level});
}

bool deliverNext(int64_t latest) {
  if (stimuli.size() == 0 || stimuli[0].time > latest) return false;
  const Stimulus next = takeEarliest();
  lastDelivery = next.time;
  InputChannel& channel = inputChannel(next.channel);
  switch (next.effect) {
  case Effect::Gate: channel.gate = next.data; break;
  case Effect::Level: changeLevel(channel, next.time, next.data & 1); break;
  case Effect::Data: enqueue(channel, {next.time, next.data}); break;
  case Effect::Sample: enqueue(channel, {next.time, channel.level}); break;
  }
  return true;
}

bool isTtlInput(uint32_t number) {
  for (const InputChannel& channel : inputChannels)
    if (channel.number == number) return channel.isTtl;
  return false;
}

} // namespace

void setUpInputs(Received message) {
  if (message.kind == ToDevice::AddInput) {
    InputChannel& channel = inputChannel(message.get<uint32_t>());
    channel.isTtl = true;
    channel.level = message.get<uint32_t>();
  } else if (message.kind == ToDevice::Connect) {
    wires.append(message.get<Wire>());
  } else {
    Stimulus stimulus{message.get<int64_t>(), Effect::Data, message.get<uint32_t>(), message.get<int32_t>()};
    if (message.get<bool>()) stimulus.effect = Effect::Level;
    schedule(stimulus);
  }
}

void noteOutput(int64_t time, uint32_t channel, uint8_t address, int32_t data) {
  if ((address == kGateAddress || address == kSampleAddress) && isTtlInput(channel))
    schedule({time, address == kGateAddress ? Effect::Gate : Effect::Sample, channel, data});
  for (const Wire& wire : wires)
    if (address == 0 && wire.output == channel && time <= INT64_MAX - wire.delay)
      schedule({time + wire.delay, isTtlInput(wire.input) ? Effect::Level : Effect::Data, wire.input, data});
}

void deliverUpTo(int64_t time) {
  while (deliverNext(time)) {
  }
}

int64_t timeOfLastDelivery() { return lastDelivery; }

InputStatus awaitInput(uint32_t number, int64_t timeout, InputEvent& event) {
  while (inputChannel(number).count == 0 && !inputChannel(number).hasOverflowed)
    if (!deliverNext(timeout)) return InputStatus::Empty;
  InputChannel& channel = inputChannel(number);
  if (channel.hasOverflowed) {
    channel.hasOverflowed = false;
    return InputStatus::Overflowed;
  }
  event = channel.ring[channel.first];
  channel.first = wrapped(channel, channel.first + 1);
  --channel.count;
  return InputStatus::Taken;
}

void resetInputs() {
  for (InputChannel& channel : inputChannels) {
    channel.first = channel.count = channel.gate = 0;
    channel.hasOverflowed = false;
  }
}

} // namespace hasten::firmware
