#include "specialize/classes.h"

namespace hasten::specialize {

bool Classes::define(ClassBody cls, ClassBody base) {
  if (isDefined(cls)) return baseOf(cls) == base;
  bases_[cls] = base;
  return true;
}

bool Classes::inherits(ClassBody cls, ClassBody ancestor) const {
  return cls && (cls == ancestor || inherits(baseOf(cls), ancestor));
}

const ClassMember* Classes::find(ClassBody cls, const std::string& name) const {
  for (; cls; cls = baseOf(cls)) {
    const ClassShape& shape = shapeOf(cls);
    if (const auto found = shape.members.find(name); found != shape.members.end()) return &found->second;
    // A slot hides what the bases have.
    if (shape.slots && shape.slots->contains(name)) break;
  }
  return nullptr;
}

bool Classes::hasSlot(ClassBody cls, const std::string& name) const {
  return cls && ((shapeOf(cls).slots && shapeOf(cls).slots->contains(name)) || hasSlot(baseOf(cls), name));
}

bool Classes::allowsField(ClassBody cls, const std::string& name) const {
  if (hasSlot(cls, name)) return find(cls, name) == nullptr;
  for (; cls; cls = baseOf(cls))
    if (!shapeOf(cls).slots) return true;
  return false;
}

} // namespace hasten::specialize
