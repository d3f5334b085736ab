package run

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheProvidersOfOneCommandShareTheirRows(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PULUMI_HOME", home)
	t.Setenv("TMPDIR", filepath.Join(home, "absent"))
	one, other, stranger := NewTable("engine"), NewTable("engine"), NewTable("another engine")
	one.Edit("a", func(row *Row) {
		row.Add(Holds, "object")
		row.Inputs = resource.PropertyMap{"password": resource.NewProperty("hunter2")}
	})
	other.Edit("b", func(row *Row) { row.Add(Holds, "object") })
	assert.Len(t, one.Find(Holds, "object"), 2)
	assert.Empty(t, one.Find(Wants, "object"))
	assert.Empty(t, stranger.Find(Holds, "object"))

	other.Edit("b", func(row *Row) { delete(row.Facts, Holds) })
	found := one.Find(Holds, "object")
	require.Len(t, found, 1)
	assert.Equal(t, resource.URN("a"), found[0].URN)

	info, err := os.Stat(one.folder)
	require.NoError(t, err)
	assert.Zero(t, info.Mode().Perm()&0o077)
	written, err := os.ReadFile(one.own.Name())
	require.NoError(t, err)
	assert.NotContains(t, string(written), "hunter2")

	one.Close()
	other.Close()
	assert.NoDirExists(t, one.folder)
}

func TestTheFolderOfAKilledCommandGoesAfterAWeek(t *testing.T) {
	t.Setenv("PULUMI_HOME", t.TempDir())
	killed, running, ending := NewTable("killed"), NewTable("running"), NewTable("ending")
	for _, table := range []*Table{killed, running, ending} {
		require.NoError(t, table.Unshared())
	}
	require.NoError(t, killed.own.Close())
	require.NoError(t, os.Chtimes(killed.folder, time.Time{}, time.Now().Add(-longestCommand-time.Hour)))
	ending.Close()
	assert.NoDirExists(t, killed.folder)
	assert.DirExists(t, running.folder)
	running.Close()
}

func TestATableThatCannotBeSharedStillServesItsOwnProvider(t *testing.T) {
	t.Setenv("PULUMI_HOME", os.DevNull)
	table := NewTable("engine")
	table.Edit("a", func(row *Row) { row.Add(Holds, "object") })
	assert.Len(t, table.Find(Holds, "object"), 1)
	assert.Error(t, table.Unshared())
}

func TestANoteIsForOneObjectAndOneDay(t *testing.T) {
	t.Setenv("PULUMI_HOME", t.TempDir())
	note := FindNote("urn", "here", "app")
	note.Making, note.Joined = time.Now(), "mark"
	note.Save()
	assert.NotZero(t, FindNote("urn", "here", "app").Making)
	assert.Zero(t, FindNote("urn", "there", "app").Making)
	assert.Empty(t, FindNote("urn", "here", "renamed").Joined)

	note.Making = time.Now().Add(-noteLife - time.Minute)
	note.Save()
	assert.Zero(t, FindNote("urn", "here", "app").Making)
	assert.Equal(t, "mark", FindNote("urn", "here", "app").Joined)
}

func TestTheCommandLineIsReadHoweverASystemQuotesIt(t *testing.T) {
	for line, stack := range map[string]string{
		`pulumi up --replace urn:pulumi:dev::p::t::my "job"`:                                 "",
		`pulumi up --replace=urn:pulumi:dev::p::t::a b -s acme/p/dev`:                        "acme/p/dev",
		`"C:\Program Files\pulumi.exe" up "--target-replace" "urn \"x\"" --stack "acme/dev"`: "acme/dev",
		`pulumi up -m not --stack prod --stack=dev --replace **`:                             "dev",
		`pulumi up -ys acme/dev --replace urn`:                                               "acme/dev",
	} {
		cli, want := CLI{Line: line}, []string{"stack", "export", "--non-interactive"}
		if stack != "" {
			want = append(want, "--stack", stack)
		}
		assert.True(t, cli.MayReplace(), line)
		assert.Equal(t, want, cli.exportArguments("dev"), line)
	}
	assert.False(t, CLI{Line: "pulumi up --yes"}.MayReplace())
	t.Setenv("PULUMI_OPTION_REPLACE", "urn")
	assert.True(t, CLI{Line: "pulumi up --yes"}.MayReplace())
}

func TestOnlyPulumisCLIIsAskedForTheState(t *testing.T) {
	_, err := CLI{Program: "/usr/bin/debugger"}.State("dev")
	assert.ErrorContains(t, err, "not by Pulumi's CLI")
}
