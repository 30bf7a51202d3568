#include "backend/print/Printer.h"

#include "backend/LegalIR.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kfe {
namespace {

/// Joins \p Items with commas into lines that start with \p Indent, the first
/// of which continues from \p Column.
std::string fill(ArrayRef<std::string> Items, size_t Column, StringRef Indent) {
  constexpr size_t Width = 78;
  std::string Text;
  for (const std::string &Item : Items) {
    if (!Text.empty()) {
      bool Fits = Column + 2 + Item.size() <= Width;
      Text += Fits ? ", " : ",\n" + Indent.str();
      Column = Fits ? Column + 2 : Indent.size();
    }
    Text += Item;
    Column += Item.size();
  }
  return Text;
}

struct ParameterList {
  SmallVector<std::string> Declarations, Names;
};

class ProgramPrinter {
public:
  ProgramPrinter(Module &M, Dialect Style) : M(M), Style(Style), Types(M) {}

  OpenCLProgram run() {
    // Kernels choose first: their names are the ones that users see.
    for (const Function &F : M)
      if (isKernel(F))
        Program.KernelNames.push_back(nameFunction(F));
    for (const Function &F : M)
      if (!F.isDeclaration() && !isKernel(F))
        nameFunction(F);
    for (const GlobalVariable &Table : M.globals())
      if (Table.getAddressSpace() == ConstantSpace &&
          any_of(Table.users(), IsaPred<Instruction>))
        printTable(Table);
    for (Function &F : M)
      if (isKernel(F))
        printWithCallees(F);

    std::string &Source = Program.Source;
    if (Program.NeedsDouble)
      Source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (Program.NeedsAtomics64)
      Source += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n";
    Source += "#pragma OPENCL FP_CONTRACT OFF\n";
    if (Style == Dialect::Hooked)
      Source += defaultHooks();
    if (std::string Typedefs = Types.typedefs(); !Typedefs.empty())
      Source += "\n" + Typedefs;
    Source += defineOwnBuiltins(UsedBuiltins);
    Source += Definitions;
    return std::move(Program);
  }

private:
  std::string nameFunction(const Function &F) {
    return Named[&F].Text = Globals.claim(F.getName());
  }

  /// Names \p Object and returns its declarator.
  std::string declareArray(const Value &Object, Type *Allocated,
                           Align Alignment, Names &Scope) {
    Type *Element = Allocated->getArrayElementType();
    unsigned Space = Object.getType()->getPointerAddressSpace();
    bool Unsigned = Element->isIntegerTy() && chooseType({&Object}).Unsigned;
    StringRef Hint = sourceName(Object.getName().ltrim("._"));
    std::string Name = Scope.claim(Hint.empty() ? "array" : Hint);
    Named[&Object] = {Name, {Object.getType(), Unsigned, 0, Element}};
    Program.NeedsDouble |= Element->isDoubleTy();
    std::string Text = formatv("{0}{1} {2}[{3}]", qualifier(Space),
                               Types.inMemory({Element, Unsigned}, Space), Name,
                               Allocated->getArrayNumElements());
    if (Alignment.value() * 8 > Element->getScalarSizeInBits())
      Text += formatv(" __attribute__((aligned({0})))", Alignment.value());
    return Text;
  }

  std::string declareArray(const GlobalVariable &Object, Names &Scope) {
    return declareArray(Object, Object.getValueType(),
                        Object.getAlign().valueOrOne(), Scope);
  }

  void printTable(const GlobalVariable &Table) {
    Definitions += "\n" + declareArray(Table, Globals) + " = {\n  ";
    const CType &Pointer = Named[&Table].Type;
    std::vector<std::string> Elements;
    for (uint64_t I : seq(Table.getValueType()->getArrayNumElements()))
      Elements.push_back(
          looseLiteral(*Table.getInitializer()->getAggregateElement(I),
                       {Pointer.Pointee, Pointer.Unsigned}, Types)
              .Text);
    Definitions += fill(Elements, 2, "  ") + "\n};\n";
  }

  void printWithCallees(Function &F) {
    if (!Printed.insert(&F).second)
      return;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && !Call->getCalledFunction()->isDeclaration())
        printWithCallees(*Call->getCalledFunction());
    printFunction(F);
  }

