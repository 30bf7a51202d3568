// Chooses between host and device for a set of loops. Their ledgers compare
// single launches. This adds what the loops share: the cost of opening the
// device and of builds, and the data that one leaves there for the next.

#ifndef KFE_RUNTIME_POLICY_ACCOUNT_H
#define KFE_RUNTIME_POLICY_ACCOUNT_H

#include "runtime/policy/Ledger.h"
#include <string>

namespace kfe::runtime {

/// What to do about a kernel that is not in the cache.
enum class Urgency : uint8_t {
  None,
  Background, ///< Have it built at a low priority.
  Soon,       ///< Have it built.
  Now         ///< Wait for it, too.
};

struct Decision {
  enum Kind : uint8_t {
    OpenFirst, ///< Open the device, and ask again.
    // For the device:
    Gains,
    Follows, ///< It loses less than bringing the data back would.
    // For the host:
    Loses,
    SparesOpening,
    SparesBuild
  } Is;
  Verdict Weighed;
  Urgency Need = Urgency::None;
  /// For the last two: what the device would have saved, and the cost spared.
  double Saved = 0, Spared = 0;

  bool wantsDevice() const { return Is == Gains || Is == Follows; }
};

/// For the profile.
std::string reasonForHost(const Decision &ForHost, bool IsMeasured);

/// A measured account may use clocks and the state of caches, so it serves only
/// loops that give the same bits on both sides. A counted one knows nothing but
/// its own launches, takes every kernel for unbuilt, and so decides alike in
/// every run.
class Account {
public:
  explicit Account(bool IsMeasured, unsigned BuildsAtOnce = 1)
      : IsMeasured(IsMeasured), BuildsAtOnce(BuildsAtOnce) {}

  /// \p HasRun says whether the loop has been on the device.
  Decision decide(const Ledger &L, const Forecast &F, bool HasRun) const;
  /// Notes where the launch has gone.
  void book(Ledger &L, const Forecast &F, const Decision &D, Side Taken,
            bool HasRun);

  void noteOpen() { IsOpen = true; }
  bool isOpen() const { return IsOpen; }
  /// The last run has shown that the device gains this much.
  void expectGain(double Time) { Gains += Time; }

  /// What launches may still lose to stay with the data on the device.
  double pull() const { return Pull; }
  /// For a launch of another account, which may be on either side.
  void assumeLaunch(const Forecast &F);
  /// Host code has paid this much to get at that data.
  void weakenPull(double Time);

  const bool IsMeasured;
  /// Towards opening the device for trials. Unlike gains, these add up over
  /// several runs.
  double Savings = 0;

private:
  double saving(const Ledger &L, const Verdict &V) const;
  double waitForBuild(const Ledger &L, const Forecast &F) const;

  const unsigned BuildsAtOnce;
  /// The time of all builds that were asked for, and how much of that queue has
  /// been worked off while launches waited.
  double Ordered = 0, Built = 0;
  bool IsOpen = false;
  /// What the device would have gained; what a counted account may wait for
  /// builds.
  double Gains = 0, Credit = 0;
  double Pull = 0;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_ACCOUNT_H
