package client

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/hashicorp/nomad/api"
)

// tokenRefusal matches the 403s that are about the caller. Nomad also sends that status for other
// reasons, as when job registration is turned off.
var tokenRefusal = regexp.MustCompile(`(?i)permission denied|ACL token|^(forbidden)?$`)

// requirement is what Nomad demands of the token for the requests that match a pattern.
type requirement struct {
	request *regexp.Regexp
	needs   string
	// namespaced requirements are met by a namespace rule.
	namespaced bool
}

func inNamespace(pattern, needs string) requirement {
	return requirement{regexp.MustCompile("^" + pattern), needs, true}
}

func inCluster(pattern, needs string) requirement {
	return requirement{regexp.MustCompile("^" + pattern), needs, false}
}

// requirements is read from the top: the first match counts.
var requirements = []requirement{
	inNamespace(`\w+ /v1/jobs/parse`, "the capability parse-job or submit-job"),
	inNamespace(`GET /v1/jobs$`, "the capability list-jobs"),
	inNamespace(`\w+ /v1/job/[^/]+/dispatch$`, "the capability dispatch-job"),
	inNamespace(`GET /v1/(job/|evaluation|deployment|allocation|service|client/allocation/)`, "the capability read-job"),
	inNamespace(`PUT /v1/(jobs|job/[^/]+/plan)$`, "the capability submit-job (and those for the job's volumes, CSI plugin and "+
		"policyOverride, if it has any)"),
	inNamespace(`\w+ /v1/(job|deployment|validate)/`, "the capability submit-job"),
	inNamespace(`GET /v1/client/fs/logs/`, "the capability read-logs"),
	inNamespace(`GET /v1/scaling/policies`, "the capability list-scaling-policies"),
	inNamespace(`GET /v1/scaling/policy/`, "the capability read-scaling-policy"),
	inNamespace(`GET /v1/vars`, "a variables rule with the capability list"),
	inNamespace(`GET /v1/var/`, "a variables rule for that path with the capability read"),
	inNamespace(`PUT /v1/var/`, "a variables rule for that path with the capability write"),
	inNamespace(`DELETE /v1/var/`, "a variables rule for that path with the capability destroy"),
	inNamespace(`GET /v1/volume/host/`, "the capability host-volume-read"),
	inNamespace(`PUT /v1/volume/host/create`, "the capability host-volume-create (and sentinel-override for policyOverride)"),
	inNamespace(`PUT /v1/volume/host/register`, "the capability host-volume-register (and sentinel-override for policyOverride)"),
	inNamespace(`DELETE /v1/volume/host/`, "the capability host-volume-delete"),
	inNamespace(`GET /v1/volumes`, "the capability csi-list-volume, or host-volume-read for host volumes,"),
	inNamespace(`GET /v1/volume/csi/`, "the capability csi-read-volume"),
	inNamespace(`\w+ /v1/volume/csi/`, `plugin { policy = "read" }, and the capability csi-write-volume `+
		"(and sentinel-override for policyOverride)"),
	inCluster(`GET /v1/plugin`, `plugin { policy = "read" }`),
	inCluster(`GET /v1/namespace`, "any capability in that namespace"),
	inCluster(`GET /v1/node/pool`, "a node_pool rule with the capability read"),
	inCluster(`PUT /v1/node/pool`, "a node_pool rule with the capability write"),
	inCluster(`DELETE /v1/node/pool`, "a node_pool rule with the capability delete"),
	inCluster(`GET /v1/(node|client/metadata)`, `node { policy = "read" }`),
	inCluster(`\w+ /v1/(node|client/metadata|acl/identity/client-introduction-token)`, `node { policy = "write" }`),
	inCluster(`GET /v1/operator/`, `operator { policy = "read" }`),
	inCluster(`\w+ /v1/operator/`, `operator { policy = "write" }`),
	inCluster(`GET /v1/quota`, `quota { policy = "read" }`),
	inCluster(`\w+ /v1/quota`, `quota { policy = "write" }`),
	inCluster(`GET /v1/agent/`, `agent { policy = "read" }`),
	inCluster(`\w+ /v1/(acl|namespace|sentinel)`, "to be a management token"),
}

// needs completes "the token needs ...".
func (r *request) needs() string {
	for _, required := range requirements {
		if !required.request.MatchString(r.String()) {
			continue
		}
		switch namespace := cmp.Or(r.query.Get("namespace"), api.DefaultNamespace); {
		case !required.namespaced:
			return required.needs
		case namespace == api.AllNamespacesNamespace:
			return required.needs + " in at least one namespace"
		default:
			return fmt.Sprintf("%s in namespace %q", required.needs, namespace)
		}
	}
	return "a capability for that"
}

const tokenSources = "secretId, NOMAD_TOKEN or authJwt"

func (e *Error) explainRefusedToken(req *request) {
	e.forbidden = true
	e.cause = fmt.Sprintf("Nomad denied permission for %s", req)
	if e.Body != "" {
		e.cause += " (" + e.Body + ")"
	}
	e.remedy = fmt.Sprintf("the token needs %s. If it has that, it is missing, wrong or expired: check %s", req.needs(), tokenSources)
}
