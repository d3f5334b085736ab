// Package scheduler manages and reads the scheduler settings of a region.
package scheduler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
)

// Service returns the package's resource and data source.
func Service() crud.Service {
	return crud.Service{
		Resources:   map[string]crud.Definition{"nomad_scheduler_config": resource()},
		DataSources: map[string]*schema.Resource{"nomad_scheduler_config": lookup()},
	}
}

const (
	kind     = "scheduler configuration"
	endpoint = "/v1/operator/scheduler/configuration"
	idPrefix = "nomad-scheduler-configuration-"
	// writeAttempts bounds the tries to write between the writes of others.
	writeAttempts = 10
)

// preemptionFields maps the keys of preemption_config to Nomad's names.
var preemptionFields = map[string]string{
	"system_scheduler_enabled":   "SystemSchedulerEnabled",
	"sysbatch_scheduler_enabled": "SysBatchSchedulerEnabled",
	"batch_scheduler_enabled":    "BatchSchedulerEnabled",
	"service_scheduler_enabled":  "ServiceSchedulerEnabled",
}

func preemptionKeys() []string { return slices.Sorted(maps.Keys(preemptionFields)) }

func attributes() attr.Schema {
	const kept = " Left out, it keeps its value in Nomad."
	return attr.Schema{
		"scheduler_algorithm": attr.String("`binpack`, the default, fills one node after another; `spread` uses all evenly.",
			attr.Default(string(api.SchedulerAlgorithmBinpack)),
			attr.OneOf(string(api.SchedulerAlgorithmBinpack), string(api.SchedulerAlgorithmSpread))),
		"memory_oversubscription_enabled": attr.Bool("Whether tasks may use memory up to their `memory_max`: false by default.",
			attr.Default(false)),
		"preemption_config": attr.BoolMap("Which kinds of job may evict those of lower priority, by the keys `"+
			strings.Join(preemptionKeys(), "`, `")+"`. A key that is left out keeps its value in Nomad.", partialPreemption),
		"reject_job_registration": attr.Bool("Refuses to register, dispatch or scale jobs, except for a management token."+kept,
			attr.OptionalComputed),
		"pause_eval_broker": attr.Bool("Stops all scheduling, so that no job is placed or updated."+kept, attr.OptionalComputed),
		"node_limit_for_feasibility_checks": attr.Int("How many feasible nodes the scheduler scores for a job with a spread or an "+
			"affinity; 0 means Nomad's default of 100. Needs Nomad 2."+kept, attr.OptionalComputed, attr.AtLeast(0)),
	}
}

// partialPreemption lets a program declare some of the keys, while the state holds all.
func partialPreemption(s *schema.Schema) {
	s.DiffSuppressFunc = func(key, _, after string, d *schema.ResourceData) bool {
		config := d.GetRawConfig()
		isKnown := config.IsNull() || config.GetAttr("preemption_config").IsWhollyKnown()
		return d.Id() != "" && isKnown && (after == "" || strings.HasSuffix(key, ".%"))
	}
	s.ValidateDiagFunc = func(value any, _ cty.Path) diag.Diagnostics {
		entries, _ := value.(map[string]any)
		for key := range entries {
			if preemptionFields[key] == "" {
				return diag.Errorf("preemptionConfig has no key %q: use %s", key, strings.Join(preemptionKeys(), ", "))
			}
		}
		return nil
	}
}

type model struct {
	Algorithm        string          `tf:"scheduler_algorithm"`
	Oversubscription bool            `tf:"memory_oversubscription_enabled"`
	Preemption       map[string]bool `tf:"preemption_config" from:"program"`
	RejectJobs       *bool           `tf:"reject_job_registration" from:"program"`
	PauseBroker      *bool           `tf:"pause_eval_broker" from:"program"`
	NodeLimit        *int            `tf:"node_limit_for_feasibility_checks" from:"program"`
}

const nodeLimitField = "NodeLimitForFeasibilityChecks"

// declared returns the settings that the program gives, by Nomad's names, but for preemption.
func (m model) declared() map[string]any {
	fields := map[string]any{"SchedulerAlgorithm": m.Algorithm, "MemoryOversubscriptionEnabled": m.Oversubscription}
	if m.RejectJobs != nil {
		fields["RejectJobRegistration"] = *m.RejectJobs
	}
	if m.PauseBroker != nil {
		fields["PauseEvalBroker"] = *m.PauseBroker
	}
	if m.NodeLimit != nil {
		fields[nodeLimitField] = *m.NodeLimit
	}
	return fields
}

