package spec

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
)

// Prepared is a spec that is ready for the cluster to parse. It has the methods of a prepared job file.
type Prepared struct {
	*jobspec.Prepared
	value  map[string]any
	secret Secrecy
	paths  []Path

	// standIns are the texts that HCL cannot carry. They are sent as prefix, index and "_".
	standIns []string
	prefix   string
}

// Prepare checks a spec that is given as JSON. It makes no request.
func Prepare(pool *bounded.Pool, text string, secret Secrecy) (*Prepared, error) {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return nil, errors.New("spec is not JSON")
	}
	p := &Prepared{secret: secret, prefix: fmt.Sprintf("text_%x_", sha256.Sum256([]byte(text)))}
	if mistakes := Validate(value); len(mistakes) > 0 {
		return nil, p.refuse(mistakes)
	}
	p.value = value.(map[string]any)
	w := newWriter()
	w.standIn = p.standIn
	source := jobspec.Source{Text: w.job(p.value)}
	p.paths = w.paths
	var err error
	if p.Prepared, err = jobspec.Prepare(pool, source); err != nil {
		return nil, p.explain(err)
	}
	return p, nil
}

// standIn keeps a text from HCL, which would normalize its Unicode, or refuse it as a name.
func (p *Prepared) standIn(text string, isName bool) (string, bool) {
	if !isName && norm.NFC.IsNormalString(text) {
		return "", false
	}
	p.standIns = append(p.standIns, text)
	return p.prefix + strconv.Itoa(len(p.standIns)-1) + "_", true
}

// Job returns the bare job object.
func (p *Prepared) Job(ctx context.Context, parse jobspec.ParseFunc) (json.RawMessage, error) {
	job, err := p.Prepared.Job(ctx, parse)
	if err != nil || len(p.standIns) == 0 {
		return job, p.explain(err)
	}
	return regexp.MustCompile(p.prefix+`\d+_`).ReplaceAllFunc(job, func(standIn []byte) []byte {
		index, _ := strconv.Atoi(string(standIn[len(p.prefix) : len(standIn)-1]))
		quoted, _ := json.Marshal(p.standIns[index])
		return quoted[1 : len(quoted)-1]
	}), nil
}

const unknownToCluster = "the cluster's version of Nomad does not take this field here"

// explain turns positions in the HCL, which the user never saw, into paths.
func (p *Prepared) explain(err error) error {
	var refused *jobspec.Error
	if !errors.As(err, &refused) {
		return err
	}
	var mistakes []Mistake
	for _, problem := range refused.Problems {
		m := Mistake{Reason: problem.Message}
		if problem.Line > 0 && problem.Line <= len(p.paths) {
			m.Path = p.paths[problem.Line-1]
		}
		if strings.HasPrefix(m.Reason, "Unsupported argument") || strings.HasPrefix(m.Reason, "Unsupported block type") {
			m.Reason = unknownToCluster
		} else {
			m.Reason = p.hide(m.Reason)
		}
		mistakes = append(mistakes, m)
	}
	return p.refuse(mistakes)
}

func (p *Prepared) refuse(mistakes []Mistake) error {
	lines := make([]string, len(mistakes))
	for i, m := range mistakes {
		lines[i] = p.secret.Describe(m)
	}
	return errors.New(strings.Join(lines, "\n"))
}
