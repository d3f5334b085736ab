package upstream

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/direct"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/fake"
)

func TestWhatNomadRefusesFailsValidation(t *testing.T) {
	provider := Provider()
	complaints := func(resource, properties string) string {
		var config map[string]any
		require.NoError(t, json.Unmarshal([]byte("{"+properties+"}"), &config))
		return fmt.Sprint(provider.ValidateResource("nomad_"+resource, terraform.NewResourceConfigRaw(config)))
	}
	check := func(resource, property, good, bad, want string) {
		t.Helper()
		assert.NotContains(t, complaints(resource, fmt.Sprintf(property, good)), want, resource)
		refusal := complaints(resource, fmt.Sprintf(property, bad))
		assert.Contains(t, refusal, want, resource)
		assert.NotContains(t, refusal, "hush", resource)
	}
	const uuid = "11111111-2222-3333-4444-555555555555"
	longest := strings.Repeat("é", 128)
	for _, resource := range []string{"namespace", "node_pool", "acl_policy", "acl_role", "sentinel_policy", "quota_specification"} {
		check(resource, `"name": %q`, strings.Repeat("a", 128), strings.Repeat("a", 129), "1 to 128")
		check(resource, `"name": %q`, "Team-1", "hush.hush", "1 to 128")
		check(resource, `"description": %q`, longest, longest+"a", "Nomad allows 256")
	}
	check("node_pool", `"name": %q`, "a_b", "", "1 to 128")
	check("namespace", `"quota": %q`, "", "a_b", "1 to 128")
	check("acl_auth_method", `"name": %q`, "sso", "a_b", "1 to 128")
	check("acl_binding_rule", `"description": %q`, longest, longest+"a", "Nomad allows 256")
	check("acl_token", `"name": %q`, longest, longest+"a", "Nomad allows 256")
	check("acl_token", `"role": [{"id": %q}]`, uuid, "deployers", "whole UUID")
	check("acl_token", `"accessor_id": "`+uuid+`", "secret_id": %q`, uuid, "hush", "whole UUID")
	check("sentinel_policy", `"scope": %q`, "submit-csi-volume", "submit-jobs", "not one of")
	check("variable", `"namespace": %q`, "", "*", "1 to 128")
	check("dynamic_host_volume", `"node_id": %q`, "", uuid[:8], "whole UUID")
	for good, bad := range map[string]string{
		"nomad/jobs": "nomad", "nomad/sentinel/a": "nomad/jobsite", "nomad/job-templates/a": "nomad/job-templates/a/b", "nomads": "/nomad/a",
	} {
		check("variable", `"items": {"a": "b"}, "path": %q`, good, bad, "is reserved")
	}
	check("dynamic_host_volume", `"name": %q`, "a b/c", "", "not be empty")
	check("dynamic_host_volume", `"constraint": [{"attribute": "a", "operator": %q}]`, "semver", "distinct_hosts", "not one of")
	check("dynamic_host_volume", `"node_pool": %q`, "a_b", "a b", "1 to 128")
	check("dynamic_host_volume_registration", `"node_id": %q`, uuid, "", "whole UUID")
	check("csi_volume", `"namespace": %q`, "apps", "a/b", "1 to 128")
	check("csi_volume", `"secrets_wo_version": 1, "secrets_wo": %q`, `{"a": "b"}`, `{"hush": 1}`, "JSON object")
	check("csi_volume", `"mount_options": [{"mount_flags_wo_version": 1, "mount_flags_wo": %q}]`, `["ro"]`, "hush", "JSON array")
	check("csi_volume", `"secrets_wo": "{}", "secrets_wo_version": %s`, "1", "0", "at least 1")
}

func TestWhatNomadWouldMishandleFailsThePlan(t *testing.T) {
	resources, c := Provider().ResourcesMap, fake.NewNomad(t, client.Settings{}, nil).Client
	big := strings.Repeat("hush", 16<<10)
	for _, bad := range []struct{ resource, properties, want string }{
		{"variable", "path: a, items: {k: " + big + "}", "65537 bytes, and Nomad allows 64 KiB"},
		{"variable", `path: a, items_wo: '{"k": "` + big + `"}', items_wo_version: 1`, "allows 64 KiB"},
		{"variable", `path: a, items_wo: '{"hush": 1}', items_wo_version: 1`, "JSON object whose values are all strings"},
		{"variable", "path: a, items: {}", "at least one item|must be specified"},
		{"variable", "path: ../acl/tokens, items: {k: hush}", "a variable's path has"},
		{"scheduler_config", "preemption_config: {batch: true}", `no key "batch": use batch_scheduler_enabled`},
		{"node_pool", "name: hush.hush", "a node pool's name has 1 to 128"},
	} {
		refusal := fmt.Sprint(direct.Refusal(t, resources["nomad_"+bad.resource], c, bad.properties))
		assert.Regexp(t, bad.want, refusal)
		assert.NotContains(t, refusal, "hush", bad.want)
	}
}
