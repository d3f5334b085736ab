// Package guides follows the tutorial and the guides as a reader would. In a page,
//
//   - a block whose paragraph ends in "`name`:" is a file to save;
//   - a block of sh is run, and a line of it that ends in "# fails" must fail;
//   - each line of a block of text is in what the last commands printed, with "…" for anything;
//   - other blocks, such as console, are only read.
package guides

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type block struct{ file, language, text string }

var (
	fenced   = regexp.MustCompile("(?s)(?:`([\\w./-]+)`:\n\n)?```(\\w+)\n(.*?)```")
	mustFail = regexp.MustCompile(`(?m)^(.+?) +# fails$`)
)

func blocksOf(page string) []block {
	var blocks []block
	for _, found := range fenced.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block{file: found[1], language: found[2], text: found[3]})
	}
	return blocks
}

func script(commands string) string {
	return mustFail.ReplaceAllString(commands, `if $1; then echo "That should have failed."; exit 1; fi`)
}

func printed(line string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(line)), " … ", ".*"))
}

func TestAPageIsReadAsItsConventionsSay(t *testing.T) {
	blocks := blocksOf("Save as `a.hcl`:\n\n```hcl\njob\n```\n\nRun `b`.\n\n```sh\nfalse   # fails\n```\n")
	assert.Equal(t, []block{{"a.hcl", "hcl", "job\n"}, {"", "sh", "false   # fails\n"}}, blocks)
	assert.Contains(t, script(blocks[1].text), "if false; then")
	assert.Regexp(t, printed("  1 (a) … b\n"), "x 1 (a), then b")
	assert.NotRegexp(t, printed("1 (a) … b"), "1 (a)\nb")
}
