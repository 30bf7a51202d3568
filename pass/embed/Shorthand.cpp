#include "pass/embed/Shorthand.h"
#include "kfe/packing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace kfe;

static bool isInWord(char C) { return isAlnum(C) || C == '_'; }

/// Whether the word between these seems to be a variable that is being
/// declared. A wrong guess costs only room.
static bool isDeclared(StringRef Before, StringRef After) {
  Before.consume_back("*");
  return Before.consume_back(" ") && !Before.empty() &&
         isInWord(Before.back()) &&
         (After.starts_with(" =") ||
          After.take_front().find_first_of(";,)[") == 0);
}

namespace {
class Writer {
public:
  std::string run(StringRef Source);

private:
  void introduce(StringRef Name);
  void mention(const char *Name);

  std::string Text;
  StringSet<> Names;
  /// The keys of Names. The latest is last.
  std::vector<const char *> Order;
  StringMap<uint64_t> LatestNumbers;
};
} // namespace

void Writer::introduce(StringRef Name) {
  Order.push_back(Names.insert(Name).first->getKeyData());
  const StringRef Stem = Name.rtrim("0123456789");
  uint64_t &Latest = LatestNumbers.try_emplace(Stem, 1).first->second;
  if (Name == Stem.str() + utostr(Latest + 1))
    Text.append(Stem).push_back(KFE_NEXT_NAME);
  else
    Text.append(Name).push_back(KFE_NEW_NAME);
  if (uint64_t Number; to_integer(Name.substr(Stem.size()), Number, 10))
    Latest = Number;
}

void Writer::mention(const char *Name) {
  const auto Found = find(reverse(Order), Name);
  const size_t Place = Found - Order.rbegin();
  Text.append(Place / KFE_FAR_PLACES, char(KFE_FAR_NAME));
  Text += char(KFE_KNOWN_NAME + Place % KFE_FAR_PLACES);
  std::rotate(Order.rbegin(), Found, Found + 1);
}

std::string Writer::run(StringRef Source) {
  for (StringRef Rest = Source; !Rest.empty();) {
    const StringRef Before = Source.drop_back(Rest.size());
    const StringRef Word = Rest.take_while(isInWord);
    Rest = Rest.drop_front(std::max<size_t>(Word.size(), 1));
    if (Word.empty()) {
      const char C = Source[Before.size()];
      assert((isPrint(C) || C == '\n') && "it could be taken for a code");
      Text += C;
      if (C == '\n')
        Rest = Rest.ltrim(' ');
    } else if (auto Known = Names.find(Word); Known != Names.end()) {
      mention(Known->getKeyData());
    } else if (!isDigit(Word[0]) && isDeclared(Before, Rest)) {
      introduce(Word);
    } else {
      Text += Word;
    }
  }
  return std::move(Text);
}

std::string kfe::toShorthand(StringRef Source) { return Writer().run(Source); }
