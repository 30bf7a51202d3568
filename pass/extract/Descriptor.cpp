#include "pass/extract/Descriptor.h"
#include "kfe/abi.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

namespace {
/// The 8-byte fields of a kfe_loop, set by their offsets.
class LoopRecord {
public:
  LoopRecord(Module &M, const SourcePlace &Place, StringRef Name)
      : M(M), Name(Name), Fields(sizeof(kfe_loop) / 8, number(0)) {
    at(offsetof(kfe_loop, abi_version)) = number(KFE_ABI_VERSION);
    at(offsetof(kfe_loop, file)) = text(Place.File);
    at(offsetof(kfe_loop, line)) = number(Place.Line);
    at(offsetof(kfe_loop, name)) = text(Name);
  }

  Constant *&at(size_t Offset) { return Fields[Offset / 8]; }
  Constant *number(uint64_t Value) const {
    return ConstantInt::get(Type::getInt64Ty(M.getContext()), Value);
  }
  Constant *text(StringRef Text) const {
    return table(ConstantDataArray::getString(M.getContext(), Text), ".text");
  }
  Constant *table(Constant *Contents, StringRef Suffix) const {
    auto *Global = new GlobalVariable(
        M, Contents->getType(), /*isConstant=*/true,
        GlobalValue::PrivateLinkage, Contents, Name + Suffix);
    Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    return Global;
  }
  GlobalVariable *finish() const {
    Constant *Contents = ConstantStruct::getAnon(Fields);
    auto *Global = new GlobalVariable(
        M, Contents->getType(), /*isConstant=*/false,
        GlobalValue::InternalLinkage, Contents, Name + ".loop");
    Global->setAlignment(Align(8));
    return Global;
  }

  Module &M;

private:
  StringRef Name;
  SmallVector<Constant *> Fields;
};
} // namespace

bool Extraction::hasThreads() const {
  return any_of(loops(), [](const Extraction *Loop) {
    return Loop->Parallel.Copy->Host.isImported();
  });
}

bool Extraction::computesReals() const {
  return any_of(loops(), [](const Extraction *Loop) {
    return Loop->Parallel.Reals != RealArithmetic::None;
  });
}

static uint64_t flagsOf(const Extraction &Parts) {
  bool IsFastMath = none_of(Parts.loops(), [](const Extraction *Loop) {
    return Loop->Parallel.Reals == RealArithmetic::Strict;
  });
  // OpenMP leaves the order of a reduction open.
  bool TakesNaN =
      !Parts.hasThreads() && any_of(Parts.Parallel.Loops.Recurrences,
                                    std::mem_fn(&Recurrence::TakesNaN));
  return (Parts.hasThreads() ? KFE_LOOP_THREADED : 0) |
         (TakesNaN ? KFE_LOOP_TAKES_NAN : 0) |
         (Parts.computesReals() ? KFE_LOOP_COMPUTES_REALS : 0) |
         (IsFastMath ? KFE_LOOP_FAST_MATH : 0);
}

GlobalVariable *kfe::createRefusedDescriptor(Module &M,
                                             const SourcePlace &Place,
                                             StringRef Name,
                                             StringRef Refusal) {
  LoopRecord Record(M, Place, Name);
  Record.at(offsetof(kfe_loop, refusal)) = Record.text(Refusal);
  return Record.finish();
}

