package checks

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"
)

// podmanTransport matches an image that Podman takes from somewhere other than a registry.
var podmanTransport = regexp.MustCompile(`^(containers-storage|dir|docker-archive|docker-daemon|https?|oci|oci-archive|ostree|sif|tarball):`)

func malformedImage(t task) []mistake {
	image, known := knownText(t.Config["image"])
	var name string
	switch {
	case !known || image == "":
		return nil
	case t.Driver == "docker":
		name = strings.TrimPrefix(image, "https://")
	case t.Driver == "podman" && !podmanTransport.MatchString(image):
		name = strings.TrimPrefix(image, "docker://")
	default:
		return nil
	}
	if reference.ReferenceRegexp.MatchString(name) {
		return nil
	}
	return []mistake{{"config.image", fmt.Sprintf("%s is not the name of an image. %s", t.quote(image), howToNameAnImage(name))}}
}

func howToNameAnImage(name string) string {
	switch {
	case strings.Contains(name, "://"):
		return "Leave out the scheme."
	case strings.ContainsAny(name, " \t\r\n"):
		return "Remove its spaces and line breaks."
	case strings.HasSuffix(name, ":"):
		return "Give it a tag after the colon."
	case reference.ReferenceRegexp.MatchString(strings.ToLower(name)):
		return "Write the repository in lower case."
	}
	return "Write it as [registry/]repository[:tag][@digest]."
}
