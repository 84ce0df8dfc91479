// The code that sends the host a kernel's result, and what it may have changed.
// python/hasten/kernel/_writeback.py is the other side, and says how lists keep their identities.
#include "kernel/gatherer.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::kernel {

std::pair<std::string, std::string> Gatherer::writebackSources(const Form& result) {
  std::vector<WrittenBack> all = lists_;
  for (const LiveObject& object : objects_) {
    std::map<std::string, Form> left = object.changeable;
    for (const auto& [annotations, owner] : llvm::reverse(object.cls->annotations))
      for (const std::string& name : annotations.texts())
        if (const auto field = left.extract(name))
          all.push_back({object.value, Object::string(name), object.name + "." + name, field.mapped()});
  }
  std::string before, after, last;
  Form forms{"tuple"};
  const auto put = [&](const std::string& source, const Form& form, const std::string& what) {
    const std::string call = builtin("put") + "(value, " + quoted(form.text()) + ", " + quoted(what) + ")";
    after += sharedFunction("value", call) + "(" + source + ")\n";
    forms.parts.push_back(form);
  };
  const auto note = [&](const WrittenBack& item) {
    const std::string call = builtin("note_lists") + "(value, " + quoted(item.form.text()) + ", addresses)";
    return sharedFunction("value, addresses", "return " + call) + "(" + item.source + ", hasten_addresses)";
  };
  if (result_.hasResult) put("hasten_result", result, "the result");
  for (const WrittenBack& item : all) {
    const bool isField = item.field.isString();
    put(item.source, item.form,
        isField ? "the field `" + item.field.text() + "`" : "a list or array of the host's");
    result_.writeback.push_back(Object::tuple({item.owner, item.field}));
    if (item.form.text().find("list") == std::string::npos) continue;
    after += note(item) + "\n";
    if (isField) continue;
    if (item.form.parts[0].text().find("list") == std::string::npos) {
      before += note(item) + "\n";
      continue;
    }
    const std::string held = "hasten_held_" + std::to_string(forms.parts.size());
    before += held + " = [" + note(item) + "]\n";
    last += builtin("keep") + "(" + held + ")\n";
  }
  if (!before.empty()) {
    before.insert(0, "hasten_addresses = []\n");
    put("hasten_addresses", {"list", {{"int64"}}}, "the addresses");
  }
  if (!after.empty()) after += builtin("write_back") + "(" + quoted(forms.text()) + ")\n";
  return {before, after + last};
}

} // namespace hasten::kernel
