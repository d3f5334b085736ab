package adopt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/puluminomad/pulumi-nomad/upstream"
)

// Names repeat from cluster to cluster, so a stack's resources count only if they are this cluster's. No one
// fact settles that: a cluster can have many addresses, it rotates its signing keys, and pulumi-nomad stored
// neither. For the resources of one provider, the first of these rules that applies decides:
//
//  1. They are here if one has a signing key of this cluster, or stands for an object that no other cluster
//     can have: one with a UUID, or a job with the nanosecond of its submission.
//  2. They are elsewhere if their region is none of this cluster's.
//  3. With other keys they are elsewhere, unless they were written through this address and have a job that
//     is still here, or no job. The keys have then most likely been rotated.
//  4. With no keys, the provider's address decides.
//  5. With no address either, they are taken to be here, so that nothing is adopted twice.

// verdict says whether a provider's resources are in this cluster.
type verdict int

const (
	here verdict = iota
	probablyHere
	elsewhere
)

// liveCluster is what stored resources are held against.
type liveCluster struct {
	upstream.Identity
	// unique has the jobs, and the objects whose ID is a UUID. It is needed only where no key is shared.
	unique map[objectKey]upstream.Listed
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(key string) bool { return slices.Contains(b, key) })
}

func (c liveCluster) allKeys() []string { return slices.Concat(slices.Collect(maps.Values(c.Keys))...) }

func (c liveCluster) sharesKey(p *storedProvider) bool {
	keys := c.allKeys()
	return slices.ContainsFunc(p.resources, func(r storedResource) bool { return overlap(r.origin.Fingerprint(), keys) })
}

func (c liveCluster) judge(p *storedProvider) verdict {
	var sharesObject, hasKeys, wroteHere, hasJobs, sharesJob bool
	for _, r := range p.resources {
		live, found := c.unique[r.objectKey]
		isJob := r.resource == jobResource
		sharesObject = sharesObject || found && (!isJob || r.submitTime == strconv.FormatInt(live.SubmitTime, 10))
		hasKeys = hasKeys || len(r.origin.Fingerprint()) > 0
		wroteHere = wroteHere || r.origin.WrittenThrough(c.Address, c.RegionSetting)
		hasJobs = hasJobs || isJob
		sharesJob = sharesJob || found && isJob && r.createIndex == live.CreateIndex
	}
	wroteHere = wroteHere || strings.TrimRight(p.address, "/") == c.Address
	keysDiffer := hasKeys && len(c.allKeys()) > 0
	region := p.onlyRegion()
	_, hasRegion := c.Keys[region]
	switch {
	case sharesObject || c.sharesKey(p):
		return here
	case region != "" && !hasRegion:
		return elsewhere
	case keysDiffer && wroteHere && (sharesJob || !hasJobs):
		return probablyHere
	case keysDiffer:
		return elsewhere
	case wroteHere:
		return here
	case p.address != "":
		return elsewhere
	}
	return probablyHere
}

// onlyRegion returns the provider's region, or else the one that all of its jobs are in, or else "".
func (p *storedProvider) onlyRegion() string {
	var ofJobs string
	for _, r := range p.resources {
		if ofJobs = cmp.Or(ofJobs, r.region); r.region != "" && r.region != ofJobs {
			return p.region
		}
	}
	return cmp.Or(p.region, ofJobs)
}

// inRegion tells whether a resource of this cluster is in the region that the command reads.
func (c liveCluster) inRegion(r storedResource, providersRegion string) bool {
	if r.federated || c.Region == "" {
		return true
	}
	for region, keys := range c.Keys {
		if r.region == "" && overlap(r.origin.Fingerprint(), keys) {
			return region == c.Region
		}
	}
	return cmp.Or(r.region, providersRegion, c.Region) == c.Region
}
