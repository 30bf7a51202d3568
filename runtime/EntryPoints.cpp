// The C interface, and the process's events.

#include "kfe/kfe.h"
#include "runtime/Locking.h"
#include "runtime/Preload.h"
#include "runtime/plan/Formula.h"
#include "runtime/policy/Residency.h"
#include "runtime/process/Allocator.h"
#include "runtime/process/DriverThread.h"
#include "runtime/process/FloatingPoint.h"
#include "runtime/process/Libomp.h"
#include "runtime/process/MPI.h"
#include "runtime/process/Streams.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include "runtime/support/Packs.h"
#include "runtime/team/Share.h"
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

using namespace kfe::runtime;

/// Exit handlers do not run, since they might use the data that is lost.
[[noreturn]] static void stop(const char *Why) {
  static std::atomic<bool> IsStopping;
  while (IsStopping.exchange(true))
    pause();
  std::fflush(stdout);
  printError(Why);
  try {
    profile().write();
  } catch (const FatalError &) { // NOLINT(bugprone-empty-catch): said above.
  }
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

/// Runs an entry point. No exception leaves libkfe, and the calling thread
/// keeps its errno and floating-point flags.
template <typename Action> static void guarded(Action Act) noexcept {
  int SavedErrno = errno, Cancellable;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Cancellable);
  RuntimeAllocations Own;
  HoldExceptions Held;
  try {
    Act();
  } catch (const std::exception &Error) {
    stop(Error.what());
  }
  ThisThread.Site = {};
  clearUpperHalves();
  pthread_setcancelstate(Cancellable, nullptr);
  errno = SavedErrno;
}

void kfe::runtime::closeDeviceAtExit() {
  std::atexit([] { guarded([] { runtime().beforeExit(); }); });
}

[[gnu::constructor]] static void watchProcess() {
  pthread_atfork(
      [] {
        guarded([] {
          awaitPreload();
          runtime().beforeFork();
          profile().beforeFork();
        });
      },
      [] { profile().afterFork(false); },
      [] {
        profile().afterFork(true);
        runtime().afterFork(true);
      });
  if (gettid() == getpid()) {
    exitWithProgramThreads();
    guarded(preloadDriver);
  }
}

/// Runs after the exit handlers of everything that depends on libkfe.
[[gnu::destructor]] static void writeReports() {
  if (HasRuntime)
    guarded([] { runtime().saveMeasurements(); });
  guarded(forgetUnusedDriver);
  if (secure_getenv("KFE_PROFILE") || secure_getenv("KFE_TRACE"))
    guarded([] { profile().write(); });
}

void kfe_note_site(const char *File, uint64_t Line, uint64_t Cause) {
  ThisThread.Site = {File, Line, Cause};
}

static void readCurrent(void *To, const void *From, uint64_t Size,
                        bool MayBeUnmapped) {
  HostRead Read = {static_cast<char *>(To), Range::at(From, Size)};
  runtime().touchAnywhere(Read.From, KFE_TOUCH_READ);
  if (MayBeUnmapped)
    readTolerantly({&Read, 1});
  else
    std::memcpy(To, From, Size);
}

static void noteLaunchSite(kfe_loop &Loop) {
  kfe_note_site(unpack(Loop).file, Loop.line, KFE_FETCH_LAUNCH);
}

int kfe_launch(kfe_loop *Loop, const uint64_t *Inputs) {
  bool OnDevice = false;
  guarded([&] {
    noteLaunchSite(*Loop);
    const std::vector<uint64_t> Tables =
        evaluate(Loop->formula, Inputs, readCurrent);
    struct kfe_launch Launch;
    std::memcpy(&Launch, &Tables[Tables.size() - sizeof Launch / 8],
                sizeof Launch);
    OnDevice = runtime().launch(*Loop, Launch);
  });
  return OnDevice;
}

void kfe_fail(void (*Handler)(const uint64_t *), const uint64_t *Inputs) {
  guarded([] { runtime().touchAnywhere(Range::everything(), KFE_TOUCH_READ); });
  kfe_sync();
  [&]() noexcept { Handler(Inputs); }();
}

int kfe_rounds_as_devices() { return roundsAsDevices(); }

void kfe_run_on_host(kfe_loop *Loop, uint64_t Cause) {
  guarded([&] {
    noteLaunchSite(*Loop);
    runtime().runOnHost(*Loop, kfe_host_cause(Cause));
  });
}

