package histories_test

import (
	"slices"
	"strings"
)

// subject is a kind of resource, and how its objects are read and changed by hand. Its texts have the
// placeholders NAME for the object, SPACE for the history's namespace, NOTE for a value that edits
// change, PACK for a pack's folder, and UUID for the ID that Nomad has given the object.
type subject struct {
	token, inputs, importID string
	// read is the object's path, and remove the one for its delete if that differs.
	read, remove string
	// write is the path that takes body.
	write, body string
	// setup makes what the objects need.
	setupPath, setupBody string
	// runs says that the resource stands for one run of a job. Nomad is given the run, and no node takes it.
	runs bool
	// replacingRuns says that a forced replacement is another run.
	replacingRuns bool
	// needsSuccess says that a run which Nomad collects stays done only if it was seen to succeed, as none does here.
	needsSuccess bool
	// guardedDelete says that Nomad has check-and-set for the delete.
	guardedDelete bool
	// without lists the words that make no sense for the subject.
	without []string
}

const packToken = "nomad:index:Pack"

func (s subject) takes(action string) bool {
	return !slices.ContainsFunc(strings.Fields(action), func(word string) bool { return slices.Contains(s.without, word) })
}

func jobJSON(more string) string {
	return `{"ID": "NAME", "Namespace": "SPACE", "Datacenters": ["nowhere"], ` + more + `, "TaskGroups": [{"Name": "g",
		"Tasks": [{"Name": "t", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}`
}

func jobInputs(job, more string) string {
	return "{jobspec: '" + job + "', detach: true, " + more + "}"
}

const (
	jobPath    = "/v1/job/NAME?namespace=SPACE"
	policyBody = `{"Name": "NAME", "Description": "NOTE", "Rules": "node { policy = \"read\" }"}`
)

var (
	service = jobJSON(`"Meta": {"note": "NOTE"}`)
	// Only jobs can be stopped and still be there, and only a Pack has variables.
	notAJob = []string{"purge", "unknown", "skipped"}
	notARun = []string{"make", "change", "purge", "rotate", "import", "move", "switch", "adoptExisting", "unknown", "skipped"}
)

var subjects = map[string]subject{
	"Variable": {
		token: "nomad:index/variable:Variable", inputs: `{namespace: SPACE, path: NAME, items: {note: NOTE}}`,
		importID: "NAME@SPACE", read: "/v1/var/NAME?namespace=SPACE",
		write: "/v1/var/NAME?namespace=SPACE", body: `{"Items": {"note": "NOTE"}}`, guardedDelete: true, without: notAJob,
	},
	"Namespace": {
		token: "nomad:index/namespace:Namespace", inputs: `{name: NAME, description: NOTE}`,
		importID: "NAME", read: "/v1/namespace/NAME",
		write: "/v1/namespace", body: `{"Name": "NAME", "Description": "NOTE"}`, without: notAJob,
	},
	"NodePool": {
		token: "nomad:index/nodePool:NodePool", inputs: `{name: NAME, description: NOTE}`,
		importID: "NAME", read: "/v1/node/pool/NAME",
		write: "/v1/node/pools", body: `{"Name": "NAME", "Description": "NOTE"}`, without: notAJob,
	},
	"AclPolicy": {
		token: "nomad:index/aclPolicy:AclPolicy", inputs: `{name: NAME, description: NOTE, rulesHcl: 'node { policy = "read" }'}`,
		importID: "NAME", read: "/v1/acl/policy/NAME",
		write: "/v1/acl/policy/NAME", body: policyBody, without: notAJob,
	},
	"AclRole": {
		token: "nomad:index/aclRole:AclRole", inputs: `{name: NAME, description: NOTE, policies: [{name: SPACE}]}`,
		importID: "UUID", read: "/v1/acl/role/name/NAME", remove: "/v1/acl/role/UUID",
		write: "/v1/acl/role/UUID", body: `{"ID": "UUID", "Name": "NAME", "Description": "NOTE", "Policies": [{"Name": "SPACE"}]}`,
		setupPath: "/v1/acl/policy/SPACE", setupBody: strings.ReplaceAll(policyBody, "NAME", "SPACE"),
		// A new name is an edit of the same role.
		without: append([]string{"move"}, notAJob...),
	},
	"AclAuthMethod": {
		token: "nomad:index/aclAuthMethod:AclAuthMethod",
		inputs: `{name: NAME, type: JWT, tokenLocality: local, maxTokenTtl: 1h0m0s,
			config: {jwksUrl: "http://127.0.0.1:1/keys", boundAudiences: [NOTE]}}`,
		importID: "NAME", read: "/v1/acl/auth-method/NAME", write: "/v1/acl/auth-method",
		body: `{"Name": "NAME", "Type": "JWT", "TokenLocality": "local", "MaxTokenTTL": "1h",
			"Config": {"JWKSURL": "http://127.0.0.1:1/keys", "BoundAudiences": ["NOTE"]}}`, without: notAJob,
	},
	"Job": {
		token: "nomad:index/job:Job", inputs: jobInputs(service, ""),
		importID: "NAME@SPACE", read: jobPath,
		write: "/v1/jobs", body: `{"Job": ` + service + `}`, without: []string{"unknown", "skipped"},
	},
	"Pack": {
		token: packToken, inputs: `{path: "PACK", deploymentName: shop, namespace: SPACE, detach: true, vars: {id: NAME, note: NOTE}}`,
		read: jobPath,
		without: []string{
			"make", "change", "rotate", "import", "twin", "switch", "alias", "trigger", "--replace",
			"--target=new", "--target=old", "--exclude=new", "--exclude=old",
		},
	},
	"JobDispatch": {
		token: "nomad:index/jobDispatch:JobDispatch", inputs: `{jobId: SPACE, namespace: SPACE, meta: {note: NOTE}}`,
		setupPath: "/v1/jobs",
		setupBody: `{"Job": ` + strings.ReplaceAll(jobJSON(`"Type": "batch", "ParameterizedJob": {"MetaOptional": ["note"]}`), "NAME", "SPACE") + `}`,
		runs:      true, replacingRuns: true, without: notARun,
	},
	"runOnce": {
		token: "nomad:index/job:Job", inputs: jobInputs(jobJSON(`"Type": "batch", "Meta": {"note": "NOTE"}`), "runOnce: true"),
		runs: true, needsSuccess: true, without: append([]string{"twin"}, notARun...),
	},
}

// packFiles make a pack that has no job unless it is given an ID.
var packFiles = map[string]string{
	"metadata.hcl":  "app { url = \"\" }\npack {\nname = \"shop\"\nversion = \"1.0.0\"\n}\n",
	"variables.hcl": "variable \"id\" { default = \"\" }\nvariable \"note\" { default = \"\" }\n",
	"templates/worker.nomad.tpl": `[[ if var "id" . ]]
job "[[ var "id" . ]]" {
  datacenters = ["nowhere"]
  meta { note = "[[ var "note" . ]]" }
  group "g" {
    task "t" {
      driver = "raw_exec"
      config { command = "/bin/true" }
    }
  }
}
[[ end ]]`,
}
