// Feeds any text to the parser of `#pragma kfe`.

#include "annotations/clang/Directive.h"
#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

static std::vector<Token> tokenise(const std::string &Text,
                                   const LangOptions &Language,
                                   IdentifierTable &Words) {
  Lexer Raw({}, Language, Text.data(), Text.data(), Text.data() + Text.size());
  std::vector<Token> Tokens;
  do {
    Token &Tok = Tokens.emplace_back();
    Raw.LexFromRawLexer(Tok);
    if (Tok.is(tok::raw_identifier)) {
      IdentifierInfo &Word = Words.get(Tok.getRawIdentifier());
      Tok.setIdentifierInfo(&Word);
      Tok.setKind(Word.getTokenID());
    }
  } while (Tokens.back().isNot(tok::eof));
  Tokens.back().setKind(tok::eod);
  // Lets AddressSanitizer see a read past the end.
  Tokens.shrink_to_fit();
  return Tokens;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const LangOptions Language;
  static IdentifierTable Words(Language);
  std::string Text(reinterpret_cast<const char *>(Data), Size);
  std::vector<Token> Tokens = tokenise(Text, Language, Words);
  auto Result = kfe::parseDirective(Tokens);
  const auto *Directive = std::get_if<kfe::ParsedDirective>(&Result);
  if (!Directive)
    return 0;

  // The scaffold copies these ranges, and relies on each having an operand.
  for (const kfe::ParsedItem &Item : Directive->Items) {
    if (Item.Operand.empty())
      std::abort();
    for (kfe::TokenRange Range : {Item.Operand, Item.Start, Item.Count})
      if (llvm::any_of(Range, [](const Token &T) { return T.is(tok::eod); }))
        std::abort();
  }
  return 0;
}
