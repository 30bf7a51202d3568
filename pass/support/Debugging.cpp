#include "pass/support/Debugging.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace kfe;

#ifndef NDEBUG
static cl::opt<std::string>
    DebugTypes("kfe-debug", cl::value_desc("type,..."),
               cl::desc("Print the LLVM_DEBUG output of these DEBUG_TYPEs"),
               cl::callback([](const std::string &List) {
                 SmallVector<std::string> Types(split(List, ','));
                 auto Names =
                     map_to_vector(Types, std::mem_fn(&std::string::c_str));
                 DebugFlag = true;
                 setCurrentDebugTypes(Names.data(), Names.size());
               }));

static cl::opt<bool> Counts("kfe-stats", cl::ValueDisallowed,
                            cl::desc("Print KFE's statistics"),
                            cl::callback([](const bool &) {
                              EnableStatistics(/*DoPrintOnExit=*/false);
                            }));
#else
constexpr bool Counts = false;
#endif

PreservedAnalyses PrintStatisticsPass::run(Module &, ModuleAnalysisManager &) {
  if (Counts)
    PrintStatistics(errs());
  return PreservedAnalyses::all();
}
