package gitsource

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"

	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

// Latest is nomad-pack's name for the tip of the default branch.
const Latest = "latest"

// Address names a folder of a git repository at a ref.
type Address struct {
	// Repository is a URL without a password or token, so messages may show it.
	Repository string
	// Folder is "." for the repository's root.
	Folder string
	Ref    string

	login githttp.BasicAuth
}

var (
	scpLike  = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)
	hostLike = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+(:\d+)?/`)
	// On these hosts a repository is always <owner>/<name>, so what follows is a folder.
	folderAfterName = regexp.MustCompile(`^((?:github\.com|bitbucket\.org)/[^/]+/[^/]+)/(.+)$`)
)

// errAddress quotes nothing of the address, which may hold a token.
var errAddress = errors.New("`source` must be a git address, such as github.com/org/registry//packs/name or " +
	"git::https://host/registry.git//packs/name. For a folder on this machine, set `path`")

// Parse reads the forms of git address that nomad-pack takes. The ref may be empty, or in the address.
func Parse(source, ref string) (Address, error) {
	source, query, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(source), "git::"), "?")
	ref, err := chooseRef(query, ref)
	if err != nil {
		return Address{}, err
	}
	scheme, rest, hasScheme := strings.Cut(source, "://")
	if !hasScheme {
		scheme, rest = "https", source
	}
	repository, folder, _ := strings.Cut(rest, "//")
	if parts := folderAfterName.FindStringSubmatch(repository); parts != nil && !hasScheme {
		repository, folder = parts[1], path.Join(parts[2], folder)
	}
	a := Address{Repository: repository, Folder: path.Clean(cmp.Or(strings.Trim(folder, "/"), ".")), Ref: ref}
	switch {
	case !fs.ValidPath(a.Folder):
		return Address{}, errors.New("the folder after // in `source` must lie inside the repository")
	case !hasScheme && scpLike.MatchString(repository):
		return a, nil
	case !hasScheme && !hostLike.MatchString(repository):
		return Address{}, errAddress
	}
	location, err := url.Parse(scheme + "://" + repository)
	if err != nil {
		return Address{}, errAddress
	}
	switch password, _ := location.User.Password(); location.Scheme {
	case "http", "https":
		if location.User != nil {
			a.login, location.User = githttp.BasicAuth{Username: location.User.Username(), Password: password}, nil
		}
	case "ssh", "git", "file":
		if password != "" {
			return Address{}, errors.New("`source` can hold a password only with https. With ssh, put a key in the SSH agent")
		}
	default:
		return Address{}, errAddress
	}
	a.Repository = location.String()
	return a, nil
}

func chooseRef(query, ref string) (string, error) {
	options, err := url.ParseQuery(query)
	if err != nil {
		return "", errAddress
	}
	inAddress := options.Get("ref")
	delete(options, "ref")
	delete(options, "depth") // A fetch is as shallow as it can be.
	if len(options) > 0 {
		return "", errors.New("`source` takes no option but ref after its ?. An SSH key belongs in the SSH agent")
	}
	if inAddress != "" && ref != "" && inAddress != ref {
		return "", fmt.Errorf("`source` names the ref %q, and `ref` is %q. Keep one", inAddress, ref)
	}
	return cmp.Or(ref, inAddress, Latest), nil
}

// HasLogin tells whether an address holds a password or a token.
func HasLogin(source string) bool {
	address, err := Parse(source, "")
	return err == nil && address.login != githttp.BasicAuth{}
}

// Digest is the same for addresses that differ in no more than their login.
func (a Address) Digest() string { return digest(a.Repository + "//" + a.Folder + "?ref=" + a.Ref) }

// RepositoryName is the last part of the repository's address.
func (a Address) RepositoryName() string {
	name := strings.TrimSuffix(strings.TrimRight(a.Repository, "/"), ".git")
	return name[strings.LastIndexAny(name, "/:")+1:]
}
