#include "runtime/policy/Account.h"
#include <algorithm>
#include <iomanip>
#include <sstream>

using namespace kfe::runtime;

// A build serves later runs too, so one run need repay only a share of it.
/// A counted loop waits for its build once it would have saved this share.
constexpr double RepaidShare = 1.0 / 32;
/// A measured loop is built in the background once it has taken this share.
constexpr double SpentShare = 1.0 / 4;
/// All of a counted account's waits for builds stay within this time, and this
/// share of its loops' time on the host.
constexpr double OpeningCredit = 1500 * price::Millisecond,
                 CreditShare = 1.0 / 4;
/// The share of their time that counted loops spend on finding out whether the
/// device is better than the host's own cores.
constexpr double CuriosityShare = 1.0 / 16;

double Account::saving(const Ledger &L, const Verdict &V) const {
  return std::max(V.Best == OnHost ? L.saving(V) : 0,
                  IsMeasured ? 0 : V.Cost[OnHost] * CuriosityShare);
}

double Account::waitForBuild(const Ledger &L, const Forecast &F) const {
  return L.BuildEnd ? std::clamp(L.BuildEnd - Built, 0.0, F.Build) : F.Build;
}

Decision Account::decide(const Ledger &L, const Forecast &F,
                         bool HasRun) const {
  const Verdict V = L.weigh(F, IsMeasured);
  const bool Wants = V.wanted() == OnDevice;
  const double Gain = V.Best == OnDevice ? V.gain() : 0;
  if (!IsOpen) {
    const double Saved = Gains + Gain + Savings + saving(L, V);
    if (Saved >= price::OpeningDevice && (Wants || !IsMeasured))
      return {Decision::OpenFirst, V};
    return {Wants ? Decision::SparesOpening : Decision::Loses, V, Urgency::None,
            Saved, price::OpeningDevice};
  }
  const bool Follows =
      !Wants && !V.IsTrial && Pull > 0 && Pull + V.Cost[OnHost] >= V.InPlace;
  if (!Wants && !Follows)
    return {Decision::Loses, V};

  const double Saved = L.gainInRun() + (Follows     ? Pull
                                        : V.IsTrial ? L.savings()
                                                    : Gain);
  Decision D{Follows ? Decision::Follows : Decision::Gains, V, Urgency::Now,
             Saved, F.Build};
  double Price = price::LoadingKernel;
  if (!IsMeasured)
    Price = std::max(Price, F.Build * RepaidShare);
  else if (Gain < F.Build)
    D.Need = L.spent() + V.Cost[OnHost] >= F.Build * SpentShare
                 ? Urgency::Background
                 : Urgency::None;
  if (HasRun ||
      (Saved >= Price &&
       (IsMeasured || OpeningCredit + Credit + Gain >= waitForBuild(L, F))))
    return D;
  D.Is = Decision::SparesBuild;
  if (!IsMeasured)
    D.Need = Saved >= Price / 2 ? Urgency::Background : Urgency::None;
  return D;
}

void Account::book(Ledger &L, const Forecast &F, const Decision &D, Side Taken,
                   bool HasRun) {
  const Verdict &V = D.Weighed;
  Savings = IsOpen ? 0 : Savings + saving(L, V);
  Gains += V.Best == OnDevice ? V.gain() : 0;
  L.book(V, Taken);
  if (!IsMeasured && !HasRun && D.Need != Urgency::None && !L.BuildEnd)
    L.BuildEnd = Ordered += F.Build;
  if (Taken == OnHost) {
    Credit += V.Cost[OnHost] * CreditShare;
    if (D.Is != Decision::Loses && V.wanted() == OnHost)
      L.credit(Pull);
    Pull = 0;
    return;
  }
  const double Waited = HasRun ? 0 : waitForBuild(L, F);
  Built = std::min(Built + Waited * BuildsAtOnce, Ordered);
  Credit += std::max(V.gain(), 0.0) - Waited;
  if (D.Is == Decision::Follows)
    weakenPull(std::max(V.InPlace - V.Cost[OnHost], price::Launch));
  else
    Pull = std::max(Pull, F.Copies);
}

void Account::assumeLaunch(const Forecast &F) {
  constexpr double ClearGain = 5 * price::Launch;
  if (F.Host - F.Kernel >= ClearGain)
    Pull = std::max(Pull, F.Copies);
  else
    weakenPull(price::Launch);
}

void Account::weakenPull(double Time) { Pull = std::max(Pull - Time, 0.0); }

static std::string spell(double Time) {
  const bool IsShort = Time < price::Millisecond;
  std::ostringstream Text;
  Text.imbue(std::locale::classic());
  Text << std::fixed << std::setprecision(1)
       << Time / (IsShort ? price::Microsecond : price::Millisecond)
       << (IsShort ? " us" : " ms");
  return Text.str();
}

static std::string whyNotTaken(const Decision &D) {
  if (D.Weighed.Best == OnHost)
    return "";
  if (D.Is == Decision::Loses)
    return ", and the host was timed again";
  if (D.wantsDevice())
    return D.Need == Urgency::None
               ? ", but it has not run long enough to repay a build of " +
                     spell(D.Spared)
               : ", but its kernel is still being built";
  return ", but savings of " + spell(D.Saved) + " do not repay " +
         (D.Is == Decision::SparesBuild ? "a build of "
                                        : "opening the device in ") +
         spell(D.Spared);
}

std::string kfe::runtime::reasonForHost(const Decision &ForHost,
                                        bool IsMeasured) {
  const Verdict &V = ForHost.Weighed;
  auto Cost = [&](Side Where) {
    return spell(V.Cost[Where]) +
           (IsMeasured && V.IsKnown[Where] ? " (measured)" : " (estimated)");
  };
  const std::string Text = "a launch takes " + Cost(OnHost) +
                           " on the host and " + Cost(OnDevice) +
                           " on the device" + whyNotTaken(ForHost);
  return Text + "; KFE_OFFLOAD=prefer always offloads it";
}
