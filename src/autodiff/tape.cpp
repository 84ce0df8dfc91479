#include "autodiff/tape.h"

#include "autodiff/autodiff.h"
#include "runtime/gradients.h"

namespace hasten::autodiff {
namespace {

using namespace ir;

struct Field {
  Note note;
  Element element;
  /// In elements of its own size, from the start of the record.
  int64_t offset = 0;
};

struct Record {
  /// By the indexes of their notes.
  std::map<size_t, Field> fields;
  int64_t words = 0;
};

using Records = std::map<BlockId, Record>;

Records findRecords(const Function& backward, llvm::ArrayRef<Note> notes) {
  Records records;
  for (const Block& block : backward.blocks)
    for (const Inst& inst : block.insts)
      if (const std::optional<size_t> index = noteOf(inst)) {
        const Value value = backward.values[inst.result()];
        const Element element = value.rep == Rep::F64                       ? Element::F64
                                : value.range.within(Range::signedBits(32)) ? Element::I32
                                                                            : Element::I64;
        records[notes[*index].block].fields.emplace(*index, Field{notes[*index], element});
      }
  for (Record& record : llvm::make_second_range(records)) {
    for (Field& field : llvm::make_second_range(record.fields))
      if (field.element != Element::I32) field.offset = record.words++;
    int64_t halves = 2 * record.words;
    for (Field& field : llvm::make_second_range(record.fields))
      if (field.element == Element::I32) field.offset = halves++;
    record.words = (halves + 1) / 2;
  }
  return records;
}

ValueId indexOfField(const Writer& out, ValueId position, const Field& field) {
  if (field.element != Element::I32) return out.plus(position, field.offset, kTapePosition);
  const Value half{Rep::Int, Range::unsignedBits(32)};
  return out.plus(out.emit(Op::IntAdd, {position, position}, half), field.offset, half);
}

/// Rewrites one sweep, with a parameter in each block for the position.
class Threading {
public:
  Threading(const Subject& subject, Function& function, const Records& records)
      : subject_(subject), records_(records), out_{subject.module, function}, count_(function.blocks.size()),
        failure_(addFailure(function)) {}

  void rewriteForward() {
    const Writer full = out_.in(addFailure(out_.function));
    full.call("hasten_grad_tape_is_full", {});
    rewrite([&](llvm::MutableArrayRef<Inst> insts) {
      const auto found = records_.find(out_.block);
      const Record* record = found == records_.end() ? nullptr : &found->second;
      for (Inst& inst : insts) {
        if (record != nullptr && (inst.op == Op::CallFunction || has(inst.op, Terminator)))
          push(*std::exchange(record, nullptr), full.block);
        if (record != nullptr && inst.op == Op::IntConstant) placeCell(*record, inst);
        const bool isTaped = inst.op == Op::CallFunction && subject_.backwardOf[FunctionId(inst.imm)];
        write(std::move(inst), isTaped);
      }
    });
  }

  void rewriteBackward(llvm::ArrayRef<Note> notes) {
    const BlockId never = out_.function.blocks.add({.insts = {Inst{}}, .cold = true});
    rewrite([&](llvm::MutableArrayRef<Inst> insts) {
      BlockId popped;
      for (Inst& inst : insts) {
        if (const std::optional<size_t> index = noteOf(inst)) {
          const Record& record = records_.at(notes[*index].block);
          if (std::exchange(popped, notes[*index].block) != notes[*index].block)
            position_ = out_.plus(position_, -record.words, kTapePosition);
          const Field& field = record.fields.at(*index);
          inst = {.op = Op::MemoryLoad,
                  .results = inst.results,
                  .operands = {out_.noOwner(), tape_, indexOfField(out_, position_, field)},
                  .imm = int64_t(field.element),
                  .imm2 = kTapeRegion};
        }
        if (inst.op == Op::IntPosition) inst.edges = {{never}};
        const bool isCall = inst.op == Op::CallFunction;
        write(std::move(inst), isCall);
      }
    });
  }

private:
  void rewrite(llvm::function_ref<void(llvm::MutableArrayRef<Inst>)> rewriteBlock) {
    Function& function = out_.function;
    function.results.push_back(kTapePosition);
    for (const Block& block : function.blocks) isDeadEnd_.add(isDeadEnd(block));
    for (uint32_t index = 0; index < count_; ++index) {
      out_.block = BlockId(index);
      if (isDeadEnd_[out_.block] && index > 0) continue;
      position_ = out_.param(kTapePosition);
      std::vector<Inst> insts = std::exchange(function.blocks[out_.block].insts, {});
      if (index == 0) {
        tape_ = out_.load(subject_.registers.tape);
        limit_ = out_.load(subject_.registers.tapeLimit);
      }
      rewriteBlock(insts);
    }
  }

  void write(Inst inst, bool isTapedCall) {
    if (isTapedCall || inst.op == Op::Return) inst.operands.push_back(position_);
    for (Edge& edge : inst.edges)
      if (!isDeadEnd_[edge.target]) edge.arguments.push_back(position_);
    if (isTapedCall) {
      position_ = inst.results.emplace_back(out_.function.values.add(kTapePosition));
      inst.edges = {{failure_}};
    }
    out_.add(std::move(inst));
  }

  void placeCell(const Record& record, Inst& inst) {
    for (const Field& field : llvm::make_second_range(record.fields))
      if (field.note.isCell && field.note.value == inst.result())
        inst = {
            .op = Op::IntAdd, .results = inst.results, .operands = {position_, out_.integer(field.offset)}};
  }

  void push(const Record& record, BlockId full) {
    out_.add({.op = Op::Check,
              .operands = {out_.emit(Op::IntLess, {position_, limit_}, kBool)},
              .edges = {{full}}});
    for (const Field& field : llvm::make_second_range(record.fields)) {
      ValueId value = field.note.isCell ? out_.real(0) : field.note.value;
      if (field.element == Element::I64 && !out_.function.rangeOf(value).within(Range::i64()))
        value = out_.emit(Op::IntConvert, {value}, kWord, 1);
      out_.store(field.element, kTapeRegion, tape_, indexOfField(out_, position_, field), value);
    }
    position_ = out_.plus(position_, record.words, kTapePosition);
  }

  const Subject& subject_;
  const Records& records_;
  Writer out_;
  const uint32_t count_;
  const BlockId failure_;
  Table<BlockId, bool> isDeadEnd_;
  ValueId position_, tape_, limit_;
};

} // namespace

void layOutTape(const Subject& subject, FunctionId id, llvm::ArrayRef<Note> notes) {
  Function& backward = subject.module.functions[subject.backwardOf[id]];
  const Records records = findRecords(backward, notes);
  for (const Record& record : llvm::make_second_range(records))
    if (record.words > kHastenGradLargestRecord) throw Obstacle{id, "it is too large"};
  Threading(subject, subject.module.functions[id], records).rewriteForward();
  Threading(subject, backward, records).rewriteBackward(notes);
}

} // namespace hasten::autodiff
