package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/puluminomad/pulumi-nomad/internal/command"
	"github.com/puluminomad/pulumi-nomad/internal/project"
	"github.com/puluminomad/pulumi-nomad/internal/release"
)

const printTwineDefaults = `import twine.repository, twine.utils
print(twine.utils.DEFAULT_REPOSITORY, twine.repository.WAREHOUSE_WEB + "simple/")`

// tokenUser is the user name that goes with any of PyPI's tokens.
const tokenUser = "__token__"

var httpClient = &http.Client{Timeout: time.Minute}

type pypi struct {
	python              string
	uploadURL, indexURL string
	user, password      string
}

func planPyPI(ctx context.Context, r release.Release) ([]delivery, error) {
	index, err := findPyPI(ctx, r.Project)
	if err != nil {
		return nil, err
	}
	if err := index.twine(ctx, "check", "--strict", r.Wheel(), r.Sdist()); err != nil {
		return nil, err
	}
	published, err := index.digests(ctx, r.PyPIProject())
	if err != nil {
		return nil, err
	}
	var deliveries []delivery
	var sending bool
	for _, file := range []string{r.Wheel(), r.Sdist()} {
		ours, err := release.SHA256(file)
		if err != nil {
			return nil, err
		}
		d := delivery{what: filepath.Base(file) + " to " + index.uploadURL}
		switch theirs, present := published[filepath.Base(file)]; {
		case !present:
			sending = true
			d.send = func(ctx context.Context) error {
				return index.twine(ctx, "upload", "--non-interactive", "--disable-progress-bar",
					"--repository-url", index.uploadURL, file)
			}
		case theirs == "":
			return nil, fmt.Errorf("the index has %s but gives no SHA-256 to tell whether it is this build", filepath.Base(file))
		case theirs != ours:
			return nil, alreadyTaken(filepath.Base(file))
		}
		deliveries = append(deliveries, d)
	}
	if sending {
		return deliveries, index.checkAccess(ctx)
	}
	return deliveries, nil
}

func findPyPI(ctx context.Context, p *project.Project) (pypi, error) {
	index := pypi{
		python:    p.Path("bin/venv/bin/python"),
		uploadURL: p.Setting(project.PyPIUploadURLSetting, ""),
		indexURL:  p.Setting(project.PyPIIndexURLSetting, ""),
		user:      cmp.Or(os.Getenv("TWINE_USERNAME"), tokenUser),
		password:  os.Getenv("TWINE_PASSWORD"),
	}
	switch {
	case index.uploadURL == "" && index.indexURL != "":
		return index, fmt.Errorf("%s is set, so set %s too", project.PyPIIndexURLSetting, project.PyPIUploadURLSetting)
	case index.uploadURL == "":
		defaults, err := command.Runner{}.Output(ctx, index.python, "-c", printTwineDefaults)
		if err != nil {
			return index, err
		}
		index.uploadURL, index.indexURL, _ = strings.Cut(defaults, " ")
	case index.indexURL == "":
		index.indexURL = strings.TrimSuffix(strings.TrimSuffix(index.uploadURL, "/"), "/legacy") + "/simple/"
	}
	if index.password != "" {
		return index, nil
	}
	if !hasWorkflowIdentity() {
		return index, errors.New("set TWINE_PASSWORD to an API token or to the password of TWINE_USERNAME, " +
			"or publish from a workflow with `id-token: write`")
	}
	var err error
	index.user = tokenUser
	index.password, err = index.trustedToken(ctx)
	return index, err
}

func (p pypi) twine(ctx context.Context, args ...string) error {
	return command.Runner{}.With("TWINE_USERNAME="+p.user, "TWINE_PASSWORD="+p.password).Run(ctx, filepath.Join(filepath.Dir(p.python), "twine"), args...)
}

// digests returns the SHA-256 of each file that the index has for a project, by file name.
func (p pypi) digests(ctx context.Context, name string) (map[string]string, error) {
	page := strings.TrimSuffix(p.indexURL, "/") + "/" + name + "/"
	status, body, err := p.call(ctx, http.MethodGet, page, "", nil)
	if status == http.StatusUnauthorized && err == nil {
		status, body, err = p.call(ctx, http.MethodGet, page, "", nil, p.logIn)
	}
	switch {
	case err != nil || status == http.StatusNotFound:
		return nil, err
	case status != http.StatusOK:
		return nil, fmt.Errorf("%s answered %d: check %s and the credentials", page, status, project.PyPIIndexURLSetting)
	}
	document, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for node := range document.Descendants() {
		for _, attribute := range node.Attr {
			if link, err := url.Parse(attribute.Val); attribute.Key == "href" && err == nil {
				fragment, _ := url.ParseQuery(link.Fragment)
				digests[path.Base(link.Path)] = fragment.Get("sha256")
			}
		}
	}
	return digests, nil
}

// checkAccess starts an upload with no file, as the upload API has no other way to try
// credentials. A server checks them first, and then finds the request incomplete.
func (p pypi) checkAccess(ctx context.Context) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := errors.Join(form.WriteField(":action", "file_upload"), form.Close()); err != nil {
		return err
	}
	status, _, err := p.call(ctx, http.MethodPost, p.uploadURL, form.FormDataContentType(), &body, p.logIn)
	switch {
	case err != nil:
		return err
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%s refused user %s: check TWINE_USERNAME and TWINE_PASSWORD", p.uploadURL, p.user)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return fmt.Errorf("%s takes no uploads (%d): check %s", p.uploadURL, status, project.PyPIUploadURLSetting)
	}
	return nil
}

func (p pypi) logIn(request *http.Request) { request.SetBasicAuth(p.user, p.password) }

func (p pypi) call(
	ctx context.Context, method, address, contentType string, body io.Reader, options ...func(*http.Request),
) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Accept", "text/html")
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	for _, option := range options {
		option(request)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, content, errors.Join(err, response.Body.Close())
}
