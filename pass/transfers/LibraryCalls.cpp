#include "pass/transfers/LibraryCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

static LibFunc libraryFunction(const CallBase &Call,
                               const TargetLibraryInfo &Library) {
  const Function *F = Call.getCalledFunction();
  LibFunc Known;
  return F && F->isDeclaration() && Library.getLibFunc(*F, Known) ? Known
                                                                  : NotLibFunc;
}

std::optional<Release> transfers::releaseBy(const CallBase &Call,
                                            const TargetLibraryInfo &Library) {
  Value *NoSize = ConstantInt::get(Type::getInt64Ty(Call.getContext()), 0);
  auto Block = [&](Value *Bytes, kfe_release_kind Kind) {
    return Release{Call.getArgOperand(0), Bytes, Kind};
  };
  switch (libraryFunction(Call, Library)) {
  case LibFunc_free:
    return Block(NoSize, KFE_RELEASE_FREE);
  case LibFunc_realloc:
  case LibFunc_reallocarray:
    return Block(NoSize, KFE_RELEASE_REALLOC);
  case LibFunc_ZdlPv:
  case LibFunc_ZdaPv:
  case LibFunc_ZdlPvSt11align_val_t:
  case LibFunc_ZdaPvSt11align_val_t:
    return Block(NoSize, KFE_RELEASE_SIZED);
  case LibFunc_ZdlPvm:
  case LibFunc_ZdaPvm:
  case LibFunc_ZdlPvmSt11align_val_t:
  case LibFunc_ZdaPvmSt11align_val_t:
    return Block(Call.getArgOperand(1), KFE_RELEASE_SIZED);
  default:
    break;
  }
  const Function *F = Call.getCalledFunction();
  if (F && F->isDeclaration() && F->getName() == "munmap" &&
      Call.arg_size() == 2 && Call.getArgOperand(0)->getType()->isPointerTy() &&
      Call.getArgOperand(1)->getType()->isIntegerTy())
    return Block(Call.getArgOperand(1), KFE_RELEASE_UNMAP);
  return std::nullopt;
}

SmallVector<Value *, 2>
transfers::allocationBy(const CallBase &Call,
                        const TargetLibraryInfo &Library) {
  switch (libraryFunction(Call, Library)) {
  case LibFunc_malloc:
  case LibFunc_Znwm:
  case LibFunc_Znam:
  case LibFunc_ZnwmSt11align_val_t:
  case LibFunc_ZnamSt11align_val_t:
    return {Call.getArgOperand(0)};
  case LibFunc_aligned_alloc:
    return {Call.getArgOperand(1)};
  case LibFunc_calloc:
    return {Call.getArgOperand(0), Call.getArgOperand(1)};
  default:
    return {};
  }
}

bool transfers::isConstantData(const Value *Pointer) {
  const auto *Global = dyn_cast<GlobalVariable>(getUnderlyingObject(Pointer));
  return Global && Global->isConstant();
}

static bool isNumber(const Value *V) { return !V->getType()->isPointerTy(); }

static bool isNamed(const Value *V, ArrayRef<StringRef> Names) {
  return isa<GlobalValue>(V) && is_contained(Names, V->getName());
}

bool transfers::readsClock(const CallBase &Call) {
  const Function &Callee = *Call.getCalledFunction();
  return Callee.isDeclaration() &&
         isNamed(&Callee, {"clock", "clock_gettime", "gettimeofday", "time",
                           "timespec_get", "omp_get_wtime", "MPI_Wtime",
                           "_ZNSt6chrono3_V212steady_clock3nowEv",
                           "_ZNSt6chrono3_V212system_clock3nowEv"});
}

static bool isStandardFile(const Value *File) {
  const auto *Load = dyn_cast<LoadInst>(File);
  return Load && isNamed(Load->getPointerOperand(), {"stdout", "stderr"});
}

/// Whether \p V is libstdc++'s cout or cerr, or a chain of numbers, literals
/// and endl that is sent to one of them.
static bool isStandardOutput(const Value *V) {
  while (const auto *Call = dyn_cast<CallBase>(V)) {
    StringRef Name = Call->getCalledOperand()->getName();
    if (!Call->getCalledFunction() || Call->arg_size() != 2 ||
        !(Name.starts_with("_ZNSolsE") ||
          Name.starts_with(
              "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_E")))
      return false;
    const Value *Item = Call->getArgOperand(1);
    if (!isNumber(Item) && !isConstantData(Item) &&
        !(isa<Function>(Item) && Item->getName().starts_with("_ZSt4endlI")))
      return false;
    V = Call->getArgOperand(0);
  }
  return isNamed(V, {"_ZSt4cout", "_ZSt4cerr"});
}

bool transfers::printsNumbers(const CallBase &Call,
                              const TargetLibraryInfo &Library) {
  switch (libraryFunction(Call, Library)) {
  case NotLibFunc:
    return isStandardOutput(&Call);
  case LibFunc_printf:
  case LibFunc_fprintf:
  case LibFunc_puts:
  case LibFunc_fputs:
  case LibFunc_putchar:
  case LibFunc_fflush:
    return all_of(Call.args(), [](const Value *V) {
      return isNumber(V) || isConstantData(V) || isStandardFile(V);
    });
  default:
    return false;
  }
}

bool transfers::isHarmless(const CallBase &Call,
                           const TargetLibraryInfo &Library) {
  const Function &Callee = *Call.getCalledFunction();
  switch (libraryFunction(Call, Library)) {
  case NotLibFunc:
    return Callee.isDeclaration() && Call.arg_empty() &&
           isNamed(&Callee,
                   {"rand", "random", "drand48", "lrand48",
                    "omp_get_max_threads", "omp_get_thread_limit",
                    "omp_get_teams_thread_limit", "omp_get_active_level",
                    "omp_get_max_active_levels"});
  case LibFunc_abs:
  case LibFunc_labs:
  case LibFunc_llabs:
    return true;
  default: // Mathematics.
    return all_of(Call.args(), isNumber) &&
           any_of(Call.args(), [](const Value *V) {
             return V->getType()->isFPOrFPVectorTy();
           });
  }
}

bool transfers::mapsMemory(const Function &F) {
  return F.isDeclaration() &&
         isNamed(&F, {"mmap", "mmap64", "mremap", "shmat", "remap_file_pages"});
}
