#include "pass/ir/KernelRecord.h"
#include "pass/ir/Iteration.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;

static Attribute listAttribute(LLVMContext &Context, StringRef Name,
                               ArrayRef<int64_t> Numbers) {
  return Attribute::get(Context, Name,
                        formatv("{0:$[,]}", iterator_range(Numbers)).str());
}

/// Reads the \p Count numbers of a list attribute; missing ones are zero.
static SmallVector<int64_t, 4> readList(Attribute List, unsigned Count) {
  SmallVector<int64_t, 4> Numbers(Count);
  StringRef Text = List.getValueAsString();
  for (int64_t &Number : Numbers) {
    to_integer(Text.split(',').first, Number, 10);
    Text = Text.split(',').second;
  }
  return Numbers;
}

static constexpr StringLiteral CommentKey = "kfe.comment",
                               CounterKey = "kfe.counter";

void kfe::setComment(Function &Kernel, StringRef Comment) {
  Kernel.addFnAttr(CommentKey, Comment);
}

bool kfe::isPointer(const kfe_parameter &P) {
  return is_contained({KFE_PARAM_BUFFER, KFE_PARAM_BLOCK, KFE_PARAM_PARTIALS,
                       KFE_PARAM_SCRATCH, KFE_PARAM_COPIES, KFE_PARAM_ARRAYS,
                       KFE_PARAM_CLAIMS, KFE_PARAM_CARRIED},
                      P.kind);
}

void kfe::writeRecord(Function &Kernel, const KernelRecord &Record) {
  LLVMContext &Context = Kernel.getContext();
  auto Add = [&](StringRef Name, ArrayRef<int64_t> Numbers) {
    Kernel.addFnAttr(listAttribute(Context, Name, Numbers));
  };
  Kernel.addFnAttr("kfe.kernel", Record.Name);
  setComment(Kernel, Record.Comment);
  Add("kfe.variant", {Record.Variant, Record.VariantFlags, Record.MaxCopyBytes,
                      Record.MaxReach});
  Add("kfe.max-group", Record.MaxGroupSize);
  Add("kfe.suits", {Record.MaxIterationsPerUnit, Record.FewCopyBytes});
  Add("kfe.group-memory", Record.HasGroupMemory);
  if (Record.CountLevels)
    Kernel.setMetadata(
        CounterKey,
        MDNode::get(Context, ConstantAsMetadata::get(Record.CountLevels)));
  Add("kfe.dimensions", Record.LevelOfDimension);
  Add("kfe.tile", Record.Tile);
  Add("kfe.group", Record.Group);
  for (auto [A, P] : zip_equal(Kernel.args(), Record.Parameters))
    A.addAttr(
        listAttribute(Context, "kfe.parameter",
                      {int64_t(P.kind), int64_t(P.index), int64_t(P.size)}));
}

std::optional<KernelRecord> kfe::readRecord(const Function &F) {
  if (!F.hasFnAttribute("kfe.kernel") || F.isDeclaration())
    return std::nullopt;
  auto Read = [&](StringRef Name, unsigned Count) {
    return readList(F.getFnAttribute(Name), Count);
  };
  KernelRecord Record;
  Record.Name = F.getFnAttribute("kfe.kernel").getValueAsString();
  Record.Comment = F.getFnAttribute(CommentKey).getValueAsString();
  auto Variant = Read("kfe.variant", 4);
  Record.Variant = Variant[0];
  Record.VariantFlags = Variant[1];
  Record.MaxCopyBytes = Variant[2];
  Record.MaxReach = Variant[3];
  Record.MaxGroupSize = Read("kfe.max-group", 1)[0];
  auto Suits = Read("kfe.suits", 2);
  Record.MaxIterationsPerUnit = Suits[0];
  Record.FewCopyBytes = Suits[1];
  Record.HasGroupMemory = Read("kfe.group-memory", 1)[0];
  if (MDNode *Link = F.getMetadata(CounterKey);
      Link && Link->getNumOperands() == 1)
    Record.CountLevels =
        mdconst::dyn_extract_or_null<Function>(Link->getOperand(0));
  Record.LevelOfDimension = Read("kfe.dimensions", KFE_MAX_LEVELS);
  Record.Tile = Read("kfe.tile", KFE_MAX_LEVELS);
  Record.Group = Read("kfe.group", KFE_MAX_LEVELS);
  for (const Argument &A : F.args()) {
    auto P = readList(A.getAttributes().getAttribute("kfe.parameter"), 3);
    Record.Parameters.push_back(
        {uint64_t(P[0]), uint64_t(P[1]), uint64_t(P[2])});
  }
  return Record;
}

DiagnosticLocation kfe::loopLocation(const Function &F) {
  LLVMContext &Context = F.getContext();
  DIFile *File = DIFile::get(Context, infoOf(F).File, "");
  unsigned Line = infoOf(F).Line;
  return DISubprogram::get(Context, File, "", "", File, Line, nullptr, Line,
                           nullptr, 0, 0, DINode::FlagZero,
                           DISubprogram::SPFlagZero, nullptr);
}
