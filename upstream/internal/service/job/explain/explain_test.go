package explain

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

func TestMask(t *testing.T) {
	mask := &Mask{
		Secrets:  []string{"pin", "first line\nsecond line", ""},
		Suspects: []string{"db://app:p@ss-w0rd!@host", "echo starting pin"},
		Public:   []string{`args = ["echo starting ${var.pin}"]`},
	}
	for text, want := range map[string]string{
		"the pin is wrong":         "the [secret] is wrong",
		"bad password p@ss-w0rd!.": "bad password [secret].",
		"cut: econd line":          "cut: [secret]",
		"starting up":              "starting up",
	} {
		require.Equal(t, want, mask.Apply(text))
	}
	require.Equal(t, "pin", (*Mask)(nil).Apply("pin"))
}

func TestNoPieceOfASecretSurvivesAMask(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(n int) string {
		letters := make([]byte, n)
		for i := range letters {
			letters[i] = "abc:/\n"[random.IntN(6)]
		}
		return string(letters)
	}
	for range 2000 {
		secret := "c" + word(20)
		from := random.IntN(10)
		text := word(5) + secret[from:from+window+random.IntN(5)] + word(5) + secret
		masked := (&Mask{Suspects: []string{word(3) + secret}}).Apply(text)
		for i := 0; i+window <= len(secret); i++ {
			if piece := secret[i : i+window]; strings.TrimSpace(piece) != "" {
				require.NotContains(t, masked, piece, "%q", text)
			}
		}
	}
}

func TestChanges(t *testing.T) {
	long := strings.Repeat("x", 200)
	edited := func(name, before, after string) *api.FieldDiff {
		return &api.FieldDiff{Type: "Edited", Name: name, Old: before, New: after}
	}
	diff := &api.JobDiff{TaskGroups: []*api.TaskGroupDiff{
		{Type: "Added", Name: "new", Fields: []*api.FieldDiff{{Type: "Added", Name: "Count", New: "1"}}},
		{
			Type: "Edited", Name: "web", Fields: []*api.FieldDiff{edited("Count", "1", "2")},
			Objects: []*api.ObjectDiff{{Type: "Edited", Name: "Scaling", Fields: []*api.FieldDiff{{Type: "None", Name: "Max"}}}},
			Tasks: []*api.TaskDiff{{
				Type: "Edited", Name: "main", Fields: []*api.FieldDiff{edited("KillTimeout", "5000000000", "90000000000")},
				Objects: []*api.ObjectDiff{{Name: "Template", Fields: []*api.FieldDiff{edited("Data", long+"a", long+"\n")}}},
			}},
		},
	}}
	require.Equal(t, []string{
		`+ group "new"`,
		`~ group "web" Count: 1 => 2`,
		`~ group "web" task "main" KillTimeout: 5s => 1m30s`,
		`~ group "web" task "main" Template.Data: "...` + long[:20] + `a" => "...` + long[:20] + `\n"`,
	}, Changes(diff, nil))
	require.Equal(t, []string{
		`+ group "new"`, `~ group "web" Count: 1 => 2`, `~ group "web" task "main" KillTimeout`, `~ group "web" task "main" Template.Data`,
	}, Changes(diff, &Mask{}))
}
