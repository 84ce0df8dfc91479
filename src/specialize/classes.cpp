#include "specialize/classes.h"

namespace hasten::specialize {

bool Classes::define(ClassBody cls, ClassBody base) {
  if (isDefined(cls)) return baseOf(cls) == base;
  if (numbered_.size() == ClassSet().size()) return false;
  bases_[cls] = base;
  numbered_.push_back(cls);
  return true;
}

size_t Classes::numberOf(ClassBody cls) const {
  return std::ranges::find(numbered_, cls) - numbered_.begin();
}

std::vector<ClassBody> Classes::in(const ClassSet& set) const {
  std::vector<ClassBody> classes;
  for (size_t number = 0; number < numbered_.size(); ++number)
    if (set[number]) classes.push_back(numbered_[number]);
  return classes;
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
