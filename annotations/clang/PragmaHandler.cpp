// Replaces each `#pragma kfe` by a scaffold or, under -E, prints it again.

#include "annotations/clang/Scaffold.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace kfe;

namespace {

class KFEPragmaHandler : public PragmaHandler {
public:
  KFEPragmaHandler() : PragmaHandler("kfe") {}
  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &) override;

private:
  void reprint(Preprocessor &PP, SourceLocation Location, TokenRange Tokens);
};

} // namespace

static void enterTokens(Preprocessor &PP, TokenRange Tokens, bool Expand) {
  auto Owned = std::make_unique<Token[]>(Tokens.size());
  llvm::copy(Tokens, Owned.get());
  PP.EnterTokenStream(std::move(Owned), Tokens.size(), !Expand,
                      /*IsReinject=*/false);
}

/// Reads the rest of the pragma with its `eod`, and expands macros in it. KFE's
/// own words are exempt: a program may well define `max` or `data`.
static std::vector<Token> readTokens(Preprocessor &PP) {
  std::vector<Token> Tokens;
  int Depth = 0;
  do {
    PP.LexUnexpandedToken(Tokens.emplace_back());
    Token &Tok = Tokens.back();
    Depth += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
    auto Previous = Tokens.rbegin() + 1;
    bool IsOperator = Depth == 1 && Tokens.size() > 2 &&
                      Previous[0].is(tok::l_paren) &&
                      Previous[1].is(tok::identifier) &&
                      Previous[1].getIdentifierInfo()->isStr("reduction");
    const IdentifierInfo *Word = Tok.getIdentifierInfo();
    if (Word && (Depth == 0 || IsOperator) && isReservedWord(Word->getName()))
      Tok.setFlag(Token::DisableExpand);
  } while (Tokens.back().isNot(tok::eod));

  enterTokens(PP, Tokens, /*Expand=*/true);
  Tokens.clear();
  do
    PP.Lex(Tokens.emplace_back());
  while (Tokens.back().isNot(tok::eod));
  return Tokens;
}

/// Has the preprocessor meet `_Pragma(Text)` next, and then \p Further.
static void enterPragmaOperator(Preprocessor &PP, SourceLocation Location,
                                const std::string &Text,
                                ArrayRef<tok::TokenKind> Further = {}) {
  SmallVector<tok::TokenKind> Kinds = {tok::identifier, tok::l_paren,
                                       tok::string_literal, tok::r_paren};
  llvm::append_range(Kinds, Further);
  std::vector<Token> Copy(Kinds.size());
  for (auto [Tok, Kind] : llvm::zip(Copy, Kinds)) {
    Tok.startToken();
    Tok.setKind(Kind);
    Tok.setLocation(Location);
  }
  Copy[0].setIdentifierInfo(PP.getIdentifierInfo("_Pragma"));
  PP.CreateString('"' + Lexer::Stringify(Text) + '"', Copy[2]);
  enterTokens(PP, Copy, /*Expand=*/true);
}

/// -E prints only the pragmas that nobody handles, and as they were written. So
/// this handler steps aside while the preprocessor reads an expanded copy.
void KFEPragmaHandler::reprint(Preprocessor &PP, SourceLocation Location,
                               TokenRange Tokens) {
  std::string Text = "kfe";
  const Token *Previous = nullptr;
  for (const Token &Tok : Tokens.drop_back()) {
    // Tokens that macros have brought together must not merge.
    if (!Previous || Tok.hasLeadingSpace() ||
        Previous->getEndLoc() != Tok.getLocation())
      Text += ' ';
    Text += PP.getSpelling(Tok);
    Previous = &Tok;
  }

  enterPragmaOperator(PP, Location, Text, {tok::semi});
  PP.RemovePragmaHandler(this);
  Token Semicolon;
  PP.Lex(Semicolon);
  PP.AddPragmaHandler(this);
}

