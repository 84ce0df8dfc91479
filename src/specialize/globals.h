// Where each module-level variable lives, and how far its type can be trusted.
#pragma once

#include "specialize/flow.h"

namespace hasten::specialize {

/// A value in static memory.
struct Statics {
  Fact value;
  /// One for each part of the value.
  std::vector<ir::StaticId> parts;
};

/// A name that some code of its module stores.
///
/// A private global belongs to native code. The module's body keeps it in registers, and functions reach it
/// through statics. Objects are still written to the module's dict, so that they live, and pickle, as usual.
/// A shared one is visible to bytecode, so the dict holds it and whatever is stored in it escapes.
struct Global : Statics {
  SourceModuleId module;
  std::string name;
  /// Its bit in a set of bound globals.
  uint32_t index = 0;
  /// Some function stores it, not only the module's body.
  bool writtenByFunctions = false;
  bool deleted = false;

  // Each of these is set at most once.
  bool shared = false;
  /// Code that is not analysed may read it.
  bool revealed = false;
  /// Some store is not analysed, so `value` is only a guess.
  bool untrusted = false;
  /// Some code loads it from elsewhere than the body's registers.
  bool loadedFromMemory = false;
  /// Though private, it is sometimes given an object, and so has an entry in the dict.
  bool mirrored = false;
  /// For a library's constant: what the module's body seems to give it.
  ir::ConstantId literal;
  /// Completes "because ...".
  std::string sharedCause;
  Readers readers;

  /// True once it is known to be bound.
  ir::StaticId boundFlag;
  /// For a mirrored one, true while its entry is None.
  ir::StaticId blankFlag;
};

class Globals {
public:
  Globals(const Program& program, Worklist& worklist);

  /// Null if nothing stores the name. Counts as a read by the current instance.
  Global* find(SourceModuleId module, std::string_view name);
  std::vector<Global*> of(SourceModuleId module);
  size_t size() const { return globals_.size(); }

  void share(Global& global, std::string cause);
  void reveal(Global& global, std::string cause);
  void distrust(Global& global, std::string cause);
  void set(Global& global, bool Global::* flag);

private:
  Worklist& worklist_;
  std::map<std::pair<SourceModuleId, std::string>, Global> globals_;
};

} // namespace hasten::specialize
