#include "columns/pass.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace hasten::columns {
namespace {

/// A multiple of 8, so that each block of Bits starts a byte. With longer ones, fetching the next block
/// overlaps less with computing this one.
constexpr int64_t kBlockRows = 128;
constexpr int64_t kCacheLine = 64;

struct alignas(kCacheLine) Scratch {
  char bytes[bytesOf(Type::Float64, kBlockRows)];
};

template <class T>
int64_t bitsOfNumber(T value) {
  int64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
void gatherAs(char* out, const char* data, int64_t stride, int64_t count) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(out + i * sizeof(T), data + i * stride, sizeof(T));
}

void gatherElements(Type type, char* out, const char* data, int64_t stride, int64_t count) {
  const size_t size = bytesOf(type, 1);
  if (size == 1) return gatherAs<uint8_t>(out, data, stride, count);
  size == 4 ? gatherAs<uint32_t>(out, data, stride, count) : gatherAs<uint64_t>(out, data, stride, count);
}

/// Adds `count` bits to the `filled` that `out` has.
void appendBits(uint8_t* out, int64_t filled, const uint8_t* data, int64_t offset, int64_t count) {
  const auto appendOne = [&] {
    const int bit = data ? (data[offset / 8] >> (offset % 8)) & 1 : 1;
    out[filled / 8] = static_cast<uint8_t>((filled % 8 == 0 ? 0 : out[filled / 8]) | (bit << (filled % 8)));
    ++filled, ++offset, --count;
  };
  while (count > 0 && filled % 8 != 0) appendOne();
  const int64_t whole = count / 8;
  const int64_t shift = offset % 8;
  uint8_t* next = out + filled / 8;
  if (!data)
    std::memset(next, 0xff, whole);
  else if (const uint8_t* from = data + offset / 8; shift == 0)
    std::memcpy(next, from, whole);
  else
    for (int64_t i = 0; i < whole; ++i)
      next[i] = static_cast<uint8_t>((from[i] >> shift) | (from[i + 1] << (8 - shift)));
  filled += 8 * whole, offset += 8 * whole, count -= 8 * whole;
  while (count > 0) appendOne();
}

} // namespace

Lane Pass::add(Step step) {
  if (step.role == Role::Compute && !step.kernel) throw Miss();
  steps_.push_back(std::move(step));
  return {static_cast<int>(steps_.size()) - 1, steps_.back().type};
}

Lane Pass::load(Source source) {
  const Lane lane = add({.role = Role::Load, .type = source.type, .source = std::move(source)});
  if (lane.type != Type::Bool) return lane;
  return add({Role::Compute, Type::Bool, {lane.index, -1, -1}, conversion(Type::Bool, Type::Bool)});
}

Lane Pass::integer(Type type, int64_t value) {
  if (isFloat(type)) return real(type, static_cast<double>(value));
  const int64_t bits = isTruth(type)         ? bitsOfNumber<uint8_t>(type == Type::Bits ? -value : value)
                       : type == Type::Int32 ? bitsOfNumber(static_cast<int32_t>(value))
                                             : value;
  return add({.role = Role::Constant, .type = type, .bits = bits});
}

Lane Pass::real(Type type, double value) {
  const int64_t bits = type == Type::Float32 ? bitsOfNumber(static_cast<float>(value)) : bitsOfNumber(value);
  return add({.role = Role::Constant, .type = type, .bits = bits});
}

Lane Pass::convert(Lane lane, Type to) {
  if (lane.type == to) return lane;
  if (lane.type == Type::Bits && to != Type::Bool) lane = convert(lane, Type::Bool);
  const Kernel kernel = conversion(lane.type, to);
  for (size_t index = 0; index < steps_.size(); ++index)
    if (steps_[index].kernel == kernel && steps_[index].type == to &&
        steps_[index].operands[0] == lane.index && kernel)
      return {static_cast<int>(index), to};
  return add({Role::Compute, to, {lane.index, -1, -1}, kernel});
}

Lane Pass::apply(Operation operation, Lane a, Lane b) {
  if (b && a.type != b.type) {
    if (!isTruth(a.type) || !isTruth(b.type)) throw Miss();
    a = convert(a, Type::Bits), b = convert(b, Type::Bits);
  }
  return add({Role::Compute,
              givesBools(operation) ? Type::Bool : a.type,
              {a.index, b.index, -1},
              kernelFor(operation, a.type)});
}

Lane Pass::select(Lane condition, Lane ifTrue, Lane ifFalse) {
  if (isTruth(ifTrue.type))
    return apply(Operation::Xor, ifFalse,
                 apply(Operation::And, condition, apply(Operation::Xor, ifTrue, ifFalse)));
  if (ifTrue.type != ifFalse.type) throw Miss();
  return add({Role::Compute,
              ifTrue.type,
              {convert(condition, Type::Bool).index, ifTrue.index, ifFalse.index},
              kernelFor(Operation::Select, ifTrue.type)});
}