void kfe_end_host_run(kfe_loop *Loop) {
  if (hasHostRuns())
    guarded([&] {
      runtime().endHostRuns(Loop ? &profile().recordOf(*Loop) : nullptr);
    });
}

int kfe_hand_over(kfe_handover *Point, uint64_t Count) {
  bool ToThreads = false;
  guarded([&] { ToThreads = runtime().handOver(*Point, Count); });
  return ToThreads;
}

int kfe_share_begin(kfe_share *Public, kfe_loop *Loop, uint64_t Cause) {
  const uint64_t Work =
      multiplySaturating(Public->iterations, Public->work_each);
  if (Work / KFE_THREADED_FACTOR < std::atomic_ref(kfe_min_work).load())
    return 0;
  auto LeaveToLibomp = [&](kfe_host_cause Why) {
    runtime().runInTeam(unpack(*Loop), Why);
    continueInShare(&profile().recordOf(*Loop));
  };
  bool Tries = false;
  guarded([&] {
    Tries = Cause != KFE_HOST_REFUSED && Work != 0 &&
            runtime().triesInTeam(Work, canBeWhole(*Public));
    if (!Tries)
      LeaveToLibomp(kfe_host_cause(Cause));
  });
  if (Tries && (new (Public->runtime_state) Share(*Public))->isStuck())
    guarded([&] { LeaveToLibomp(KFE_HOST_THREADS_DIFFER); });
  return Tries;
}

int kfe_share_next(kfe_share *Public) { return Share::of(*Public).next(); }

int kfe_share_decline(kfe_share *Public) {
  const bool IsDeclined = Share::of(*Public).decline();
  if (IsDeclined)
    continueInShare(nullptr);
  return IsDeclined;
}

int kfe_share_end(kfe_share *Public) {
  const int SavedErrno = errno, IsDone = Share::of(*Public).end();
  errno = SavedErrno;
  return IsDone;
}

uint64_t kfe_task_count(uint64_t Iterations, uint64_t WorkEach) {
  bool Tries = false;
  guarded([&] {
    Tries = runtime().triesInTeam(multiplySaturating(Iterations, WorkEach),
                                  /*CanBeWhole=*/false);
  });
  return Tries ? libomp::teamSize() : 0;
}

int kfe_seen(kfe_spans *Spans, const uint64_t *Key, uint64_t Words) {
  bool Seen = false;
  guarded([&] { Seen = Spans->hasSeen({Key, Words}); });
  return Seen;
}

void kfe_span(kfe_spans *Spans, uint64_t Access, uint64_t Base, uint64_t Begin,
              uint64_t End) {
  guarded([&] { Spans->OfAccess[Access].add(Base, {Begin, End}); });
}

void kfe_load(void *To, const void *From, uint64_t Size) {
  guarded([&] { readCurrent(To, From, Size, /*MayBeUnmapped=*/false); });
}

void kfe_peek(void *To, const void *From, uint64_t Size) {
  guarded([&] { readCurrent(To, From, Size, /*MayBeUnmapped=*/true); });
}

void kfe_store(void *To, const void *From, uint64_t Size) {
  guarded([&] {
    runtime().touchAnywhere(Range::at(To, Size), KFE_TOUCH_OVERWRITE);
  });
  std::memcpy(To, From, Size);
}

void kfe_sync() {
  guarded([] { runtime().sync(); });
}

void kfe_new_block(const void *Begin, uint64_t Size) {
  guarded([&] { runtime().addBlock(Range::at(Begin, Size)); });
}

void kfe_leave(uint64_t KeepsHidden) {
  // Mapped data may stay for long, and then this has to be cheap.
  if (runtime().isOwner())
    guarded([&] { runtime().leave(KeepsHidden); });
}

void kfe_hide(const void *Block, uint64_t Size, uint64_t IsOnHeap) {
  if (Block && Size >= MinHiddenBytes)
    guarded([&] { runtime().hide({Range::at(Block, Size), IsOnHeap != 0}); });
}

void kfe_unhide(const void *Block) {
  if (HasHiddenBlocks)
    guarded([&] { runtime().unhide(reinterpret_cast<uint64_t>(Block)); });
}

