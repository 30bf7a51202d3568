// The roles of arguments:
//
//   .    A number, a handle, or constant text
//   n    A count, for the roles below that have none beside them
//   r w  Bytes that are read, or written; their number follows
//   R W  The same, with two numbers to multiply
//   i    A small result
//   s    A string that is read
//   d    A string that is written, in an object of known size
//   %    A format, and all that follows it
//   f o  A FILE, or a std::ostream
//   v    What is sent to a std::ostream: a number, or a plain manipulator
//   c    A comparator or combiner, which must not launch
//   F    A parallel region, and all its captures
//   0    A null pointer
//   m M  A message that is sent, or received; its type follows its count
//   p    A predefined operation
//   q Q  A request that the call starts, or requests that it may end
//   S    Their statuses

#include "pass/transfers/LibraryUses.h"
#include "pass/transfers/LibraryCalls.h"
#include "pass/transfers/RuntimeCalls.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

/// Room for a timespec or an MPI_Status.
constexpr uint64_t ResultBytes = 32;

namespace {
struct Family {
  Family(StringRef Names, StringRef Roles, StringRef Guard = "")
      : Names(("^(" + Names + ")$").str()), Roles(Roles), Guard(Guard) {}
  Regex Names;
  StringRef Roles, Guard;
};
} // namespace

static ArrayRef<Family> families() {
  constexpr StringLiteral Output = "kfe_before_output", Clock = "kfe_finish",
                          Exchange = "kfe_before_exchange",
                          Tasks = "kfe_before_taskwait", Team = "kfe_meet_team";
  static const Family All[] = {
      {"printf", "%", Output},
      {"__printf_chk", ".%", Output},
      {"puts", "s", Output},
      {"putchar", ".", Output},
      {"fprintf", "f%"},
      {"__fprintf_chk", "f.%"},
      {"fputs", "sf"},
      {"f?putc", ".f"},
      {"fwrite", "R..f"},
      {"fread", "W..f"},
      {"fgets", "w.f"},
      {"fflush|fclose|ftell|rewind|feof|ferror", "f"},
      {"fseek", "f.."},
      {"fopen(64)?", "ss", Exchange},
      {"snprintf", "w.%"},
      {"__snprintf_chk", "w...%"},
      {"sprintf", "d%"},
      {"__sprintf_chk", "d..%"},
      {"strcpy|strcat", "ds"},
      {"strlen|getenv|ato[fil]", "s"},
      {"strcmp", "ss"},
      {"strncmp", "ss."},
      {"qsort", "W..c"},

      {"_ZNSolsE.*|_ZNSo(3put|9_M_insert).*|_ZStls.*basic_ostream.*(St[0-9]+_"
       "Set[a-z]+|_[ach])",
       "ov"},
      {"_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PK[ach]", "os"},
      {"_ZNSo5writeEPKcl|_ZSt16__ostream_insertIcSt11char_traitsIcEE.*", "or."},
      {"_ZNSo5flushEv|_ZSt(4endl|5flush)IcSt11char_traitsIcEE.*", "o"},

      {"_FortranAioBegin(ExternalListOutput|UnformattedOutput|Flush)", "...",
       Exchange},
      {"_FortranAioBeginExternalFormattedOutput", "r.0...", Exchange},
      {"_FortranAioOutput(Integer[0-9]+|Real[0-9]+|Logical)", ".."},
      {"_FortranAioOutputComplex[0-9]+", "..."},
      {"_FortranAio(OutputAscii|SetAdvance)", ".r."},
      {"_FortranAioEnableHandlers", "......"},
      {"_FortranAioEndIoStatement", "."},

      {"clock|omp_get_wtime_?|MPI_Wtime|mpi_wtime_|_FortranACpuTime|"
       "_ZNSt6chrono3_V212(steady|system)_clock3nowEv",
       "", Clock},
      {"_FortranASystemClockCount(Rate|Max)?", ".", Clock},
      {"time", "i", Clock},
      {"clock_gettime", ".i", Clock},
      {"timespec_get", "i.", Clock},
      {"gettimeofday", "ii", Clock},

      {"__kmpc_omp_taskwait", "..", Tasks},
      {"__kmpc_omp_taskwait_deps_51", ".......", Tasks},
      {"__kmpc_fork_call", "..F", Team},
      {"__kmpc_barrier", "..", Team},
      {"__kmpc_reduce(_nowait)?", ".....c.", Team},
      {"__kmpc_end_reduce(_nowait)?", "...", Team},

      {"MPI_Comm_(rank|size)", ".i"},
      {"MPI_Barrier", ".", Exchange},
      {"MPI_[BRS]?[Ss]end", "mn....", Exchange},
      {"MPI_Recv", "Mn....i", Exchange},
      {"MPI_Is?send", "mn....q", Exchange},
      {"MPI_Irecv", "Mn....q", Exchange},
      {"MPI_Sendrecv", "mn...Mn....i", Exchange},
      {"MPI_Bcast", "Mn...", Exchange},
      {"MPI_Allreduce", "mMn.p.", Exchange},
      {"MPI_Reduce", "mMn.p..", Exchange},
      {"MPI_Wait", "Qi", Exchange},
      {"MPI_Test", "Qii", Exchange},
      {"MPI_Waitall", "nQS", Exchange},
      {"MPI_Testall", "nQiS", Exchange}};
  return All;
}