void Pass::forbid(Lane condition) {
  add({Role::Forbid, Type::Bool, {convert(condition, Type::Bool).index, -1, -1}});
}

void Pass::store(Lane lane, void* destination) {
  Step& maker = steps_[lane.index];
  if (maker.role == Role::Compute && !maker.destination)
    maker.destination = static_cast<char*>(destination);
  else
    add({.role = Role::Store,
         .type = lane.type,
         .operands = {lane.index, -1, -1},
         .destination = static_cast<char*>(destination)});
}

size_t Pass::weight() const {
  return std::ranges::count_if(steps_, [&](const Step& step) {
    return step.role == Role::Compute && !(isTruth(step.type) && isTruth(steps_[step.operands[0]].type));
  });
}

std::vector<int> Pass::liveSteps() const {
  std::vector<bool> isUsed(steps_.size());
  std::vector<int> live;
  for (int index = static_cast<int>(steps_.size()) - 1; index >= 0; --index) {
    const Step& step = steps_[index];
    if (!isUsed[index] && !step.destination && step.role != Role::Forbid) continue;
    live.push_back(index);
    for (const int operand : step.operands)
      if (operand >= 0) isUsed[operand] = true;
  }
  std::ranges::reverse(live);
  return live;
}

int Pass::assignSlots(const std::vector<int>& live) {
  std::vector<int> lastUser(steps_.size());
  for (const int index : live)
    for (const int operand : steps_[index].operands)
      if (operand >= 0) lastUser[operand] = index;
  std::vector<int> free;
  int count = 0;
  for (const int index : live) {
    Step& step = steps_[index];
    // A constant is filled in once, so its slot is nobody else's.
    if (step.role == Role::Constant || free.empty())
      step.slot = count++;
    else
      step.slot = free.back(), free.pop_back();
    for (const int operand : step.operands)
      if (operand >= 0 && lastUser[operand] == index && steps_[operand].role != Role::Constant)
        free.push_back(steps_[operand].slot), lastUser[operand] = -1;
  }
  return count;
}

const void* Pass::fetch(Step& step, int64_t start, int64_t count, char* room) {
  const Source& source = step.source;
  const auto size = static_cast<int64_t>(bytesOf(step.type, 1));
  for (int64_t filled = 0; filled < count;) {
    while (start + filled >= step.pieceStart + source.pieces[step.piece].length)
      step.pieceStart += source.pieces[step.piece++].length;
    const Source::Piece& piece = source.pieces[step.piece];
    const int64_t skipped = start + filled - step.pieceStart;
    const int64_t taken = std::min(count - filled, piece.length - skipped);
    const int64_t first = piece.offset + skipped;
    if (step.type == Type::Bits) {
      const auto* bits = static_cast<const uint8_t*>(piece.data);
      if (taken == count && bits && first % 8 == 0) return bits + first / 8;
      appendBits(reinterpret_cast<uint8_t*>(room), filled, bits, first, taken);
    } else {
      const char* data = static_cast<const char*>(piece.data) + first * source.stride;
      if (taken == count && source.stride == size && (reinterpret_cast<uintptr_t>(data) & (size - 1)) == 0) {
        // The processor does not see a stream in bursts as short as these.
        const int64_t ahead = std::min(2 * count, piece.length - skipped) * size;
        for (int64_t next = count * size; next < ahead; next += kCacheLine)
          __builtin_prefetch(data + next, 0, 2);
        return data;
      }
      gatherElements(step.type, room + filled * size, data, source.stride, taken);
    }
    filled += taken;
  }
  return room;
}

bool Pass::run(int64_t length) {
  const std::vector<int> live = liveSteps();
  const auto scratch = std::make_unique_for_overwrite<Scratch[]>(assignSlots(live));
  // The first stands for an operand that is absent.
  std::vector<const void*> table(steps_.size() + 1);
  const void** blocks = table.data() + 1;
  for (const int index : live)
    if (const Step& step = steps_[index]; step.role == Role::Constant) {
      gatherElements(step.type, scratch[step.slot].bytes, reinterpret_cast<const char*>(&step.bits), 0,
                     std::min(length, kBlockRows));
      blocks[index] = scratch[step.slot].bytes;
    }
  for (int64_t start = 0; start < length; start += kBlockRows) {
    const int64_t count = std::min(kBlockRows, length - start);
    for (const int index : live) {
      Step& step = steps_[index];
      char* out = step.destination ? step.destination + bytesOf(step.type, start) : scratch[step.slot].bytes;
      const void* first = blocks[step.operands[0]];
      switch (step.role) {
      case Role::Constant: break;
      case Role::Load: blocks[index] = fetch(step, start, count, out); break;
      case Role::Compute:
        step.kernel(out, first, blocks[step.operands[1]], blocks[step.operands[2]], count);
        blocks[index] = out;
        break;
      case Role::Forbid:
        if (std::memchr(first, 1, count)) return false;
        break;
      case Role::Store: std::memcpy(out, first, bytesOf(step.type, count)); break;
      }
    }
  }
  return true;
}

} // namespace hasten::columns
