package project

import (
	"strings"
	"testing"
)

const acme = "provider: nomad\norganization: 4Acme-corp\nmajor-version: 3\nlanguages: [go]\n"

func parse(t *testing.T, text string) *Project {
	t.Helper()
	p, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func expect(t *testing.T, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}

func TestNamesFollowTheOrganization(t *testing.T) {
	for _, name := range Settings() {
		t.Setenv(string(name), "")
	}
	p := parse(t, acme)
	expect(t, [][2]string{
		{p.RepositoryURL(), "https://github.com/4Acme-corp/pulumi-nomad"},
		{p.GoImportPath(), "github.com/4Acme-corp/pulumi-nomad/sdk/v3/go/nomad"},
		{p.PluginDownloadURL(), "github://api.github.com/4Acme-corp/pulumi-nomad"},
		{p.PyPIName(), "4acme-corp-pulumi-nomad"},
		{p.PythonModule(), "pulumi_nomad"},
		{p.NPMName(), "@4acme-corp/pulumi-nomad"},
		{p.NuGetName(), "_4AcmeCorp.Nomad"},
		{p.JavaPackage(), "io.github._4acme_corp.nomad"},
	})
}

func TestTheEnvironmentWinsOverTheFile(t *testing.T) {
	t.Setenv("PYPI_NAME", "")
	t.Setenv("NPM_NAME", "from-environment")
	p := parse(t, acme+"env: {PYPI_NAME: from-file, NPM_NAME: from-file}\n")
	expect(t, [][2]string{{p.PyPIName(), "from-file"}, {p.NPMName(), "from-environment"}})
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		acme + "template: bridged\n":                           "template",
		acme + "env: {PYPI_NAEM: x}\n":                         "nothing reads env.PYPI_NAEM",
		acme + "env: {PYPI_INDEX_URL: 'http://a:hunter2@b'}\n": "no user or password",
		strings.Replace(acme, "-corp", "--corp", 1):            "organization",
		strings.Replace(acme, "[go]", "[rust]", 1):             `"rust"`,
		strings.Replace(acme, "major-version: 3\n", "", 1):     "major-version",
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error with %q, for:\n%s", err, want, text)
		}
	}
}

func TestVersionSpellings(t *testing.T) {
	p := parse(t, acme)
	for text, python := range map[string]string{
		"3.0.0":                 "3.0.0",
		"3.10.2-beta.11":        "3.10.2b11",
		"3.1.0-rc.1":            "3.1.0rc1",
		p.DevVersion().String(): "3.0.0a0+dev",
	} {
		v, err := p.ParseVersion("v" + text)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, [][2]string{{v.String(), text}, {v.Python(), python}, {v.SDKTag(), "sdk/v" + text}})
	}
	for _, text := range []string{"", "3.0", "3.01.0", "4.0.0", "3.0.0-rc1", "3.0.0-nightly.1", "3.0.0\n"} {
		if _, err := p.ParseVersion(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestTheRepositoryIsFoundFromWithin(t *testing.T) {
	p, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, [][2]string{{p.Provider, "nomad"}})
	t.Chdir(t.TempDir())
	if _, err := Load(); err == nil || !strings.Contains(err.Error(), "inside the repository") {
		t.Errorf("outside a repository: %v", err)
	}
}
