package project

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Only these pre-releases have a spelling, and the same order, in both SemVer and PEP 440.
var versionForm = regexp.MustCompile(
	`^v?((0|[1-9]\d*)\.(?:0|[1-9]\d*)\.(?:0|[1-9]\d*))(?:-(alpha|beta|rc)\.(0|[1-9]\d*))?(?:\+([a-z0-9]+))?$`)

var pythonStages = map[string]string{"alpha": "a", "beta": "b", "rc": "rc"}

// Version is a version that every ecosystem can spell.
type Version struct {
	release, stage, number, build string
}

// DevVersion is the version of every build that is not a release, and of the committed SDKs.
func (p *Project) DevVersion() Version {
	return Version{release: fmt.Sprintf("%d.0.0", p.MajorVersion), stage: "alpha", number: "0", build: "dev"}
}

// ParseVersion reads a version of this project's major, with or without a leading v.
func (p *Project) ParseVersion(text string) (Version, error) {
	parts := versionForm.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("version %q must look like %[2]d.1.0, or %[2]d.1.0-rc.1 with alpha, beta or rc",
			text, p.MajorVersion)
	}
	if parts[2] != strconv.Itoa(p.MajorVersion) {
		return Version{}, fmt.Errorf("version %s is not of major-version %d, which %s sets", text, p.MajorVersion, File)
	}
	return Version{release: parts[1], stage: parts[3], number: parts[4], build: parts[5]}, nil
}

// String is the SemVer spelling, which the plugin, npm, NuGet and Maven use: 3.1.0-rc.1.
func (v Version) String() string { return v.spell("-" + v.stage + "." + v.number) }

// Python is the PEP 440 spelling: 3.1.0rc1.
func (v Version) Python() string { return v.spell(pythonStages[v.stage] + v.number) }

// Tag is the git tag of the release: v3.1.0-rc.1.
func (v Version) Tag() string { return "v" + v.String() }

// SDKTag is the git tag under which Go finds the SDK's module: sdk/v3.1.0-rc.1.
func (v Version) SDKTag() string { return "sdk/" + v.Tag() }

// Stage is alpha, beta or rc, and empty for a final release.
func (v Version) Stage() string { return v.stage }

// Local reports whether the version has a `+build` part, which neither PyPI nor Go accepts.
func (v Version) Local() bool { return v.build != "" }

func (v Version) spell(preRelease string) string {
	var text strings.Builder
	text.WriteString(v.release)
	if v.stage != "" {
		text.WriteString(preRelease)
	}
	if v.build != "" {
		text.WriteString("+" + v.build)
	}
	return text.String()
}
