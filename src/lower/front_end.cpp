#include "lower/front_end.h"

#include "lower/lowerer.h"

namespace hasten::lower {

class Lowerer::ForFrontEnd final : public Lowering {
public:
  explicit ForFrontEnd(Lowerer& lowerer) : lowerer_(lowerer) {}

  ValueId value(Node expression) override { return lowerer_.value(expression); }
  void assign(Node target, ValueId value) override { lowerer_.assign(target, value); }
  void statements(const Nodes& body) override { lowerer_.statements(body); }
  LocalId newVariable() override { return lowerer_.temporary(); }
  ValueId load(LocalId variable) override { return lowerer_.emitOn(variable, Op::LoadLocal); }
  void store(LocalId variable, ValueId value) override { lowerer_.emitOn(variable, Op::StoreLocal, {value}); }

  ValueId callModel(std::string_view name, const ValueList& operands) override {
    const std::string key = lowerer_.surroundings_.frontEnd->name() + "." + std::string(name);
    return lowerer_.emit(Op::Hook, operands, lowerer_.constants_.string(key).index);
  }

  void ensure(const Step& body, const Step& leave, bool evenOnError) override {
    evenOnError ? lowerer_.ensure(body, leave) : lowerer_.protect(lowerer_.handler_, body, leave);
  }

private:
  Lowerer& lowerer_;
};

void Lowerer::withByFrontEnd(Node statement) {
  ForFrontEnd lowering(*this);
  surroundings_.frontEnd->lowerWith(statement, lowering);
}

ValueId Lowerer::callSeenByFrontEnd(Node expression) {
  const ValueId result = callExpression(expression);
  ForFrontEnd lowering(*this);
  surroundings_.frontEnd->afterCall(expression, lowering);
  return result;
}

} // namespace hasten::lower
