package verbatim

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func TestAnyTextSurvivesNormalising(t *testing.T) {
	parts := []string{"e", "\u0301", "\u0323", "é", "\u2126", "\u1100", "\u1161", mark, "5f;", "_", "__", "🎉", "\n", ";"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		var text string
		for range random.IntN(7) {
			text += parts[random.IntN(len(parts))]
		}
		require.Equal(t, text, Restore(norm.NFC.String(Escape(text))))
		require.Equal(t, text, Restore(norm.NFC.String(EscapeKey(text))))
		require.False(t, strings.HasPrefix(EscapeKey(text), "__"))
	}
}

func TestOrdinaryTextIsNotEscaped(t *testing.T) {
	require.Equal(t, "__café 🎉", Escape("__café 🎉"))
	require.Equal(t, "_café", EscapeKey("_café"))
}
