package sandbox

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/puluminomad/pulumi-nomad/internal/project"
)

// Passphrase encrypts the secrets of throwaway stacks.
const Passphrase = "sandbox"

// Programs names the programs of a Pulumi environment, by their paths in bin/.
type Programs struct{ CLI, YAMLHost, Plugin string }

// PulumiEnv makes a Pulumi home and a state backend under dir, installs the plugin from bin/ there,
// and returns the whole environment for Pulumi commands.
func PulumiEnv(dir string) ([]string, error) {
	// `make test_race` names a plugin with the race detector.
	return Programs{Plugin: os.Getenv("PLUGIN_UNDER_TEST")}.Env(dir)
}

// Env is PulumiEnv with other programs. An empty name stands for the usual one.
func (p Programs) Env(dir string) ([]string, error) {
	cli, err := Bin(cmp.Or(p.CLI, "pulumi"))
	if err != nil {
		return nil, err
	}
	home := filepath.Join(dir, "home")
	if err := p.installPlugins(home); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(BackendDir(dir), 0o700); err != nil {
		return nil, err
	}
	return append(Environ(),
		"PATH="+toolPath(dir)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"PULUMI_HOME="+home,
		"PULUMI_BACKEND_URL=file://"+filepath.ToSlash(BackendDir(dir)),
		"PULUMI_CONFIG_PASSPHRASE="+Passphrase,
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"PULUMI_DISABLE_REGISTRY_RESOLVE=true",
	), link(cli, toolPath(dir))
}

// BackendDir is where the environment of PulumiEnv keeps its stacks.
func BackendDir(dir string) string { return filepath.Join(dir, "state") }

// toolPath holds the CLI without the rest of bin/, since it warns about plugins on the PATH.
func toolPath(dir string) string { return filepath.Join(dir, "path") }

func (p Programs) installPlugins(home string) error {
	settings, err := project.Load()
	if err != nil {
		return err
	}
	for program, folder := range map[string]string{
		cmp.Or(p.Plugin, settings.PluginBinary()):  "resource-" + settings.Provider + "-v" + settings.DevVersion().String(),
		cmp.Or(p.YAMLHost, "pulumi-language-yaml"): "language-yaml-v1.0.0",
	} {
		path, err := Bin(program)
		if err != nil {
			return err
		}
		if err := link(path, filepath.Join(home, "plugins", folder)); err != nil {
			return err
		}
	}
	return nil
}

// InstallLanguageHost gives the environment of PulumiEnv the host of a language from bin/.
func InstallLanguageHost(dir, language string) error {
	path, err := Bin("pulumi-language-" + language)
	if err != nil {
		return err
	}
	return link(path, filepath.Join(dir, "home", "plugins", "language-"+language+"-v1.0.0"))
}

func link(program, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := os.Symlink(program, filepath.Join(dir, filepath.Base(program))); !os.IsExist(err) {
		return err
	}
	return nil
}