func resource() crud.Definition {
	return crud.Resource[model]{
		Kind: kind,
		Description: "The scheduler settings of the provider's region. Every region has them, so creating the resource " +
			"takes them over, and deleting it leaves them as they are.",
		Schema:     attributes(),
		BuiltIn:    func(model) bool { return true },
		ImportForm: idPrefix + "<region>, or just the region's name",
		List:       list,
		Import: func(ctx context.Context, c *client.Client, importID string, _ *model) (string, error) {
			id, err := regionID(ctx, c)
			if err == nil && id != importID && id != idPrefix+importID {
				err = fmt.Errorf("the provider's region is %q", strings.TrimPrefix(id, idPrefix))
			}
			return id, err
		},
		Read: func(ctx context.Context, c *client.Client, _ string, _ model) (model, error) { return read(ctx, c) },
		// Create always writes, as adopting would take a declared false for a value that is left to Nomad.
		Create: func(ctx context.Context, c *client.Client, want model) (string, error) {
			id, err := regionID(ctx, c)
			if err != nil {
				return "", err
			}
			return crud.Created(id, write(ctx, c, want))
		},
		Plan: func(_ context.Context, _ *client.Client, d *schema.ResourceDiff) error {
			return crud.KeepAbsent(d, "reject_job_registration", "pause_eval_broker", "node_limit_for_feasibility_checks")
		},
		Update: func(ctx context.Context, c *client.Client, _ string, _, want model) error { return write(ctx, c, want) },
	}.Build()
}

func lookup() *schema.Resource {
	return crud.Query[model]{
		Kind:        "the " + kind,
		Description: "Reads the scheduler settings of the provider's region.",
		Schema:      attr.Results(attributes()),
		Read:        func(ctx context.Context, c *client.Client, _ model) (model, error) { return read(ctx, c) },
	}.Build()
}

// regionID asks the agent for its region last, as that needs agent:read.
func regionID(ctx context.Context, c *client.Client) (string, error) {
	if region := c.Settings().Region; region != "" {
		return idPrefix + region, nil
	}
	var regions []string
	if err := c.Get(ctx, "/v1/regions", &regions); err != nil {
		return "", err
	}
	if len(regions) == 1 {
		return idPrefix + regions[0], nil
	}
	var self struct{ Config struct{ Region string } }
	err := c.Get(ctx, "/v1/agent/self", &self, client.MayBeDenied())
	if client.IsForbidden(err) {
		err = errors.New("the cluster has several regions: set the provider's region, or give the token agent:read")
	}
	return crud.Created(idPrefix+self.Config.Region, err)
}

func read(ctx context.Context, c *client.Client) (model, error) {
	var reply struct {
		SchedulerConfig struct {
			SchedulerAlgorithm            string
			MemoryOversubscriptionEnabled bool
			PreemptionConfig              map[string]any
			RejectJobRegistration         bool
			PauseEvalBroker               bool
			NodeLimitForFeasibilityChecks int
		}
	}
	err := c.Get(ctx, endpoint, &reply)
	live := reply.SchedulerConfig
	m := model{
		Algorithm:        cmp.Or(live.SchedulerAlgorithm, string(api.SchedulerAlgorithmBinpack)),
		Oversubscription: live.MemoryOversubscriptionEnabled,
		Preemption:       map[string]bool{},
		RejectJobs:       &live.RejectJobRegistration,
		PauseBroker:      &live.PauseEvalBroker,
		NodeLimit:        &live.NodeLimitForFeasibilityChecks,
	}
	for key, field := range preemptionFields {
		m.Preemption[key] = live.PreemptionConfig[field] == true
	}
	return m, err
}

// write changes only the declared fields. Nomad zeroes those that a write omits, so the others are
// repeated, under a check that nobody has changed them meanwhile.
func write(ctx context.Context, c *client.Client, want model) error {
	for range writeAttempts {
		var reply struct{ SchedulerConfig map[string]json.RawMessage }
		if err := c.Get(ctx, endpoint, &reply); err != nil {
			return err
		}
		live := reply.SchedulerConfig
		preemption := map[string]any{}
		if json.Unmarshal(live["PreemptionConfig"], &preemption) != nil || preemption == nil {
			return fmt.Errorf("the reply from %s holds no settings: check that the address is Nomad's", c.Address())
		}
		for key, on := range want.Preemption {
			preemption[preemptionFields[key]] = on
		}
		if want.NodeLimit != nil && *want.NodeLimit != 0 && live[nodeLimitField] == nil {
			return c.TooOld(ctx, "2.0.0", "nodeLimitForFeasibilityChecks")
		}
		body := want.declared()
		body["PreemptionConfig"] = preemption
		for name, value := range live {
			if _, declared := body[name]; !declared {
				body[name] = value
			}
		}
		var outcome struct{ Updated bool }
		err := c.Put(ctx, endpoint, body, &outcome, client.Param("cas", string(live["ModifyIndex"])))
		if err != nil || outcome.Updated {
			return err
		}
	}
	return errors.New("something else keeps changing it: stop that, and update again")
}
