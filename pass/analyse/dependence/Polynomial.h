// Sums of products of integers, in which equal terms cancel.

#ifndef KFE_PASS_ANALYSE_DEPENDENCE_POLYNOMIAL_H
#define KFE_PASS_ANALYSE_DEPENDENCE_POLYNOMIAL_H

#include "llvm/ADT/SmallVector.h"
#include <map>

namespace kfe {

/// The sorted numbers of some symbols, which stand for their product.
using Monomial = llvm::SmallVector<unsigned, 2>;

class Polynomial {
public:
  Polynomial(int64_t Factor = 0, const Monomial &Symbols = {}) {
    add(Symbols, Factor);
  }

  Polynomial operator+(const Polynomial &Other) const {
    Polynomial Sum = *this;
    Sum.IsValid &= Other.IsValid;
    for (const auto &[Symbols, Factor] : Other.Terms)
      Sum.add(Symbols, Factor);
    return Sum;
  }

  Polynomial operator*(const Polynomial &Other) const {
    Polynomial Product;
    Product.IsValid = IsValid && Other.IsValid;
    for (const auto &[Left, LeftFactor] : Terms)
      for (const auto &[Right, RightFactor] : Other.Terms) {
        Monomial Both;
        std::ranges::merge(Left, Right, std::back_inserter(Both));
        Product.add(Both, __int128(LeftFactor) * RightFactor);
      }
    return Product;
  }

  Polynomial operator-(const Polynomial &Other) const {
    return *this + Other * -1;
  }

  int64_t constant() const {
    auto Found = Terms.find({});
    return Found == Terms.end() ? 0 : Found->second;
  }

  /// No factor is zero.
  std::map<Monomial, int64_t> Terms;
  /// False once it has grown too large to be worth following.
  bool IsValid = true;

private:
  void add(const Monomial &Symbols, __int128 Factor) {
    constexpr int64_t MaxFactor = int64_t(1) << 40;
    constexpr size_t MaxTerms = 64, MaxDegree = 5;
    const auto Entry = Terms.try_emplace(Symbols).first;
    Factor += Entry->second;
    IsValid &= -MaxFactor < Factor && Factor < MaxFactor &&
               Terms.size() <= MaxTerms && Symbols.size() <= MaxDegree;
    if (IsValid && Factor != 0)
      Entry->second = int64_t(Factor);
    else
      Terms.erase(Entry);
  }
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_DEPENDENCE_POLYNOMIAL_H
