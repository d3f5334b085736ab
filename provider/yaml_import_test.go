package provider

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
)

func TestAFileWithoutDollarPairsMeansTheSame(t *testing.T) {
	evaluate := func(text string) (string, bool) {
		file, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
		if problems.HasErrors() {
			return "", false
		}
		value, problems := file.Body.(*hclsyntax.Body).Attributes["a"].Expr.Value(nil)
		return value.GoString(), !problems.HasErrors()
	}
	parts := []string{"$", "$$", "$${X}", `${"v"}`, `${"$$"}`, "{", "}", "%%{", "a", " ", `\\`, "é", "\n", "\n  "}
	frames := [][2]string{
		{`a = "`, "\" # $$$ $${\n"}, {"\uFEFFa = <<EOT\n", "\nEOT\n"}, {"/* $$ */\r\na = <<-EOT\r\n  ", "\r\n  EOT\r\n"},
	}
	random, valid := rand.New(rand.NewPCG(5, 6)), 0
	for range 3000 {
		var content string
		for range 1 + random.IntN(6) {
			content += parts[random.IntN(len(parts))]
		}
		frame := frames[random.IntN(len(frames))]
		text := frame[0] + content + frame[1]
		if want, isValid := evaluate(text); isValid {
			valid++
			got, _ := evaluate(withoutDollarPairs(text))
			require.Equal(t, want, got, text)
			require.NotContains(t, withoutDollarPairs(text), "$$", text)
		}
		asJSON, err := json.Marshal(map[string]string{"a": content})
		require.NoError(t, err)
		require.JSONEq(t, string(asJSON), withoutDollarPairs(string(asJSON)))
		require.NotContains(t, withoutDollarPairs(string(asJSON)), "$$")
	}
	require.Greater(t, valid, 1500)
}