/// Null if there is none. Answers are kept, since matching is slow and a C++
/// file asks for the same long names many times.
static const Family *familyOf(StringRef Name) {
  static thread_local StringMap<const Family *> Known;
  auto [Entry, IsNew] = Known.try_emplace(Name);
  if (IsNew) {
    const auto *Found = find_if(
        families(), [&](const Family &Each) { return Each.Names.match(Name); });
    Entry->second = Found == families().end() ? nullptr : Found;
  }
  return Entry->second;
}

/// Whether every pointer that goes with \p Format is at most read as a string.
static bool onlyReadsStrings(const Value *Format) {
  static const Regex Others("%[^a-zA-Z%]*([hlqjzt]*n|ls|S)");
  StringRef Text;
  return getConstantStringInfo(Format, Text) && !Others.match(Text);
}

static std::optional<uint64_t> roomAt(const Value *Pointer, const Module &M) {
  uint64_t Bytes;
  return getObjectSize(Pointer, Bytes, M.getDataLayout(), nullptr)
             ? std::optional(Bytes)
             : std::nullopt;
}

bool LibraryUse::fits(unsigned Index) const {
  static const Regex Manipulators(
      "^_ZSt[0-9]+(endl|flush|fixed|scientific|left|right|dec|hex)[IR]");
  const Value *Argument = Call->getArgOperand(Index);
  const Type *T = Argument->getType();
  auto IsCount = [&](unsigned Next) {
    return Call->getArgOperand(Index + Next)->getType()->isIntegerTy();
  };
  if (IsFortran && !T->isPointerTy())
    return false;
  switch (Roles[Index]) {
  case '.':
    return !Call->isByValArgument(Index);
  case 'n':
    return IsFortran || T->isIntegerTy();
  case 'v':
    return !T->isPointerTy() ||
           (isa<Function>(Argument) && Manipulators.match(Argument->getName()));
  case '0':
    return isa<ConstantPointerNull>(Argument);
  case 'p':
    return IsFortran ? isConstantData(Argument) : isa<Constant>(Argument);
  case 'c':
  case 'F':
    return isa<Function>(Argument);
  case 'd':
    return T->isPointerTy() && roomAt(Argument, *Call->getModule());
  case 'r':
  case 'w':
    return T->isPointerTy() && IsCount(1);
  case 'R':
  case 'W':
    return T->isPointerTy() && IsCount(1) && IsCount(2);
  default:
    return T->isPointerTy();
  }
}

std::optional<LibraryUse> LibraryUse::of(CallBase &Call) {
  const Function &Callee = *Call.getCalledFunction();
  std::string Name = Callee.getName().str();
  // Templates of the standard library have bodies.
  if (!Callee.isDeclarationForLinker() && !Callee.getName().starts_with("_Z"))
    return std::nullopt;
  const bool IsFortran = Callee.getName().starts_with("mpi_") &&
                         Callee.getName().ends_with("_") && !Call.arg_empty();
  if (IsFortran)
    Name = "MPI_" + std::string(1, toUpper(Name[4])) +
           Callee.getName().drop_front(5).drop_back().str();
  const Family *Found = familyOf(Name);
  if (!Found)
    return std::nullopt;

  std::string Roles = Found->Roles.str() + (IsFortran ? "i" : "");
  if (Found->Roles.ends_with("%") && Call.arg_size() >= Roles.size()) {
    const Value *Format = Call.getArgOperand(Roles.size() - 1);
    Roles.back() = 's';
    for (const Value *Item : drop_begin(Call.args(), Roles.size())) {
      if (Item->getType()->isPointerTy() && !onlyReadsStrings(Format))
        return std::nullopt;
      Roles += Item->getType()->isPointerTy() ? 's' : '.';
    }
  }
  if (Found->Roles.ends_with("F") && Call.arg_size() > Roles.size())
    Roles.resize(Call.arg_size(), '.');
  if (Roles.size() != Call.arg_size())
    return std::nullopt;
  LibraryUse Use(Call, Found->Guard, std::move(Roles), IsFortran);
  if (!all_of(seq(Call.arg_size()), [&](unsigned I) { return Use.fits(I); }))
    return std::nullopt;
  return Use;
}

