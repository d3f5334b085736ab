package jobspec

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL's lexer and parser allocate some 600 bytes for each byte of a file, most of it to grow one
// list of tokens. So a job is read in pieces: the lines that only open or close a block, or set a
// plain value, are recognized here, and HCL gets each other item by itself.

// largeJob is the size in bytes above which only the items that the outline needs are parsed. A
// mistake in another is then left for the cluster to report.
const largeJob = 64 << 10

const (
	identifier = `[A-Za-z_][\w-]*`
	lineEnd    = `[ \t]*(?:(?:#|//).*)?\r?\n?$`
)

var (
	blankLine   = regexp.MustCompile(`^` + lineEnd)
	openingLine = regexp.MustCompile(`^[ \t]*` + identifier + `(?:[ \t]+(?:"[\w.:/-]+"|` + identifier + `))*[ \t]*\{` + lineEnd)
	closingLine = regexp.MustCompile(`^[ \t]*\}` + lineEnd)
	// plainLine sets an attribute to a word or a whole number, in which there is nothing to check.
	plainLine = regexp.MustCompile(`^[ \t]*` + identifier + `[ \t]*=[ \t]*(?:"[^"\\$%\r\n]*"|\d+|true|false)` + lineEnd)
	exponent  = regexp.MustCompile(`[\d.][eE]`)
)

// openBlock is a block whose closing line is still to come. Its body is nil until it holds something.
type openBlock struct {
	line   string
	offset int
	body   *hclsyntax.Body
}

type pieceReader struct {
	text []byte
	// open starts with the file itself.
	open []openBlock
	// edits flatten the text so far, and make it longer by growth.
	edits  []edit
	growth int
}

// readInPieces returns what makeSafe and the parser would, less parts of the job block that
// call no function of interest. It gives up on any mistake, which they will then word.
func readInPieces(text *document) (safe *document, body *hclsyntax.Body, ok bool) {
	r := &pieceReader{text: []byte(text.text), open: []openBlock{{body: &hclsyntax.Body{}}}}
	for start := 0; start < len(text.text); {
		end := endOfLine(text.text, start)
		switch line := text.text[start:end]; {
		case closingLine.MatchString(line) && len(r.open) > 1:
			r.closeBlock(start + r.growth + strings.IndexByte(line, '}'))
		case openingLine.MatchString(line) && len(r.open) <= MaxNesting:
			r.open = append(r.open, openBlock{line: line, offset: start + r.growth})
		case blankLine.MatchString(line), plainLine.MatchString(line) && !r.needs(line):
		case r.parses(line) && r.withinLimits(line) && r.parse(line, start):
		default:
			if end, ok = r.readItem(text, start); !ok {
				return nil, nil, false
			}
		}
		start = end
	}
	return text.rewrite(r.edits), r.open[0].body, len(r.open) == 1
}

func endOfLine(text string, from int) int {
	if length := strings.IndexByte(text[from:], '\n'); length >= 0 {
		return from + length + 1
	}
	return len(text)
}

func (r *pieceReader) needs(item string) bool {
	inJob := len(r.open) > 1 && strings.HasPrefix(strings.TrimSpace(r.open[1].line), "job")
	return !inJob || strings.Contains(item, "for_each") || strings.Contains(item, "iterator") ||
		mayCall(item, fileFunctions) || mayCall(item, volatileFunctions)
}

func (r *pieceReader) parses(item string) bool { return len(r.text) <= largeJob || r.needs(item) }

// withinLimits saves lexing a line twice: each level of nesting and each piece of a template takes a byte.
func (r *pieceReader) withinLimits(line string) bool {
	return len(r.open)+len(line) <= MaxNesting && !strings.Contains(line, "try") && !exponent.MatchString(line)
}

func (r *pieceReader) closeBlock(brace int) {
	closed := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	if closed.body == nil && len(r.open) > 1 {
		return
	}
	header, _, _ := strings.Cut(closed.line, "{")
	words := strings.Fields(strings.ReplaceAll(header, `"`, " "))
	block := &hclsyntax.Block{Type: words[0], Labels: words[1:], Body: closed.body}
	if block.Body == nil {
		block.Body = &hclsyntax.Body{}
	}
	block.TypeRange = rangeAt(closed.offset + strings.Index(header, words[0]))
	block.OpenBraceRange, block.CloseBraceRange = rangeAt(closed.offset+len(header)), rangeAt(brace)
	outer := &r.open[len(r.open)-1]
	if outer.body == nil {
		outer.body = &hclsyntax.Body{}
	}
	outer.body.Blocks = append(outer.body.Blocks, block)
}

