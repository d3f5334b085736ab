package jobspec

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	mebibyte = 1 << 20

	// MaxText is the size limit of a job's text.
	MaxText = 2 * mebibyte
	// MaxNesting is how deep blocks, brackets and templates may nest.
	MaxNesting = 100

	// maxTotal limits the text, the variables and the files together.
	maxTotal = 16 * mebibyte
	// maxOperators limits one expression, because each operator makes its tree one level deeper.
	maxOperators = 1000
	// maxTryNesting is low because try evaluates its arguments twice, at each level.
	maxTryNesting = 12
	// maxExponentDigits keeps out numbers that take minutes to write in full.
	maxExponentDigits = 3
	// maxIterations limits the dynamic blocks that are expanded to find the files that they read.
	maxIterations = 100_000
	// maxFolders limits the search of fileset, which follows links, also in circles.
	maxFolders = 20_000
)

const (
	artifactHint = "Have its tasks fetch large content with an artifact block."
	pathsHint    = "Paths start at `hcl2.baseDir`, or else at the Pulumi project."
)

func checkText(text string) []problem {
	switch {
	case len(text) > MaxText:
		return []problem{{
			summary: fmt.Sprintf("The job is %d bytes long, over the limit of %d MiB", len(text), MaxText/mebibyte),
			hint:    artifactHint,
		}}
	case !utf8.ValidString(text) || strings.HasPrefix(text, "\x00"):
		return []problem{{summary: "The job is not UTF-8 text", hint: "Save it as UTF-8."}}
	case strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)) == "":
		return []problem{{summary: "The job is empty", hint: "Give the text of a job file."}}
	}
	return checkLineEnds(text)
}

// checkLineEnds refuses HCL that is all one line to the lexer, where a comment would hide the rest.
func checkLineEnds(text string) []problem {
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") && !looksLikeJSON(newDocument(text).text) {
		return []problem{{summary: "The lines end in CR alone", hint: "Save the file with LF or CRLF."}}
	}
	return nil
}

func tooLarge() problem {
	return problem{
		summary: fmt.Sprintf("The job is over the limit of %d MiB with its variables and the files that it reads",
			maxTotal/mebibyte),
		hint: artifactHint,
	}
}

func tooDeep(at place) []problem {
	return []problem{{at: at, summary: fmt.Sprintf("Nested more than %d levels deep", MaxNesting)}}
}

var closerOf = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// level is one open bracket, with the totals of those around it.
type level struct {
	closer         hclsyntax.TokenType
	depth, tries   int
	operators      int
	directives     int
	endsAtNewlines bool
}

// checkNesting works on tokens because HCL's parser is recursive, and a stack overflow cannot
// be recovered from, here or in the Nomad server.
func checkNesting(text *document, tokens hclsyntax.Tokens, outermost level) []problem {
	levels := append(make([]level, 0, 8), outermost)
	for i, token := range tokens {
		top := &levels[len(levels)-1]
		at := text.at(token.Range.Start.Byte)
		top.count(token, wordAfter(tokens, i))
		if closer, opens := closerOf[token.Type]; opens {
			inner := level{closer: closer, depth: top.depth + top.directives + 1, tries: top.tries}
			inner.endsAtNewlines = token.Type == hclsyntax.TokenOBrace && wordAfter(tokens, i) != "for"
			if token.Type == hclsyntax.TokenOParen && i > 0 && string(tokens[i-1].Bytes) == "try" {
				inner.tries++
			}
			levels = append(levels, inner)
			top = &levels[len(levels)-1]
		} else if token.Type == top.closer && len(levels) > 1 {
			levels = levels[:len(levels)-1]
		}
		switch {
		case top.depth > MaxNesting:
			return tooDeep(at)
		case top.tries > maxTryNesting:
			return []problem{{at: at, summary: fmt.Sprintf("try is nested more than %d levels deep", maxTryNesting),
				hint: "One try takes any number of alternatives."}}
		case top.operators > maxOperators:
			return []problem{{at: at, summary: fmt.Sprintf("An expression has more than %d operators", maxOperators),
				hint: "Split it into locals."}}
		case token.Type == hclsyntax.TokenNumberLit && exponentDigits(token.Bytes) > maxExponentDigits:
			return []problem{{at: at, summary: "The exponent of a number is out of range"}}
		}
	}
	return nil
}

func (l *level) count(token hclsyntax.Token, nextWord string) {
	switch token.Type {
	case hclsyntax.TokenComma:
		l.operators = 0
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if l.endsAtNewlines && endsLine(token) {
			l.operators = 0
		}
	case hclsyntax.TokenTemplateControl:
		switch nextWord {
		case "if", "for":
			l.directives++
		case "endif", "endfor":
			l.directives = max(l.directives-1, 0)
		}
	case hclsyntax.TokenQuestion, hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus,
		hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenDot, hclsyntax.TokenOBrack:
		l.operators++
	}
}

func endsLine(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenNewline ||
		token.Type == hclsyntax.TokenComment && bytes.HasSuffix(token.Bytes, []byte("\n"))
}

// wordAfter returns the keyword that follows an opening brace or the start of a directive.
func wordAfter(tokens hclsyntax.Tokens, i int) string {
	if tokens[i].Type != hclsyntax.TokenOBrace && tokens[i].Type != hclsyntax.TokenTemplateControl {
		return ""
	}
	for _, token := range tokens[i+1:] {
		switch token.Type {
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		case hclsyntax.TokenIdent:
			return string(token.Bytes)
		default:
			return ""
		}
	}
	return ""
}

func exponentDigits(number []byte) int {
	e := bytes.IndexAny(number, "eE")
	if e < 0 {
		return 0
	}
	return len(bytes.TrimLeft(number[e+1:], "+-0"))
}
