#include "annotations/clang/Directive.h"
#include "clang/Basic/IdentifierTable.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace kfe;
using llvm::Twine;

// These lists are in the order of their enumerations.
static constexpr StringRef Directives[] = {
    "parallel", "atomic", "serial", "data", "enter", "exit", "update"};
static constexpr StringRef Clauses[] = {
    "in",      "out",       "inout",    "scratch", "host",  "device",
    "private", "reduction", "collapse", "if",      "group", "name"};
static constexpr StringRef Operators[] = {"+", "*", "min", "max", "&",
                                          "|", "^", "&&",  "||"};

// Clang parses expressions recursively, and overflows its stack on deep ones.
static constexpr size_t MaxBracketDepth = 64, MaxArgumentTokens = 1000;

StringRef kfe::spelling(DirectiveKind Kind) { return Directives[int(Kind)]; }
StringRef kfe::spelling(ClauseKind Kind) { return Clauses[int(Kind)]; }

bool kfe::isReservedWord(StringRef Word) {
  return llvm::is_contained(Directives, Word) ||
         llvm::is_contained(Clauses, Word) ||
         llvm::is_contained(Operators, Word);
}

static bool allows(DirectiveKind Directive, ClauseKind Clause) {
  bool IsUpdate = Clause == ClauseKind::Host || Clause == ClauseKind::Device;
  switch (Directive) {
  case DirectiveKind::Parallel:
    return !IsUpdate && Clause != ClauseKind::Scratch;
  case DirectiveKind::Atomic:
  case DirectiveKind::Serial:
    return false;
  case DirectiveKind::Update:
    return IsUpdate;
  default:
    return Clause <= ClauseKind::Scratch;
  }
}

static std::string clausesOf(DirectiveKind Directive) {
  SmallVector<StringRef> Allowed;
  for (auto [Index, Name] : llvm::enumerate(Clauses))
    if (allows(Directive, ClauseKind(Index)))
      Allowed.push_back(Name);
  return Allowed.empty() ? "no clauses" : llvm::join(Allowed, ", ");
}

/// The spelling of a word or punctuator; "" for anything else.
static StringRef textOf(const Token &Tok) {
  if (const char *Punctuator = tok::getPunctuatorSpelling(Tok.getKind()))
    return Punctuator;
  const IdentifierInfo *Word =
      Tok.isAnnotation() ? nullptr : Tok.getIdentifierInfo();
  return Word ? Word->getName() : "";
}

template <typename Enum>
static std::optional<Enum> lookUp(ArrayRef<StringRef> Words, const Token &Tok) {
  const StringRef *Found = llvm::find(Words, textOf(Tok));
  if (Found == Words.end())
    return std::nullopt;
  return Enum(Found - Words.begin());
}

static tok::TokenKind closerOf(const Token &Tok) {
  return Tok.is(tok::l_paren)    ? tok::r_paren
         : Tok.is(tok::l_square) ? tok::r_square
         : Tok.is(tok::l_brace)  ? tok::r_brace
                                 : tok::unknown;
}

namespace {

/// The methods that return bool give false once they have set Failure.
class DirectiveParser {
public:
  explicit DirectiveParser(TokenRange Tokens) : Tokens(Tokens) {}

  std::variant<ParsedDirective, SyntaxError> parse() {
    if (matchBrackets() && parseDirective())
      return std::move(Result);
    return std::move(Failure);
  }

private:
  bool matchBrackets();
  bool parseDirective();
  bool parseClause(const Token *&Next);
  bool parseList(ParsedItem Item, TokenRange List);
  bool parseSection(ParsedItem &Item);
  const Token *findColon(TokenRange Range) const;

  /// The token after \p Tok, or after the brackets that it opens.
  const Token *skip(const Token *Tok) const {
    return Closers.lookup_or(Tok, Tok) + 1;
  }

  bool fail(const Token &At, const Twine &Message) {
    Failure = {At.getLocation(), Message.str()};
    return false;
  }

  TokenRange Tokens;
  llvm::DenseMap<const Token *, const Token *> Closers;
  llvm::SmallSet<ClauseKind, 8> Seen;
  ParsedDirective Result;
  SyntaxError Failure;
};

} // namespace

bool DirectiveParser::matchBrackets() {
  SmallVector<const Token *> Open;
  for (const Token &Tok : Tokens) {
    if (closerOf(Tok) != tok::unknown) {
      if (Open.size() == MaxBracketDepth)
        return fail(Tok, "brackets nest more than " + Twine(MaxBracketDepth) +
                             " deep; compute the value before the pragma");
      Open.push_back(&Tok);
    } else if (Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) {
      if (Open.empty())
        return fail(Tok, "this '" + textOf(Tok) + "' closes nothing");
      if (Tok.isNot(closerOf(*Open.back())))
        break;
      Closers[Open.pop_back_val()] = &Tok;
    }
  }
  return Open.empty() ||
         fail(*Open.back(),
              "this '" + textOf(*Open.back()) + "' has no matching '" +
                  tok::getPunctuatorSpelling(closerOf(*Open.back())) + "'");
}

