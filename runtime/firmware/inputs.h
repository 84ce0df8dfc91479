// The input queues, and all that is on its way to them: scheduled inputs, wires, gates and samples.
#pragma once

#include "runtime/firmware/link.h"

namespace hasten::firmware {

struct InputEvent {
  int64_t time;
  int32_t data;
};

enum class InputStatus : uint8_t { Taken, Overflowed, Empty };

void setUpInputs(Received message);
/// An output may drive a wire, or be a TTL input's gate or sample.
void noteOutput(int64_t time, uint32_t channel, uint8_t address, int32_t data);
void deliverUpTo(int64_t time);
int64_t timeOfLastDelivery();
/// Lets time pass until the channel has an event, but not past the timeout.
InputStatus awaitInput(uint32_t channel, int64_t timeout, InputEvent& event);
/// Empties the queues and closes the gates.
void resetInputs();

} // namespace hasten::firmware
