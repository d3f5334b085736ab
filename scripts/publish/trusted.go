package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/puluminomad/pulumi-nomad/internal/command"
)

// With trusted publishing a registry trades the identity of a workflow run for a short-lived token,
// so that no stored token can expire. npm and twine each make that trade themselves.

// oldestTrustedNPM is the first npm that can make the trade.
const oldestTrustedNPM = "11.5.1"

const printPyPIToken = `import sys, twine.auth
resolver = twine.auth.Private({"repository": sys.argv[1]}, twine.auth.CredentialInput())
try:
    print(resolver.make_trusted_publishing_token() or "")
except Exception as error:
    sys.exit(str(error))`

// hasWorkflowIdentity is true in a job of GitHub Actions that has the permission `id-token: write`.
func hasWorkflowIdentity() bool {
	return os.Getenv("GITHUB_ACTIONS") != "" && os.Getenv("ACTIONS_ID_TOKEN_REQUEST_URL") != ""
}

// trustedToken gets an upload token before anything is sent, so that a refusal stops the whole release.
func (p pypi) trustedToken(ctx context.Context) (string, error) {
	token, err := command.Runner{}.Output(ctx, p.python, "-c", printPyPIToken, p.uploadURL)
	if err != nil {
		return "", fmt.Errorf("%s does not trust this workflow: add it there as a trusted publisher, or set TWINE_PASSWORD\n%w",
			p.uploadURL, err)
	}
	return token, nil
}

// checkTrusted tries the trade in a dry run of `npm publish`, as `npm whoami` does not make it.
func (n npm) checkTrusted(ctx context.Context, publish []string) error {
	version, err := n.run(ctx, "--version")
	if err != nil {
		return err
	}
	if semver.Compare("v"+version, "v"+oldestTrustedNPM) < 0 {
		return fmt.Errorf("npm %s cannot publish without a token: use npm %s and Node.js 22.14 or later, or set NODE_AUTH_TOKEN",
			version, oldestTrustedNPM)
	}
	// A dry run without credentials succeeds, with a warning. Its other failures are reported by the caller's own dry run.
	output, _ := n.runner.Command(ctx, "npm", n.withFlags(publish, "--dry-run", "--loglevel=warn")...).CombinedOutput()
	if strings.Contains(string(output), "requires you to be logged in") {
		return fmt.Errorf("%s does not trust this workflow: add it to the package as a trusted publisher, "+
			"or set NODE_AUTH_TOKEN, which a package's first release needs", n.registry)
	}
	return nil
}
