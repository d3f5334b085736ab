package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/puluminomad/pulumi-nomad/upstream/host"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/client"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/crud"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/await"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/nomadjob"
)

// Nomad calls a drain complete once the node is empty, whether or not its work runs anywhere else.

const (
	defaultMoveTimeout = time.Minute
	// timeToExplain is kept from a delete's own timeout, for finding out why a service does not run.
	timeToExplain = 5 * time.Second
)

// movedService is a job that a drain has taken allocations from.
type movedService struct {
	job   nomadjob.Job
	moved []placed

	// These are from the last look. live is nil if the job is gone.
	live     *document.Stored
	progress moveProgress
}

// movedServices includes those of an earlier drain, so that a delete which is tried again judges the same work.
func movedServices(c *client.Client, onNode []placed) []*movedService {
	var services []*movedService
	byJob := map[nomadjob.Job]*movedService{}
	for _, allocation := range onNode {
		if allocation.Job.Type != api.JobTypeService || !allocation.DesiredTransition.ShouldMigrate() {
			continue
		}
		job := nomadjob.Job{Client: c, ID: allocation.JobID, Namespace: allocation.Namespace}
		if byJob[job] == nil {
			byJob[job] = &movedService{job: job}
			services = append(services, byJob[job])
		}
		byJob[job].moved = append(byJob[job].moved, allocation)
	}
	slices.SortFunc(services, func(a, b *movedService) int {
		return cmp.Or(cmp.Compare(a.job.ID, b.job.ID), cmp.Compare(a.job.Namespace, b.job.Namespace))
	})
	return services
}

// moveProgress tells what has become of a job's moved allocations.
type moveProgress struct {
	// starting says that a successor runs, and Nomad has not judged its health yet.
	starting bool
	// stranded has an entry for each group in which a moved allocation has no successor that runs.
	stranded []string
}

// judgeMove finds each moved allocation's successor by its name, so that a group which was short of
// allocations before the drain is not blamed on it.
func judgeMove(job *api.Job, moved []placed, allocations []*api.AllocationListStub) (progress moveProgress) {
	if *job.Stop {
		return progress
	}
	for _, group := range job.TaskGroups {
		running := map[string]*api.AllocationListStub{}
		for _, a := range allocations {
			if a.TaskGroup == *group.Name && serves(a) {
				running[a.Name] = a
			}
		}
		missing := false
		for _, old := range moved {
			switch successor := running[old.Name]; {
			case old.TaskGroup != *group.Name:
			case successor == nil:
				missing = true
			case successor.DeploymentStatus == nil || successor.DeploymentStatus.Healthy == nil:
				progress.starting = true
			}
		}
		// The group may have been scaled down since.
		if missing && len(running) < *group.Count {
			progress.stranded = append(progress.stranded, fmt.Sprintf("%d of %d in group %q", len(running), *group.Count, *group.Name))
		}
	}
	return progress
}

func serves(a *api.AllocationListStub) bool {
	health := a.DeploymentStatus
	unhealthy := health != nil && health.Healthy != nil && !*health.Healthy
	return a.DesiredStatus == api.AllocDesiredStatusRun && a.ClientStatus == api.AllocClientStatusRunning && !unhealthy
}

func (m *movedService) look(ctx context.Context) (err error) {
	m.progress = moveProgress{}
	if m.live, err = m.job.Find(ctx); err != nil || m.live == nil {
		return err
	}
	var allocations []*api.AllocationListStub
	if err := m.job.Get(ctx, m.job.Path("allocations"), &allocations); err != nil {
		return err
	}
	m.progress = judgeMove(m.live.Job, m.moved, allocations)
	return nil
}

func (m *movedService) settled() bool { return !m.progress.starting && len(m.progress.stranded) == 0 }

func (m *movedService) explain(ctx context.Context) string {
	account := fmt.Sprintf("job %q in namespace %q was moved off the node, and does not run in full: it has %s",
		m.job.ID, m.job.Namespace, strings.Join(m.progress.stranded, ", "))
	// The account stands without its causes.
	causes, _ := await.Causes(ctx, m.job, m.live)
	if len(causes) == 0 {
		causes = []string{fmt.Sprintf("see `nomad job status -namespace %s %s`", m.job.Namespace, m.job.ID)}
	}
	return account + "; " + strings.Join(causes, "; ")
}

// awaitMoved waits for the services to be healthy elsewhere, and tells of those that do not even run by the end.
func (d drainModel) awaitMoved(ctx context.Context, services []*movedService, nodeID string) error {
	giveUp := time.Now().Add(cmp.Or(attr.ParseDuration(d.MoveTimeout), defaultMoveTimeout))
	if end, bounded := ctx.Deadline(); bounded && end.Add(-timeToExplain).Before(giveUp) {
		giveUp = end.Add(-timeToExplain)
	}
	err := crud.Await(ctx, func() (string, error) {
		for _, service := range services {
			if err := service.look(ctx); err != nil {
				return "", err
			}
		}
		services = slices.DeleteFunc(services, (*movedService).settled)
		if len(services) == 0 || time.Now().After(giveUp) {
			return "", nil
		}
		var names []string
		for _, service := range services {
			names = append(names, service.job.ID)
		}
		return "the moved services to be healthy on other nodes (" + strings.Join(names, ", ") + ")", nil
	})
	if err != nil {
		return fmt.Errorf("the node is drained, but its work was not seen to run elsewhere: %w", err)
	}
	var accounts []string
	for _, service := range services {
		if len(service.progress.stranded) > 0 {
			accounts = append(accounts, service.explain(ctx))
		}
	}
	if d.FailIfStranded && len(accounts) > 0 {
		return fmt.Errorf("%s\nfailIfStranded is on. Make room for that work, or stop it, and run the update again; "+
			"`nomad node eligibility -enable %s` lets it return to this node", strings.Join(accounts, "\n"), nodeID)
	}
	for _, account := range accounts {
		host.From(ctx).Warn(account)
	}
	return nil
}