void kfe_finish() {
  guarded([] { runtime().finish(); });
}

void kfe_before_exchange() {
  guarded([] { runtime().beforeExchange(); });
}

void kfe_before_stream(void *File) {
  guarded([&] {
    isPlain(static_cast<FILE *>(File)) ? runtime().beforeExchange()
                                       : runtime().sync();
  });
}

void kfe_before_output() { kfe_before_stream(stdout); }

void kfe_before_ostream(const void *Stream) {
  guarded([&] {
    isPlain(*static_cast<const std::ostream *>(Stream))
        ? runtime().beforeExchange()
        : runtime().sync();
  });
}

void kfe_meet_team() {
  guarded([] { runtime().meetTeam(); });
}

void kfe_before_taskwait() {
  guarded([] {
    if (isInParallelRegion())
      runtime().sync();
  });
}

void kfe_touch_text(const char *Text) {
  guarded([&] { runtime().touchText(Text); });
}

void kfe_touch_message(const void *Buffer, int64_t Count, uint64_t Type,
                       uint64_t Flags) {
  // The library may call the program's allocator.
  const Range Bytes =
      messageBytes(Buffer, Count, Type, Flags & KFE_MESSAGE_FORTRAN);
  guarded([&] {
    runtime().touch(Bytes, Flags & KFE_MESSAGE_RECEIVED ? KFE_TOUCH_WRITE
                                                        : KFE_TOUCH_READ);
  });
}

void kfe_post_request(const void *Buffer, int64_t Count, uint64_t Type,
                      uint64_t Flags, const void *Request,
                      uint64_t RequestBytes) {
  uint64_t Handle = 0;
  std::memcpy(&Handle, Request, RequestBytes);
  const Range Bytes =
      Flags & KFE_MESSAGE_RECEIVED
          ? messageBytes(Buffer, Count, Type, Flags & KFE_MESSAGE_FORTRAN)
          : Range{};
  guarded([&] { runtime().postRequest(Handle, RequestBytes, Bytes); });
}

void kfe_before_completion(const void *Requests, int64_t Count) {
  guarded([&] {
    runtime().beforeCompletion(Requests, std::max<int64_t>(Count, 0));
  });
}

void kfe_touch(const void *Begin, uint64_t Size, uint64_t Kind) {
  guarded([&] {
    if (Kind == KFE_TOUCH_CLEAR)
      runtime().clear(Range::at(Begin, Size));
    else
      runtime().touch(Range::at(Begin, Size), kfe_touch_kind(Kind));
  });
}

void kfe_data(const kfe_directive *Directive, const void *Base,
              const void *Begin, uint64_t Size) {
  kfe_note_site(Directive->file, Directive->line, KFE_FETCH_DIRECTIVE);
  guarded([&] {
    if (Directive->action >= KFE_DATA_MAP)
      return runtime().applyMapping(
          *Directive, reinterpret_cast<uint64_t>(Base), Range::at(Begin, Size));
    if (static_cast<int64_t>(Size) < 0)
      throw FatalError(place(Directive->file, Directive->line) +
                       ": the section of " + quote(Directive->name) +
                       " has a negative length; write it as [start:count]");
    runtime().applyDirective(*Directive, reinterpret_cast<uint64_t>(Base),
                             Range::at(Begin, Size));
  });
}

void kfe_release(void *Block, uint64_t Size, uint64_t Kind) {
  guarded([&] { runtime().release(Block, Size, kfe_release_kind(Kind)); });
}

void *kfe_allocate_buffer(uint64_t Bytes) {
  const int SavedErrno = errno;
  void *Buffer = std::malloc(std::max<uint64_t>(Bytes, 1));
  errno = SavedErrno;
  if (Buffer)
    kfe_new_block(Buffer, Bytes);
  return Buffer;
}

void kfe_free_buffer(void *Buffer, uint64_t Bytes) {
  kfe_release(Buffer, Bytes, KFE_RELEASE_SIZED);
  std::free(Buffer);
}

int kfe_list_devices() try {
  std::vector<DeviceInfo> Devices = findDevices();
  std::fputs(listDevices(Devices, chooseDevice(Devices, settings())).c_str(),
             stdout);
  return EXIT_SUCCESS;
} catch (const std::exception &Error) {
  printError(Error.what());
  return EXIT_FAILURE;
}