bool DirectiveParser::parseDirective() {
  const Token &Name = Tokens.front();
  auto Kind = lookUp<DirectiveKind>(Directives, Name);
  if (!Kind)
    return fail(Name, (textOf(Name).empty()
                           ? "expected a directive"
                           : "unknown directive '" + textOf(Name).str() + "'") +
                          "; the directives are " +
                          llvm::join(ArrayRef(Directives), ", "));
  Result.Kind = *Kind;
  for (const Token *Next = &Name + 1; Next != &Tokens.back();) {
    if (Next->is(tok::comma) && !Seen.empty())
      ++Next;
    if (!parseClause(Next))
      return false;
  }
  if (Result.Items.empty() && *Kind >= DirectiveKind::Data)
    return fail(Tokens.back(), "'" + spelling(*Kind) +
                                   "' needs at least one of the clauses " +
                                   clausesOf(*Kind));
  return true;
}

bool DirectiveParser::parseClause(const Token *&Next) {
  const Token &Name = *Next;
  StringRef Text = textOf(Name);
  auto Kind = lookUp<ClauseKind>(Clauses, Name);
  if (!Kind || !allows(Result.Kind, *Kind))
    return fail(Name, (Text.empty() ? "expected a clause"
                       : Kind       ? "misplaced clause '" + Text.str() + "'"
                                    : "unknown clause '" + Text.str() + "'") +
                          "; '" + spelling(Result.Kind) + "' takes " +
                          clausesOf(Result.Kind));
  if (!Seen.insert(*Kind).second && !namesMemory(*Kind))
    return fail(Name, "a directive can have only one '" + Text + "' clause");
  const Token *Open = &Name + 1;
  if (Open->isNot(tok::l_paren))
    return fail(*Open, "expected '(' after '" + Text + "'");
  Next = skip(Open);

  TokenRange Inside(Open + 1, Next - 1);
  ParsedItem Item;
  Item.Clause = *Kind;
  if (*Kind == ClauseKind::Reduction) {
    auto Operator = lookUp<ReductionOperator>(Operators, Open[1]);
    if (!Operator)
      return fail(Open[1], "expected a reduction operator, one of " +
                               llvm::join(ArrayRef(Operators), " "));
    if (Open[2].isNot(tok::colon))
      return fail(Open[2], "expected ':' after the reduction operator");
    Item.Operator = *Operator;
    Inside = Inside.drop_front(2);
  }
  if (*Kind == ClauseKind::Name &&
      (Inside.size() != 1 || textOf(Inside[0]).empty() ||
       tok::getPunctuatorSpelling(Inside[0].getKind())))
    return fail(Open[1], "'name' takes one identifier");
  return parseList(Item, Inside);
}

bool DirectiveParser::parseList(ParsedItem Item, TokenRange List) {
  // A comma in a lone expression may be part of template arguments.
  bool IsList = namesMemory(Item.Clause) || Item.Clause == ClauseKind::Group;
  unsigned Count = 0;
  for (const Token *First = List.begin(); First <= List.end();) {
    const Token *Last = First;
    while (Last != List.end() && !(IsList && Last->is(tok::comma)))
      Last = skip(Last);
    if (First == Last)
      return fail(*First,
                  Twine("expected ") +
                      (namesMemory(Item.Clause) ? "a variable or a section"
                                                : "an expression") +
                      " in '" + spelling(Item.Clause) + "'");
    if (size_t(Last - First) > MaxArgumentTokens)
      return fail(*First, "this argument has more than " +
                              Twine(MaxArgumentTokens) +
                              " tokens; compute it before the pragma");
    if (Item.Clause == ClauseKind::Group && ++Count > 3)
      return fail(*First, "'group' takes at most three sizes");
    Result.Items.push_back(Item);
    Result.Items.back().Operand = TokenRange(First, Last);
    if (namesMemory(Item.Clause) && !parseSection(Result.Items.back()))
      return false;
    First = Last + 1;
  }
  return true;
}

/// The first ':' that is outside brackets and belongs to no '?'.
const Token *DirectiveParser::findColon(TokenRange Range) const {
  unsigned Questions = 0;
  for (const Token *Tok = Range.begin(); Tok != Range.end(); Tok = skip(Tok)) {
    if (Tok->is(tok::question))
      ++Questions;
    else if (Tok->is(tok::colon) && Questions-- == 0)
      return Tok;
  }
  return nullptr;
}

bool DirectiveParser::parseSection(ParsedItem &Item) {
  TokenRange All = Item.Operand;
  for (const Token *Open = All.begin(); Open != All.end(); Open = skip(Open)) {
    if (Open->isNot(tok::l_square))
      continue;
    const Token *Close = skip(Open) - 1;
    const Token *Colon = findColon(TokenRange(Open + 1, Close));
    if (!Colon)
      continue;
    if (Open == All.begin())
      return fail(*Open, "expected an array before the section");
    if (Colon + 1 == Close)
      return fail(*Close, "expected a count; a section is a[start:count]");
    if (Close != &All.back())
      return fail(Close[1],
                  "expected ',' or ')' after the section; only the last "
                  "subscript can be a range, and it counts whole rows");
    Item.Operand = TokenRange(All.begin(), Open);
    Item.Start = TokenRange(Open + 1, Colon);
    Item.Count = TokenRange(Colon + 1, Close);
  }
  return true;
}

std::variant<ParsedDirective, SyntaxError>
kfe::parseDirective(TokenRange Tokens) {
  return DirectiveParser(Tokens).parse();
}