/// Whether the text after \p End plainly starts no statement. The parser would
/// say so too, but in terms of the scaffold.
static bool lacksStatement(Preprocessor &PP, const Token &End) {
  const SourceManager &Sources = PP.getSourceManager();
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(End.getLocation());
  StringRef Text = Sources.getBufferData(File);
  Token Next;
  Lexer(Sources.getLocForStartOfFile(File), PP.getLangOpts(), Text.begin(),
        Text.begin() + Offset, Text.end())
      .LexFromRawLexer(Next);
  if (Next.is(tok::raw_identifier))
    PP.LookUpIdentifierInfo(Next);
  return Next.isSimpleTypeSpecifier(PP.getLangOpts()) ||
         Next.isOneOf(tok::r_brace, tok::kw_auto, tok::kw_const, tok::kw_static,
                      tok::kw_extern, tok::kw_inline, tok::kw_struct,
                      tok::kw_template);
}

static SyntaxError missingStatement(DirectiveKind Kind, SourceLocation At) {
  StringRef Wanted = Kind == DirectiveKind::Parallel ? "a 'for' loop"
                     : Kind == DirectiveKind::Serial ? SerialPlaces
                     : Kind == DirectiveKind::Atomic
                         ? "an update, not a declaration"
                         : "a statement or block, not a declaration";
  return {At,
          ("'" + spelling(Kind) + "' must come right before " + Wanted).str()};
}

static void report(Preprocessor &PP, const SyntaxError &Failure) {
  PP.Diag(Failure.Location, PP.getDiagnostics().getCustomDiagID(
                                DiagnosticsEngine::Error, "kfe: %0"))
      << Failure.Message;
}

/// Returns the tokens for `serial`, which precedes a statement or a function.
static std::vector<Token> writeSerial(Preprocessor &PP, SourceLocation At) {
  std::vector<Token> Written;
  Token Next;
  // A template's attributes follow its parameters.
  auto LexPastParameters = [&] {
    for (int Angles = 0, Parentheses = 0; Next.isNot(tok::eof);) {
      Written.push_back(Next);
      PP.Lex(Next);
      if (Written.size() > 1 && Angles <= 0)
        return;
      Parentheses += Next.is(tok::l_paren) - Next.is(tok::r_paren);
      if (Parentheses == 0)
        Angles += Next.is(tok::less) - Next.is(tok::greater) -
                  2 * Next.is(tok::greatergreater);
    }
  };
  PP.Lex(Next);
  if (Next.is(tok::kw_template))
    LexPastParameters();
  // Another pragma leaves an annotation or a scaffold.
  const bool IsStatement =
      Next.isAnnotation() ||
      Next.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do, tok::kw_if,
                   tok::kw_switch, tok::kw_try, tok::l_brace);
  if (Next.isOneOf(tok::eof, tok::r_brace))
    report(PP, missingStatement(DirectiveKind::Serial, At));
  else
    llvm::append_range(Written,
                       IsStatement
                           ? writeScaffold({DirectiveKind::Serial, {}}, At, PP)
                           : writeSerialAttribute(At, PP));
  Written.push_back(Next);
  return Written;
}

void KFEPragmaHandler::HandlePragma(Preprocessor &PP,
                                    PragmaIntroducer Introducer, Token &) {
  std::vector<Token> Tokens = readTokens(PP);
  if (PP.isPreprocessedOutput())
    return reprint(PP, Introducer.Loc, Tokens);

  auto Parsed = parseDirective(Tokens);
  const auto *Directive = std::get_if<ParsedDirective>(&Parsed);
  if (Directive && Directive->Kind == DirectiveKind::Serial) {
    // Looking ahead may end the file, whose lexer is still at work on a `#`.
    if (Introducer.Kind == PIK_HashPragma)
      return enterPragmaOperator(PP, Introducer.Loc, "kfe serial");
    return enterTokens(PP, writeSerial(PP, Introducer.Loc), /*Expand=*/false);
  }
  if (Directive && !standsAlone(Directive->Kind) &&
      Introducer.Kind == PIK_HashPragma && lacksStatement(PP, Tokens.back()))
    Parsed = missingStatement(Directive->Kind, Introducer.Loc);
  if (const auto *Failure = std::get_if<SyntaxError>(&Parsed))
    return report(PP, *Failure);
  enterTokens(
      PP, writeScaffold(std::get<ParsedDirective>(Parsed), Introducer.Loc, PP),
      /*Expand=*/false);
}

static const PragmaHandlerRegistry::Add<KFEPragmaHandler>
    Registration("kfe", "Reads #pragma kfe");
