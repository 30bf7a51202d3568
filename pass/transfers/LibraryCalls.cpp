#include "pass/transfers/LibraryCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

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
      F->arg_size() == 2 && Call.getArgOperand(0)->getType()->isPointerTy() &&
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

bool transfers::isStandardCall(const CallBase &Call,
                               const TargetLibraryInfo &Library) {
  static const Regex Names("^(_Fortran|__|_ZN?K?S[tsiod])");
  return libraryFunction(Call, Library) != NotLibFunc ||
         Names.match(Call.getCalledOperand()->getName());
}

bool transfers::isHarmless(const CallBase &Call,
                           const TargetLibraryInfo &Library) {
  static const Regex Numeric(
      "^(s?rand|s?random|[dlm]rand48|srand48|omp_(get|in|is)_.*|"
      "omp_set_(num_threads|dynamic|default_device))$");
  // Their pointers are places in the source, or a thread's share of a loop.
  static const Regex Opaque(
      "^(__kmpc_((global|bound)_thread_num|push_num_.*|for_static_.*|"
      "(end_)?(single|master|masked))|_FortranAMod(ulo)?(Real|Integer).*)$");
  const Function &Callee = *Call.getCalledFunction();
  switch (libraryFunction(Call, Library)) {
  case NotLibFunc:
    return Callee.isDeclaration() &&
           (Opaque.match(Callee.getName()) ||
            (Numeric.match(Callee.getName()) && all_of(Call.args(), isNumber)));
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