/// Returns the kfe_program that kfe-embed will define.
static GlobalVariable *describeIteration(const Extraction &Parts,
                                         unsigned Slots) {
  const LoopAnnotation &Clauses =
      Parts.loops().front()->Parallel.Copy->Host.Clauses;
  Function &F = *Parts.Body.F;
  F.addFnAttr("kfe.iteration", Parts.Name);
  F.addFnAttr("kfe.file", Clauses.Place.File);
  F.addFnAttr("kfe.line", utostr(Clauses.Place.Line));
  F.addFnAttr("kfe.source", Clauses.SourceText);
  F.addFnAttr("kfe.arrays", utostr(Parts.Parallel.Arrays.size()));
  F.addFnAttr("kfe.slots", utostr(Slots));
  auto Link = [&](StringRef Kind, Constant *Target) {
    F.setMetadata(Kind,
                  MDNode::get(F.getContext(), ConstantAsMetadata::get(Target)));
  };
  auto *Program = new GlobalVariable(
      *F.getParent(),
      ArrayType::get(Type::getInt8Ty(F.getContext()), sizeof(kfe_program)),
      /*isConstant=*/true, GlobalValue::ExternalLinkage, nullptr,
      Parts.Name + ".program");
  Link("kfe.program", Program);
  if (!Parts.Carried.Fields.empty())
    Link("kfe.combine",
         Parts.Carried.createDeviceCombine(Parts.Name + ".combine"));
  return Program;
}

GlobalVariable *kfe::createDescriptor(const Extraction &Parts) {
  const ParallelLoop &Parallel = Parts.Parallel;
  // The profile counts a fused loop's time and bytes under its first member.
  const Extraction &First = *Parts.loops().front();
  LoopRecord Record(*Parallel.Copy->F->getParent(),
                    First.Parallel.Copy->Host.Clauses.Place, First.Name);
  unsigned Levels = Parallel.Loops.Levels.size();
  unsigned Slots = Parts.Carried.Slots + Parts.Body.Scalars.size();
  Record.at(offsetof(kfe_loop, program)) = describeIteration(Parts, Slots);
  Record.at(offsetof(kfe_loop, levels)) = Record.number(Levels);
  for (auto [Depth, Size] : enumerate(Parallel.Copy->Host.Clauses.Group))
    if (Depth < Levels)
      Record.at(offsetof(kfe_loop, group) + 8 * (Levels - 1 - Depth)) =
          Record.number(Size);

  SmallVector<Constant *> Arrays;
  for (const Array &A : Parallel.Arrays)
    Arrays.append({Record.text(A.Name), Record.number(A.Flags)});
  Record.at(offsetof(kfe_loop, arrays)) = Record.table(
      ConstantStruct::getAnon(Record.M.getContext(), Arrays), ".arrays");
  Record.at(offsetof(kfe_loop, array_count)) =
      Record.number(Parallel.Arrays.size());
  Record.at(offsetof(kfe_loop, access_count)) =
      Record.number(Parallel.Accesses.size());
  Record.at(offsetof(kfe_loop, scalar_count)) = Record.number(Slots);
  Record.at(offsetof(kfe_loop, state_count)) =
      Record.number(Parts.Carried.Slots);
  if (!Parts.Carried.Fields.empty())
    Record.at(offsetof(kfe_loop, combine)) =
        Parts.Carried.createHostCombine(Parts.Name + ".fold");
  Record.at(offsetof(kfe_loop, flags)) = Record.number(flagsOf(Parts));
  if (SmallVector<uint8_t> IsOrderFlag = Parts.Carried.orderFlags();
      is_contained(IsOrderFlag, 1))
    Record.at(offsetof(kfe_loop, order_flags)) = Record.table(
        ConstantDataArray::get(Record.M.getContext(), IsOrderFlag), ".order");
  if (!Parts.Members.empty()) {
    SmallVector<Constant *> Members;
    for (const Extraction *Member : Parts.Members)
      Members.push_back(Member->Descriptor);
    Record.at(offsetof(kfe_loop, members)) =
        Record.table(ConstantStruct::getAnon(Members), ".members");
    Record.at(offsetof(kfe_loop, member_count)) = Record.number(Members.size());
  }
  if (Parts.Inspection.F) {
    Record.at(offsetof(kfe_loop, inspect)) = Parts.Inspection.F;
    SmallVector<uint8_t> IsRead(Slots);
    for (unsigned Slot : Parts.Inspection.Slots)
      IsRead[Slot] = 1;
    Record.at(offsetof(kfe_loop, inspector_scalars)) = Record.table(
        ConstantDataArray::get(Record.M.getContext(), IsRead), ".inspected");
  }
  return Record.finish();
}