func rangeAt(offset int) hcl.Range {
	return hcl.Range{Filename: nativeName, Start: hcl.Pos{Byte: offset}}
}

// parse adds the item that is at start to the innermost open block, unless it has a mistake.
func (r *pieceReader) parse(text string, start int) bool {
	file, diags := hclsyntax.ParseConfig([]byte(text), nativeName, hcl.Pos{Line: 1, Column: 1, Byte: start + r.growth})
	if diags.HasErrors() {
		return false
	}
	item, into := file.Body.(*hclsyntax.Body), &r.open[len(r.open)-1]
	if into.body == nil {
		into.body = item
		return true
	}
	into.body.Blocks = append(into.body.Blocks, item.Blocks...)
	for name, attribute := range item.Attributes {
		if into.body.Attributes[name] != nil {
			return false
		}
		if into.body.Attributes == nil {
			into.body.Attributes = hclsyntax.Attributes{}
		}
		into.body.Attributes[name] = attribute
	}
	return true
}

// readItem reads the attribute, comment or whole block at start, and returns where it ends.
func (r *pieceReader) readItem(text *document, start int) (end int, ok bool) {
	tokens := r.lexItem(text.text, start)
	if tokens == nil {
		return 0, false
	}
	end = start + tokens[len(tokens)-1].Range.End.Byte
	item := &document{text: text.text[start:end]}
	if checkNesting(item, tokens, level{depth: len(r.open) - 1, endsAtNewlines: true}) != nil {
		return 0, false
	}
	edits := flatten(tokens, false, longTemplate)
	flat := item.rewrite(edits).text
	if r.parses(item.text) && !r.parse(flat, start) {
		return 0, false
	}
	for _, e := range edits {
		r.edits = append(r.edits, edit{start + e.Start, start + e.End, e.Text})
	}
	r.growth += len(flat) - len(item.text)
	return end, true
}

// lexItem lexes ever more lines from start, until they hold a whole item. It returns that item's
// tokens, or nil if there is a mistake.
func (r *pieceReader) lexItem(text string, start int) hclsyntax.Tokens {
	for end := endOfLine(text, start); ; {
		tokens, diags := hclsyntax.LexConfig(r.text[start:end], "", hcl.InitialPos)
		count := lengthOfItem(tokens, end == len(text))
		switch last := tokens[max(len(tokens)-2, 0)]; {
		case count > 0 && diags.HasErrors() && diags[0].Subject.Start.Byte < tokens[count-1].Range.End.Byte:
			return nil
		case count > 0:
			return tokens[:count]
		case end == len(text):
			return nil
		case last.Type == hclsyntax.TokenOHeredoc:
			end = endOfHeredoc(text, end, strings.TrimSpace(strings.TrimLeft(string(last.Bytes), "<-")))
		default:
			end = endOfLine(text, min(start+2*(end-start), len(text)))
		}
	}
}

// endOfHeredoc is only a good guess at how much to lex.
func endOfHeredoc(text string, from int, marker string) int {
	for line := range strings.Lines(text[from:]) {
		if from += len(line); strings.TrimSpace(line) == marker {
			break
		}
	}
	return from
}

// lengthOfItem counts the tokens up to the first end of a line outside all brackets. It is 0 if there is none.
func lengthOfItem(tokens hclsyntax.Tokens, atEndOfFile bool) int {
	var closers []hclsyntax.TokenType
	for i, token := range tokens {
		closer, opens := closerOf[token.Type]
		switch {
		case opens:
			closers = append(closers, closer)
		case token.Type == hclsyntax.TokenSlash && tokens[i+1].Type == hclsyntax.TokenStar:
			return 0 // a comment whose end is in later lines
		case len(closers) > 0:
			if token.Type == closers[len(closers)-1] {
				closers = closers[:len(closers)-1]
			}
		case token.Type == hclsyntax.TokenCBrace:
			return 0 // it closes a block that the item did not open
		case endsLine(token), token.Type == hclsyntax.TokenEOF && atEndOfFile:
			return i + 1
		}
	}
	return 0
}
