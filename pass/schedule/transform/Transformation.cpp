#include "pass/schedule/transform/Transformation.h"
#include "pass/ir/Cloning.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

static const Parameter *findParameter(const Transformation &Kind,
                                      StringRef Name) {
  const auto *Found = find_if(
      Kind.Parameters, [&](const Parameter &P) { return P.Name == Name; });
  return Found == Kind.Parameters.end() ? nullptr : Found;
}

unsigned Step::get(StringRef Name) const {
  const Parameter *Found = findParameter(*Kind, Name);
  assert(Found && "the transformation has no such parameter");
  return Arguments[Found - Kind->Parameters.begin()];
}

Step Transformation::step(ArrayRef<unsigned> Arguments) const {
  assert(Arguments.size() <= Parameters.size() && "too many arguments");
  Step Made{this, SmallVector<unsigned, 3>(Arguments)};
  for (const Parameter &P : drop_begin(Parameters, Arguments.size()))
    Made.Arguments.push_back(P.Default);
  assert(all_of(zip_equal(Parameters, Made.Arguments),
                [](auto Pair) {
                  auto [P, Number] = Pair;
                  return P.Min <= Number && Number <= P.Max;
                }) &&
         "an argument is out of range");
  return Made;
}

Expected<Step> Transformation::parse(StringRef Arguments) const {
  Step Parsed = step({});
  SmallVector<StringRef> Items;
  Arguments.split(Items, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  for (StringRef Item : Items) {
    auto [Key, Text] = Item.split('=');
    const Parameter *P = findParameter(*this, Key);
    if (!P)
      return createStringError(
          formatv("kfe-{0} has no parameter '{1}'; write it as {2}", Name, Key,
                  toPipeline(step({})))
              .str());
    unsigned &Number = Parsed.Arguments[P - Parameters.begin()];
    if (Text.getAsInteger(10, Number) || Number < P->Min || Number > P->Max)
      return createStringError(
          formatv("kfe-{0} needs a number from {1} to {2} for '{3}'", Name,
                  P->Min, P->Max, Key)
              .str());
  }
  return Parsed;
}

raw_ostream &kfe::schedule::operator<<(raw_ostream &OS, const Step &S) {
  OS << "kfe-" << S.Kind->Name;
  if (S.Arguments.empty())
    return OS;
  ListSeparator Separator(";");
  OS << '<';
  for (auto [P, Number] : zip_equal(S.Kind->Parameters, S.Arguments))
    if (!P.IsLevel || Number != NoLevel)
      OS << Separator << P.Name << '=' << Number;
  return OS << '>';
}

std::string kfe::schedule::toPipeline(ArrayRef<Step> Steps) {
  if (Steps.empty())
    return "no-op-module";
  std::string Text;
  raw_string_ostream OS(Text);
  interleave(Steps, OS, ",");
  return Text;
}

bool kfe::schedule::addPrecondition(Body &Subject, ScalarEvolution &SE,
                                    function_ref<void(BoxRanges &)> Require) {
  Function &F = *Subject.F, *&Test = Subject.Precondition;
  IRBuilder<> B(F.getContext());
  if (Test) {
    Test = clone(*Test);
  } else {
    Test = declareLike(F, B.getInt1Ty(), F.getFunctionType()->params());
    B.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", Test));
    B.CreateRet(B.getTrue());
  }
  Instruction &Return = Test->back().back();
  BoxRanges Bounds(Return, SE);
  Require(Bounds);
  const bool Depends = !isa<Constant>(Bounds.Ranges.conditions());
  Bounds.Ranges.require(Return.getOperand(0));
  Return.setOperand(0, Bounds.Ranges.conditions());
  return Depends;
}
