package pack_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

func TestResourceOptionsHoldOrGiveAWarning(t *testing.T) {
	t.Parallel()
	c := harness.Nomad(t)
	namespace := c.Namespace(t)
	s := c.Stack(t, "")
	writePack(s, "shop", `variable "pool" { default = null }`, map[string]string{
		"web": service("web", `[[ if ne (var "pool" .) nil ]]node_pool = "none"[[ end ]]`, ""),
	})
	s.WriteFile("shop/outputs.tpl", "the message")
	s.WriteFile("shared.hcl", "of_another_pack = 1")
	declare := func(inputs, options string) {
		s.Program(`
resources:
  shop:
    type: nomad:Pack
    properties: {path: shop, namespace: %s, varFiles: [shared.hcl], allowUnsetVars: true, ignoreMissingVars: true, %s}
    options: {ignoreChanges: [vars.pool, triggers], additionalSecretOutputs: [message], %s}
outputs: {message: "${shop.message}"}`, namespace, inputs, options)
	}

	declare("triggers: {a: '1'}", "replacementTrigger: one")
	require.Contains(t, s.Up().Output, "`ignoreChanges` has no effect on vars.pool of")
	require.True(t, harness.IsSecret(s.StoredOutputs()["message"]))
	require.NotContains(t, s.StateText(), "the message")

	declare("triggers: {a: '2'}", "replacementTrigger: one")
	s.Steady()
	declare("evalPriority: 60", "replacementTrigger: one, replaceOnChanges: [evalPriority]")
	require.Contains(t, s.Preview().Steps[web], "replace")
	declare("", "replacementTrigger: two")
	require.Contains(t, s.Preview().Steps[web], "replace")

	declare("failPreviewOn: [unplaceable]", "replacementTrigger: one")
	s.WriteFile("shop/templates/web.nomad.tpl", service("web", `datacenters = ["nowhere"]`, ""))
	require.Contains(t, s.Fail("preview").Output, "failPreviewOn")
}
