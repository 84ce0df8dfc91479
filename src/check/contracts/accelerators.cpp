// Uses of `cuda`, `hip`, `tile` and `grad` that are sure to raise when they run. What only keeps a kernel
// from being compiled is no error, since the emulation runs it.
#include "check/contracts/calls.h"

#include <bit>

namespace hasten::check::contracts {
namespace {

constexpr int64_t kMostThreadsOfBlock = 1024, kSmallestTile = 32;
constexpr std::string_view kWithAxis = "thread_id block_id block_dim grid_dim global_id";
constexpr std::string_view kOfThreads = "syncthreads syncwarp shared shfl shfl_up shfl_down shfl_xor";

/// Looks through a variable that is assigned only once.
Node writtenValueOf(const Outline& outline, Node expression) {
  const Symbol* symbol = expression.is(Kind::Name) ? outline.symbolOf(expression) : nullptr;
  if (!symbol || symbol->isShared || symbol->declarations.size() != 1) return expression;
  const Declaration& only = symbol->declarations[0];
  return only.kind == Declaration::Kind::Variable && only.value.is(Kind::Constant) ? only.value : expression;
}

/// Absent unless it is plainly an int of at most 32 bits.
std::optional<int64_t> writtenIntOf(const Outline& outline, Node expression) {
  const bool isNegated = expression.is(Kind::UnaryOp) && expression["op"].is(Kind::USub);
  const Node value = writtenValueOf(outline, isNegated ? expression["operand"] : expression);
  if (!value.is(Kind::Constant) || !PyLong_CheckExact(value.value("value").get())) return std::nullopt;
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(value.value("value").get(), &overflow);
  if (overflow != 0 || number > INT32_MAX) return std::nullopt;
  return isNegated ? -number : number;
}

Nodes itemsOrItself(Node expression) {
  return expression.is(Kind::Tuple) ? expression.list("elts") : Nodes{expression};
}

Node argumentAt(Node call, size_t position, std::string_view keyword) {
  const Nodes given = call.list("args");
  if (syntax::hasStarred(given)) return {};
  return position < given.size() ? given[position] : keywordOf(call, keyword);
}

/// Null unless the expression names a function of the project whose decorators leave its signature alone.
const Function* plainFunctionOf(const Outline& outline, Node expression) {
  const Symbol* symbol = expression.is(Kind::Name, Kind::Attribute) ? outline.symbolOf(expression) : nullptr;
  const Function* function = symbol && symbol->declarations.size() == 1 ? functionOf(symbol) : nullptr;
  if (!function || function->owner || !hasBodies(*function->scope->module)) return nullptr;
  for (const Node decorator : function->node.list("decorator_list"))
    if (!outline.workspace.importedName(*function->scope->module, headOf(decorator)).starts_with("hasten."))
      return nullptr;
  return function;
}

Nodes positionalParametersOf(const Function& function) {
  Nodes parameters = function.node["args"].list("posonlyargs");
  for (const Node parameter : function.node["args"].list("args")) parameters.push_back(parameter);
  return parameters;
}

std::string argumentCountText(size_t count) {
  return std::to_string(count) + (count == 1 ? " argument" : " arguments");
}

void noteDefinition(Diagnostic& diagnostic, const Function& function) {
  diagnostic.notes.push_back({function.scope->module->path, nameSpanOf(function), "it is defined here"});
}

void checkExtent(Outline& outline, Node extent, bool isBlock) {
  const Nodes sizes = itemsOrItself(extent);
  if (syntax::hasStarred(sizes)) return;
  const std::string subject = isBlock ? "a block" : "a grid";
  if (sizes.empty() || sizes.size() > 3) {
    outline.report(Code::GpuMisuse, extent.span(), subject + " has one to three sizes");
    return;
  }
  // A size that is not known could be 0.
  double threads = 1;
  for (const Node size : sizes) {
    const int64_t count = writtenIntOf(outline, size).value_or(0);
    if (count < 0)
      outline.report(Code::GpuMisuse, size.span(), "the size of " + subject + " cannot be negative");
    threads *= static_cast<double>(count);
  }
  if (isBlock && threads > kMostThreadsOfBlock)
    outline.report(Code::GpuMisuse, extent.span(), "a block has at most 1024 threads",
                   "use more blocks, with fewer threads in each");
}

void checkLaunch(Outline& outline, Node call, bool isTiled) {
  const Nodes given = call.list("args");
  const size_t leading = isTiled ? 2 : 3;
  if (given.size() < leading || syntax::hasStarred(given)) return;
  if (!isTiled) checkExtent(outline, given[1], false), checkExtent(outline, given[2], true);
  const Function* kernel = plainFunctionOf(outline, given[0]);
  if (!kernel) return;
  const Node signature = kernel->node["args"];
  const size_t count = given.size() - leading, most = positionalParametersOf(*kernel).size();
  const size_t fewest = most - signature.list("defaults").size();
  if (count < fewest || (count > most && !signature["vararg"]))
    noteDefinition(outline.report(Code::GpuMisuse, call.span(),
                                  inQuotes(kernel->name) + " takes " +
                                      (fewest == most   ? ""
                                       : count < fewest ? "at least "
                                                        : "at most ") +
                                      argumentCountText(count < fewest ? fewest : most) +
                                      ", and the launch gives " + std::to_string(count)),
                   *kernel);
}

/// For a call of something that needs the thread, or the program of tiles, that is running.
void checkPlace(Outline& outline, const Site& site, Node head, bool isTiled) {
  const auto isMarked = [&](std::string_view name) {
    const Function* function = site.scope->function;
    return function && decoratorNamed(outline.workspace, outline.module, function->node, name);
  };
  const std::string subject = inQuotes(dottedText(head));
  if (site.scope->kind == Scope::Kind::Module)
    outline.report(Code::GpuMisuse, head.span(), subject + " works only in a kernel that has been launched");
  else if (isTiled && (isMarked("hasten.cuda.kernel") || isMarked("hasten.hip.kernel")))
    outline.report(Code::GpuMisuse, head.span(), subject + " works only in a kernel of tiles",
                   "a kernel of threads has `block_id` and `grid_dim`");
  else if (!isTiled && isMarked("hasten.tile.kernel"))
    outline.report(Code::GpuMisuse, head.span(), subject + " does not work in a kernel of tiles",
                   "that has `program_id` and `arange`, and no threads of its own");
}

void checkUseOfThreads(Outline& outline, const Site& site, Node head, const std::string& member) {
  if (member == "launch") return checkLaunch(outline, site.node, false);
  if (isAmong(member, kWithAxis) || isAmong(member, kOfThreads)) checkPlace(outline, site, head, false);
  const Node axis = isAmong(member, kWithAxis) ? argumentAt(site.node, 0, "axis") : Node();
  const Node value = writtenValueOf(outline, axis);
  if (value.is(Kind::Constant) && !(value.isString() && isAmong(value.value("value").text(), "x y z")))
    outline.report(Code::GpuMisuse, axis.span(), R"(the axis must be "x", "y" or "z")");
}

void checkUseOfTiles(Outline& outline, const Site& site, Node head, const std::string& member) {
  if (member == "launch") return checkLaunch(outline, site.node, true);
  if (isAmong(member, "program_id num_programs")) checkPlace(outline, site, head, true);
  const Node size = member == "arange" ? argumentAt(site.node, 0, "block") : Node();
  if (const std::optional<int64_t> lanes = writtenIntOf(outline, size);
      lanes && (*lanes < kSmallestTile || !std::has_single_bit(static_cast<uint64_t>(*lanes))))
    outline.report(Code::GpuMisuse, size.span(),
                   "the size of a tile is a power of two from 32 on, unlike " + std::to_string(*lanes),
                   "round it up, and give `load` and `store` a mask");
}

/// Whether each value of the type is None, or of one of these builtin classes.
bool isSureToBe(TypeRef type, std::string_view classes) {
  return std::ranges::all_of(type->members(), [&](TypeRef member) {
    return member->is(TypeKind::None) || std::ranges::any_of(wordsOf(classes), [&](const std::string& name) {
             return member->isOf("builtins." + name);
           });
  });
}

void checkPosition(Outline& outline, const Function& function, Node place, int64_t position) {
  const Nodes parameters = positionalParametersOf(function);
  if (position >= 0 && position < std::ssize(parameters)) {
    const Node parameter = parameters[position];
    const TypeRef type = declaredTypeOf(outline.workspace, function, parameter);
    if (type && isSureToBe(type, "str bytes set frozenset"))
      noteDefinition(outline.report(Code::GradientArgument, place.span(),
                                    "the parameter " + inQuotes(parameter.name("arg")) + " of " +
                                        inQuotes(function.name) + " is " +
                                        inQuotes(Workspace::describe(type)) + ", which has no gradient",
                                    "choose a float or an array with `argnums`"),
                     function);
  } else if (position < 0 || !function.node["args"]["vararg"]) {
    noteDefinition(
        outline.report(Code::GradientPosition, place.span(),
                       inQuotes(function.name) + " has no argument at position " + std::to_string(position),
                       "`argnums` counts positional parameters from 0"),
        function);
  }
}

void checkGradient(Outline& outline, Node call) {
  const Node subject = argumentAt(call, 0, "function");
  const Function* function = plainFunctionOf(outline, subject);
  if (!function) return;
  if (const Node positions = argumentAt(call, 1, "argnums")) {
    for (const Node each : itemsOrItself(positions))
      if (const std::optional<int64_t> position = writtenIntOf(outline, each))
        checkPosition(outline, *function, each, *position);
  } else if (call.list("keywords").empty()) {
    checkPosition(outline, *function, subject, 0);
  }
  const TypeRef result = outline.workspace.returnType(*function);
  if (!result->is(TypeKind::Never) && isSureToBe(result, "str bytes tuple list dict set frozenset complex"))
    noteDefinition(outline.report(Code::GradientResult, subject.span(),
                                  inQuotes(function->name) + " gives " +
                                      inQuotes(Workspace::describe(result)) +
                                      ", and a gradient is that of one float",
                                  "differentiate a function that gives one of its parts, or their sum"),
                   *function);
}

} // namespace

void checkAccelerators(Outline& outline) {
  for (const Site& site : outline.sites) {
    if (!site.node.is(Kind::Call)) continue;
    const Node callee = site.node["func"];
    const Node head = callee.is(Kind::Subscript) ? callee["value"] : callee;
    const std::string name = outline.nameOf(head);
    if (!name.starts_with("hasten.")) continue;
    const std::string module = name.substr(0, name.rfind('.')), member = name.substr(module.size() + 1);
    if (isAmong(module, "hasten.cuda hasten.hip"))
      checkUseOfThreads(outline, site, head, member);
    else if (module == "hasten.tile")
      checkUseOfTiles(outline, site, head, member);
    else if (isAmong(name, "hasten.grad hasten.value_and_grad"))
      checkGradient(outline, site.node);
  }
}

} // namespace hasten::check::contracts
