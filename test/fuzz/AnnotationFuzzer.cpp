// Feeds malformed annotations to the verifier, and what it accepts to the
// readers and writers. Random bytes would test only LLVM's parser, so the input
// chooses the pieces of a module that is well-formed in other respects.

#include "annotations/Annotations.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"
#include <fuzzer/FuzzedDataProvider.h>

using namespace llvm;

static constexpr const char *Operands[] = {R"(!"kfe.parallel")",
                                           R"(!"kfe.place")",
                                           R"(!"kfe.group")",
                                           R"(!"kfe.name")",
                                           R"(!"kfe.source")",
                                           R"(!"kfe.")",
                                           R"(!"x")",
                                           R"(!"add")",
                                           R"(!"xor")",
                                           R"(!"scratch")",
                                           "i32 0",
                                           "i1 true",
                                           "i64 8",
                                           "i128 -1",
                                           "float 1.0",
                                           "ptr null",
                                           "ptr @f",
                                           "null",
                                           "!0",
                                           "!1",
                                           "!2",
                                           "!{}"};
static constexpr const char *Callees[] = {
    "in", "out", "inout", "private", "reduction", "if", "enter", "update.host"};
static constexpr const char *Arguments[] = {"ptr %a, ptr %a, i64 4", "i1 %c",
                                            "ptr @kfe.in", ""};
static constexpr const char *Attachments[] = {
    "", ", !llvm.loop !0", ", !llvm.loop !1", ", !llvm.loop !2", ", !other !0"};

static std::string operands(FuzzedDataProvider &Input) {
  std::string Text = Input.PickValueInArray(Operands);
  for (int More = Input.ConsumeIntegralInRange(0, 4); More > 0; --More)
    Text += std::string(", ") + Input.PickValueInArray(Operands);
  return Text;
}

static std::string generate(FuzzedDataProvider &Input) {
  constexpr int Blocks = 4;
  std::string Text;
  raw_string_ostream Out(Text);
  for (const char *Callee : Callees)
    Out << "declare void @kfe." << Callee << "(ptr, ptr, i64)\n";
  Out << "define void @f(ptr %a, i1 %c) {\n";
  for (int Block = 0; Block < Blocks; ++Block) {
    Out << "b" << Block << ":\n";
    while (Input.ConsumeBool()) {
      Out << "call void @kfe." << Input.PickValueInArray(Callees) << "("
          << Input.PickValueInArray(Arguments) << ")";
      if (Input.ConsumeBool())
        Out << ", !kfe.clause !{" << operands(Input) << "}";
      Out << "\n";
    }
    Out << "br ";
    if (Input.ConsumeBool())
      Out << "i1 %c, label %b" << Input.ConsumeIntegralInRange(1, Blocks)
          << ", ";
    Out << "label %b" << Input.ConsumeIntegralInRange(1, Blocks)
        << Input.PickValueInArray(Attachments) << "\n";
  }
  Out << "b" << Blocks << ":\nret void\n}\n"
      << "!0 = distinct !{!0, !{!\"kfe.parallel\"}"
      << (Input.ConsumeBool() ? ", !1}\n" : "}\n") << "!1 = !{"
      << operands(Input) << "}\n!2 = distinct !{" << operands(Input) << "}\n";
  return Text;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  FuzzedDataProvider Input(Data, Size);
  LLVMContext Context;
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  SMDiagnostic Failure;
  std::unique_ptr<Module> M =
      parseAssemblyString(generate(Input), Failure, Context);
  if (!M || verifyModule(*M) || !kfe::verifyAnnotations(*M))
    return 0;

  Function &F = *M->getFunction("f");
  for (const Instruction &I : instructions(F))
    kfe::readDataDirective(I);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!kfe::isParallel(*L))
      continue;
    kfe::LoopAnnotation Annotation = kfe::readAnnotation(*L);
    kfe::eraseAnnotation(*L);
    if (kfe::isParallel(*L))
      std::abort();
    kfe::writeAnnotation(*L, Annotation);
  }
  if (verifyModule(*M) || !kfe::verifyAnnotations(*M))
    std::abort();
  return 0;
}
