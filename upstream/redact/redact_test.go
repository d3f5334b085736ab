package redact

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMessagesHideWholeSecrets(t *testing.T) {
	r := New(nil)
	r.AddSecrets("app", "pin1", "hunter2", "line\nbreak", "secret", "ab")
	r.AddPublic("app-dev")
	for text, want := range map[string]string{
		`namespace "app-dev" is missing`: `namespace "app-dev" is missing`,
		`the user app is not app-prod`:   `the user [secret] is not [secret]-prod`,
		`what happened to ab?`:           `what happened to ab?`,
		`Meta[pin1] pin1 pin1`:           `Meta[[secret]] [secret] [secret]`,
		`xhunter2x`:                      `x[secret]x`,
		`got "line\nbreak"`:              `got "[secret]"`,
		`already [secret]`:               `already [secret]`,
	} {
		assert.Equal(t, want, r.Message(text))
	}
	assert.Equal(t, "pin1", (*Redactor)(nil).Message("pin1"))
}

func TestQuotesHidePiecesToo(t *testing.T) {
	r := New(nil)
	r.AddSecrets("42")
	r.AddSuspects("first line\nsecond line", "db://app:p@ss-w0rd!@host", "echo starting 42")
	r.AddPublic(`args = ["echo starting ${var.pin}"]`)
	for text, want := range map[string]string{
		"the pin 42 is wrong":      "the pin [secret] is wrong",
		"bad password p@ss-w0rd!.": "bad password [secret].",
		"cut: econd line":          "cut: [secret]",
		"starting up":              "starting up",
	} {
		assert.Equal(t, want, r.Quote(text))
	}
	r.AddSecrets("wrong")
	assert.Equal(t, "the pin [secret] is [secret]", r.Quote("the pin 42 is wrong"), "a remembered quote must not outlive a new secret")
}

func TestOutputHidesTheSecretsOfOtherResources(t *testing.T) {
	update := New(nil)
	New(update).AddSecrets("swordfish", "BEGIN KEY\nMIIEvQIBADANBgkqhkiG9w0B\nEND KEY", "1")
	job := New(update)
	const text = "exit 1: swordfish, ADANBgkqhkiG9w0B"
	assert.Equal(t, "exit 1: [secret], [secret]", job.Output(text))
	assert.Equal(t, text, job.Message(text))
}

func TestNoPieceOfASecretSurvivesAQuote(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(n int) string {
		letters := make([]byte, n)
		for i := range letters {
			letters[i] = "abc:/\n"[random.IntN(6)]
		}
		return string(letters)
	}
	for range 2000 {
		secret, from := "c"+word(20)+"c", random.IntN(10)
		text := word(5) + secret[from:from+piece+random.IntN(5)] + word(5) + secret
		r := New(nil)
		r.AddSuspects(word(3) + secret)
		quote := r.Quote(text)
		for i := 0; i+piece <= len(secret); i++ {
			if run := secret[i : i+piece]; strings.TrimSpace(run) != "" {
				require.NotContains(t, quote, run, "%q", text)
			}
		}
	}
}

// A wait that is stuck describes the same problem every second.
func BenchmarkQuoteAgain(b *testing.B) {
	r := New(nil)
	r.AddSuspects(strings.Repeat("a long template ", 1<<16))
	for b.Loop() {
		r.Quote("${attr.kernel.name} = plan9")
	}
}

func TestWhereSecretsCannotBeSearchedFor(t *testing.T) {
	r := New(nil)
	r.AddPublic(`fail "needs a port"`)
	require.True(t, r.IsPublic("needs a port"))
	require.False(t, r.IsPublic("needs a port, not HUNTER2"))
	require.Equal(t, "Unset variable [secret].", Quotations(`Unset variable "a" b "c".`))
	require.Equal(t, "Invalid expression", Quotations("Invalid expression"))
}
