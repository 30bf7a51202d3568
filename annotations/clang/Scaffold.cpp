#include "annotations/clang/Scaffold.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace kfe;

namespace {

class TokenWriter {
public:
  TokenWriter(Preprocessor &PP, SourceLocation Location)
      : PP(PP), Location(Location) {}

  /// Clang's own errors about the tokens that follow will point here.
  void moveTo(SourceLocation Next) { Location = Next; }

  void add(std::initializer_list<tok::TokenKind> Kinds) {
    for (tok::TokenKind Kind : Kinds) {
      Token &Tok = Tokens.emplace_back();
      Tok.startToken();
      Tok.setKind(Kind);
      Tok.setLocation(Location);
    }
  }

  void word(StringRef Text) {
    IdentifierInfo *Word = PP.getIdentifierInfo(Text);
    add({Word->getTokenID()});
    Tokens.back().setIdentifierInfo(Word);
  }

  void literal(tok::TokenKind Kind, const Twine &Text) {
    add({Kind});
    PP.CreateString(Text.str(), Tokens.back(), Location, Location);
  }

  void number(int Value) { literal(tok::numeric_constant, Twine(Value)); }

  void parenthesised(TokenRange Expression) {
    add({tok::l_paren});
    if (Expression.empty())
      number(0);
    llvm::append_range(Tokens, Expression);
    add({tok::r_paren});
  }

  /// Writes `(void)(...);`.
  void discard(llvm::function_ref<void()> WriteExpression) {
    add({tok::l_paren});
    word("void");
    add({tok::r_paren, tok::l_paren});
    WriteExpression();
    add({tok::r_paren, tok::semi});
  }

  /// Writes `(void)(PREFIX(EXPRESSION));`.
  void discard(std::initializer_list<tok::TokenKind> Prefix,
               TokenRange Expression) {
    if (!Expression.empty())
      moveTo(Expression.front().getLocation());
    discard([&] {
      add(Prefix);
      parenthesised(Expression);
    });
  }

  std::vector<Token> take() { return std::move(Tokens); }

private:
  Preprocessor &PP;
  SourceLocation Location;
  std::vector<Token> Tokens;
};

} // namespace

static void writeItem(TokenWriter &Out, const ParsedItem &Item) {
  Out.moveTo(Item.Operand.front().getLocation());
  Out.add({tok::l_brace});
  Out.discard([&] { Out.number(int(Item.Clause)); });
  Out.discard([&] { Out.number(int(Item.Operator)); });
  if (!Item.Count.empty()) {
    Out.discard([&] {
      Out.parenthesised(Item.Operand);
      Out.add({tok::l_square});
      Out.number(0);
      Out.add({tok::r_square});
    });
    Out.discard({tok::plus}, Item.Start);
    Out.discard({tok::plus}, Item.Count);
  } else if (namesMemory(Item.Clause)) {
    Out.discard({}, Item.Operand);
  } else if (Item.Clause == ClauseKind::Name) {
    Out.discard([&] {
      Out.literal(tok::string_literal,
                  "\"" + Item.Operand[0].getIdentifierInfo()->getName() + "\"");
    });
  } else if (Item.Clause == ClauseKind::If) {
    Out.discard({tok::exclaim, tok::exclaim}, Item.Operand);
  } else {
    Out.discard({tok::plus}, Item.Operand);
  }
  Out.add({tok::r_brace});
}

std::vector<Token> kfe::writeScaffold(const ParsedDirective &Directive,
                                      SourceLocation Location,
                                      Preprocessor &PP) {
  TokenWriter Out(PP, Location);
  Out.word("if");
  // The second pair of parentheses silences -Wunreachable-code.
  Out.add({tok::l_paren});
  Out.parenthesised({});
  Out.add({tok::r_paren, tok::l_brace});
  Out.word("int");
  Out.word(ScaffoldVariable);
  Out.add({tok::equal});
  Out.number(int(Directive.Kind));
  Out.add({tok::semi});
  Out.discard([&] { Out.word(ScaffoldVariable); });
  for (const ParsedItem &Item : Directive.Items)
    writeItem(Out, Item);
  Out.add({tok::r_brace});
  // An `else` with no location is never called dangling or misleading.
  Out.moveTo({});
  Out.word("else");
  Out.moveTo(Location);
  if (standsAlone(Directive.Kind))
    Out.add({tok::l_brace, tok::r_brace});
  return Out.take();
}

std::vector<Token> kfe::writeSerialAttribute(SourceLocation Location,
                                             Preprocessor &PP) {
  // The plugin looks for directives only once this name is known.
  PP.getIdentifierInfo(ScaffoldVariable);
  TokenWriter Out(PP, Location);
  Out.word("__attribute__");
  Out.add({tok::l_paren, tok::l_paren});
  Out.word("annotate");
  Out.add({tok::l_paren});
  Out.literal(tok::string_literal, "\"" + SerialAnnotation + "\"");
  Out.add({tok::r_paren, tok::r_paren, tok::r_paren});
  return Out.take();
}

static Expr *discarded(Stmt *S) {
  return cast<CastExpr>(cast<Expr>(S)->IgnoreImplicit())
      ->getSubExpr()
      ->IgnoreParenImpCasts();
}

template <typename Enum> static Enum enumerator(const Expr *Literal) {
  return Enum(cast<IntegerLiteral>(Literal)->getValue().getZExtValue());
}

std::optional<Scaffold> kfe::readScaffold(Stmt *S) {
  auto *If = dyn_cast<IfStmt>(S);
  auto *Block = If ? dyn_cast<CompoundStmt>(If->getThen()) : nullptr;
  auto *First =
      Block ? dyn_cast_or_null<DeclStmt>(Block->body_front()) : nullptr;
  auto *Variable = First ? dyn_cast<VarDecl>(*First->decl_begin()) : nullptr;
  if (!Variable || !Variable->getIdentifier() ||
      Variable->getName() != ScaffoldVariable)
    return std::nullopt;

  Scaffold Result{
      enumerator<DirectiveKind>(Variable->getInit()), If, Variable, {}};
  for (Stmt *Child : llvm::drop_begin(Block->body(), 2)) {
    auto Parts = llvm::map_to_vector(Child->children(), discarded);
    Parts.resize(5);
    Result.Items.push_back({enumerator<ClauseKind>(Parts[0]),
                            enumerator<ReductionOperator>(Parts[1]), Parts[2],
                            Parts[3], Parts[4]});
  }
  return Result;
}
