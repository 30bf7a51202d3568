#include "backend/LegalIR.h"
#include "backend/print/Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"
#include <climits>

using namespace llvm;

namespace kfe {
namespace {

/// Breaks \p Line, at the spaces that are least deep in brackets.
void printWrapped(raw_ostream &OS, StringRef Line) {
  constexpr size_t Width = 100;
  size_t Hanging = Line.find_first_not_of(' ') + 4;
  for (size_t Column = 0; Column + Line.size() > Width; Column = Hanging) {
    size_t Best = 0;
    int Depth = 0, BestDepth = INT_MAX;
    for (size_t N = 1; N < Line.size() && Column + N <= Width; ++N) {
      char Before = Line[N - 1];
      Depth +=
          StringRef("([").contains(Before) - StringRef(")]").contains(Before);
      if (Line[N] == ' ' && StringRef(",;+-*/%&|^?:=<>").contains(Before) &&
          Column + N > Width / 2 && Depth <= BestDepth)
        std::tie(Best, BestDepth) = std::pair(N, Depth);
    }
    if (!Best)
      break;
    OS << Line.take_front(Best) << '\n' << indent(Hanging);
    Line = Line.drop_front(Best + 1);
  }
  OS << Line << '\n';
}

class StatementPrinter {
public:
  StatementPrinter(raw_ostream &OS, const CType &Result, Expressions &Exprs,
                   TypeNames &Types)
      : OS(OS), Result(Result), Exprs(Exprs), Types(Types),
        HasHooks(Exprs.dialect() == Dialect::Hooked) {}

  void printAll(const Statements &Body) {
    ++Depth;
    for (const Statement &S : Body) {
      OS.indent(2 * Depth);
      print(S);
      OS << '\n';
    }
    --Depth;
  }

private:
  std::string condition(const Operand &Source) {
    if (Source.Held)
      return (Source.Negated ? "!" : "") + Exprs.variable(*Source.Held).Text;
    return (Source.Negated ? Exprs.negation(Source.Value)
                           : Exprs.value(Source.Value))
        .Text;
  }

  /// `x = x + 1` as `x++`, and so on.
  static std::string assignment(const Expr &Target, const Expr &Value) {
    StringRef Operator = Value.Operator;
    bool Commutes = is_contained({"+", "*", "&", "|", "^"}, Operator);
    bool Swapped = Commutes && Value.Right == Target.Text;
    if (Operator.empty() || (Value.Left != Target.Text && !Swapped) ||
        Value.Binds == Precedence::Comparison ||
        Value.Binds == Precedence::Logical)
      return Target.Text + " = " + Value.Text;
    const std::string &Other = Swapped ? Value.Left : Value.Right;
    if (Other == "1" && Value.Binds == Precedence::Sum &&
        Target.Binds == Precedence::Postfix)
      return (Target.Text + Operator + Operator).str();
    return (Target.Text + " " + Operator + "= " + Other).str();
  }

  /// A Compute or a Copy, without its semicolon.
  std::string simple(const Statement &S) {
    const Value *Source = S.Source.Value;
    if (!S.Target) {
      const auto *Store = dyn_cast<StoreInst>(Source);
      if (!Store)
        return Exprs.definition(*cast<Instruction>(Source)).Text;
      Expr Place = Exprs.place(*Store);
      Expr Stored = Exprs.assigned(Store->getValueOperand(), Place.Type);
      if (isStreamed(*Store))
        return call(Stream, {Place.Text, Stored.Text}, Place.Type).Text;
      return assignment(Place, Stored);
    }
    Expr Target = Exprs.variable(*S.Target);
    Expr Given;
    if (S.Kind == Statement::Compute)
      Given = Exprs.assigned(Exprs.definition(*cast<Instruction>(Source)),
                             Target.Type);
    else if (Source)
      Given = Exprs.assigned(Source, Target.Type);
    else
      Given = Exprs.assigned(Exprs.variable(*S.Source.Held), Target.Type);
    return S.Declares ? Types.declaration(Target.Type, Target.Text) + " = " +
                            Given.Text
                      : assignment(Target, Given);
  }

  void printBraced(const Statements &Body) {
    OS << "{\n";
    printAll(Body);
    OS.indent(2 * Depth) << '}';
  }

  void printIf(const Statement &S) {
    OS << "if (" << condition(S.Source) << ") ";
    if (S.Else.empty() && S.Body.size() == 1 && S.Body[0].isJump())
      return print(S.Body[0]);
    printBraced(S.Body);
    if (S.Else.empty())
      return;
    OS << " else ";
    if (S.Else.size() == 1 && S.Else[0].Kind == Statement::If)
      printIf(S.Else[0]);
    else
      printBraced(S.Else);
  }

  void printFor(const Statement &S) {
    std::string Start = S.Start.empty() ? "" : simple(S.Start[0]);
    std::string Test = condition(S.Source), Step = simple(S.Step[0]);
    OS << formatv(HasHooks ? "KFE_FOR({0}, {1}, {2}) " : "for ({0}; {1}; {2}) ",
                  Start, Test, Step);
    printBraced(S.Body);
  }

  void print(const Statement &S) {
    switch (S.Kind) {
    case Statement::Declare: {
      Expr Target = Exprs.variable(*S.Target);
      OS << Types.declaration(Target.Type, Target.Text) << ';';
      break;
    }
    case Statement::Compute:
    case Statement::Copy:
      OS << simple(S) << ';';
      break;
    case Statement::If:
      printIf(S);
      break;
    case Statement::Forever:
      OS << (HasHooks ? "KFE_FOR(, true, (void)0) " : "for (;;) ");
      printBraced(S.Body);
      break;
    case Statement::DoWhile:
      OS << (HasHooks ? "KFE_DO " : "do ");
      printBraced(S.Body);
      OS << (HasHooks ? " KFE_WHILE(" : " while (") << condition(S.Source)
         << ");";
      break;
    case Statement::For:
      printFor(S);
      break;
    case Statement::Break:
      OS << (HasHooks ? "KFE_BREAK;" : "break;");
      break;
    case Statement::Continue:
      OS << "continue;";
      break;
    case Statement::Return:
      OS << "return";
      if (S.Source.Value)
        OS << ' ' << Exprs.assigned(S.Source.Value, Result).Text;
      OS << ';';
      break;
    }
  }

  raw_ostream &OS;
  const CType &Result;
  Expressions &Exprs;
  TypeNames &Types;
  bool HasHooks;
  unsigned Depth = 0;
};

} // namespace

std::string printStatements(const Statements &Body, const CType &Result,
                            Expressions &Exprs, TypeNames &Types) {
  std::string Text;
  raw_string_ostream OS(Text);
  StatementPrinter(OS, Result, Exprs, Types).printAll(Body);
  std::string Wrapped;
  raw_string_ostream WrappedOS(Wrapped);
  for (StringRef Line : split(Text, '\n'))
    if (!Line.empty())
      printWrapped(WrappedOS, Line);
  return Wrapped;
}

} // namespace kfe