Use *LibraryUse::callback() const {
  const size_t Index = Roles.find_first_of("cF");
  return Index == std::string::npos ? nullptr : &Call->getArgOperandUse(Index);
}

bool LibraryUse::keepsNoAddress() const {
  return Roles.find_first_of("qcF") == std::string::npos &&
         (Call->use_empty() || !Call->getType()->isPointerTy());
}

void LibraryUse::emit() const {
  IRBuilder<> B(Call);
  auto Number = [&](size_t Index) -> Value * {
    Value *V = Call->getArgOperand(Index);
    if (IsFortran)
      V = B.CreateLoad(B.getInt32Ty(), V);
    return V->getType()->isPointerTy() ? B.CreatePtrToInt(V, B.getInt64Ty())
                                       : B.CreateSExtOrTrunc(V, B.getInt64Ty());
  };
  if (!Guard.empty())
    callIfResident(B, Guard, {},
                   Call->getCalledOperand()->getName().starts_with("__kmpc_")
                       ? KFE_FETCH_THREADS
                       : KFE_FETCH_CALL);
  if (IsFortran)
    for (auto [Role, Argument] : zip(Roles, Call->args()))
      if (StringRef(".n").contains(Role) && !isConstantData(Argument))
        emitTouch(B, {Argument, B.getInt64(4), KFE_TOUCH_READ});

  SmallVector<Value *> Message;
  for (auto [Index, Role] : enumerate(Roles)) {
    Value *Argument = Call->getArgOperand(Index);
    if (Argument->getType()->isPointerTy() && StringRef("rRs").contains(Role) &&
        isConstantData(Argument))
      continue;
    auto Touch = [&](Value *Bytes) {
      emitTouch(B, {Argument, Bytes,
                    toLower(Role) == 'r' ? KFE_TOUCH_READ : KFE_TOUCH_WRITE});
    };
    auto Requests = [&] { return Roles[0] == 'n' ? Number(0) : B.getInt64(1); };
    switch (Role) {
    case 'r':
    case 'w':
      Touch(Number(Index + 1));
      break;
    case 'R':
    case 'W': {
      Value *Size = Number(Index + 1);
      Touch(B.CreateMul(Size, Number(Index + 2)));
      break;
    }
    case 'i':
      Touch(B.getInt64(ResultBytes));
      break;
    case 'S':
      Touch(B.CreateMul(Requests(), B.getInt64(ResultBytes)));
      break;
    case 'd':
      Touch(B.getInt64(*roomAt(Argument, *Call->getModule())));
      break;
    case 's':
      callIfResident(B, "kfe_touch_text", Argument);
      break;
    case 'f':
      callIfResident(B, "kfe_before_stream", Argument, KFE_FETCH_CALL);
      break;
    case 'o':
      callIfResident(B, "kfe_before_ostream", Argument, KFE_FETCH_CALL);
      break;
    case 'm':
    case 'M': {
      const size_t Count = Roles.find('n', Index);
      Message = {Argument, Number(Count), Number(Count + 1),
                 B.getInt64((Role == 'M' ? KFE_MESSAGE_RECEIVED : 0) |
                            (IsFortran ? KFE_MESSAGE_FORTRAN : 0))};
      callIfResident(B, "kfe_touch_message", Message);
      break;
    }
    case 'F': {
      IRBuilder<> Then(pointAfter(*Call));
      Then.SetCurrentDebugLocation(Call->getDebugLoc());
      callIfResident(Then, Guard, {}, KFE_FETCH_THREADS);
      break;
    }
    case 'Q':
      callIfResident(B, "kfe_before_completion", {Argument, Requests()});
      break;
    case 'q': {
      // A request is a handle of the same kind as the communicator before it.
      const bool IsPointer =
          !IsFortran &&
          Call->getArgOperand(Index - 1)->getType()->isPointerTy();
      Message.append({Argument, B.getInt64(IsPointer ? 8 : 4)});
      IRBuilder<> Then(pointAfter(*Call));
      callIfResident(Then, "kfe_post_request", Message);
      break;
    }
    default:
      break;
    }
  }
}