  void noteExtensions(const Function &F) {
    auto NoteType = [&](const Value &V) {
      Program.NeedsDouble |= V.getType()->getScalarType()->isDoubleTy();
    };
    for (const Argument &Parameter : F.args())
      NoteType(Parameter);
    for (const Instruction &I : instructions(F)) {
      NoteType(I);
      for (const Value *Operand : I.operands())
        NoteType(*Operand);
      if (isStreamed(I))
        UsedBuiltins.insert(Stream);
      if (std::optional<Builtin> Callee = calledBuiltin(&I)) {
        Program.NeedsAtomics64 |= Callee->Name.starts_with("atom_");
        UsedBuiltins.insert(Callee->Name);
      }
    }
  }

  ParameterList parameters(const Function &F, const Variables &Vars,
                           Expressions &Exprs) {
    ParameterList List;
    for (const Argument &Parameter : F.args()) {
      Expr Name = Exprs.variable(*Vars.holding(&Parameter));
      bool Restrict = isKernel(F) && Parameter.hasNoAliasAttr();
      List.Names.push_back(Name.Text);
      List.Declarations.push_back(Types.declaration(
          Name.Type, (Restrict ? "restrict " : "") + Name.Text));
    }
    if (F.arg_empty())
      List.Declarations.push_back("void");
    return List;
  }

  std::string signature(const Function &F, const ParameterList &Parameters) {
    std::string Text = "kernel ";
    if (!isKernel(F))
      Text = F.hasFnAttribute(Attribute::AlwaysInline)
                 ? "__attribute__((always_inline))\nstatic "
                 : "static ";
    Text += Types.declaration(resultType(F), Named[&F].Text) + "(";
    size_t Column = Text.size() - (Text.rfind('\n') + 1);
    return Text + fill(Parameters.Declarations, Column, "    ") + ")";
  }

  /// The pragma and the arrays at the top of a function.
  std::string prologue(const Function &F, Names &Scope) {
    bool Contracts = false;
    SetVector<const GlobalVariable *> Shared;
    std::string Arrays;
    for (const Instruction &I : instructions(F)) {
      Contracts |= isa<IntrinsicInst>(I);
      for (const Value *Operand : I.operands())
        if (const auto *Object = dyn_cast<GlobalVariable>(Operand);
            Object && Object->getAddressSpace() == LocalSpace &&
            Shared.insert(Object))
          Arrays += "  " + declareArray(*Object, Scope) + ";\n";
      if (const auto *Object = dyn_cast<AllocaInst>(&I))
        Arrays += "  " +
                  declareArray(I, Object->getAllocatedType(),
                               Object->getAlign(), Scope) +
                  ";\n";
    }
    return (Contracts ? "#pragma OPENCL FP_CONTRACT ON\n" : "") + Arrays;
  }

  void printFunction(Function &F) {
    noteExtensions(F);
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    Variables Vars(F, Dominators);
    Statements Body = structurise(F, Dominators, Loops, Vars);
    polish(Body, Vars);

    Names Scope = Globals;
    Expressions Exprs(Vars, Named, Scope, Types, Style);
    Definitions += "\n";
    if (Attribute Comment = F.getFnAttribute("kfe.comment"); Comment.isValid())
      Definitions += asComment(Comment.getValueAsString());
    ParameterList Parameters = parameters(F, Vars, Exprs);
    Definitions += signature(F, Parameters) + " {\n";
    Definitions += prologue(F, Scope);
    Definitions += printStatements(Body, resultType(F), Exprs, Types) + "}\n";
    if (isKernel(F) && Style == Dialect::Hooked)
      Definitions += formatv("KFE_ENTRY({0}, ({1}), ({2}))\n", Named[&F].Text,
                             join(Parameters.Declarations, ", "),
                             join(Parameters.Names, ", "));
  }

  Module &M;
  Dialect Style;
  TypeNames Types;
  Names Globals;
  Symbols Named;
  DenseSet<const Function *> Printed;
  std::string Definitions;
  StringSet<> UsedBuiltins;
  OpenCLProgram Program;
};

} // namespace

OpenCLProgram printProgram(Module &M, Dialect Style) {
  return ProgramPrinter(M, Style).run();
}

} // namespace kfe
