package source

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/nomad/api"
	"golang.org/x/text/unicode/norm"

	"github.com/puluminomad/pulumi-nomad/internal/bounded"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/jobs/document"
	"github.com/puluminomad/pulumi-nomad/upstream/internal/service/job/jobspec"
	"github.com/puluminomad/pulumi-nomad/upstream/redact"
)

type file struct {
	*jobspec.Prepared
	given jobspec.Source
}

// File checks a job file, and reads the files that it names. It makes no request.
func File(pool *bounded.Pool, given jobspec.Source) (Source, error) {
	prepared, err := jobspec.Prepare(pool, given)
	return file{prepared, given}, err
}

func (f file) Submission(job document.Object) api.JobSubmission {
	return startable(f.Prepared.Submission(), job, f.given.AllowFS && f.FilesDigest() != "")
}

// Altered finds the words that HCL has normalised, as it does with all Unicode in its strings.
func (f file) Altered(job document.Object) bool {
	var parsed string
	texts := slices.Concat(slices.Collect(maps.Values(f.given.Vars)), slices.Collect(maps.Values(f.given.EnvVars)), []string{f.given.Text})
	for _, text := range texts {
		if norm.NFC.IsNormalString(text) {
			continue
		}
		if parsed == "" {
			parsed = strings.Join(job.Strings(), "\n")
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < unicode.MaxASCII && !unicode.IsLetter(r) }) {
			if normal := norm.NFC.String(word); normal != word && strings.Contains(parsed, normal) && !strings.Contains(parsed, word) {
				return true
			}
		}
	}
	return false
}

// quoted finds the strings in a variable that is a list or an object.
var quoted = regexp.MustCompile(`"((?:[^"\\]|\\.)+)"`)

// Teach suspects all that the job holds, as any of it may have been computed from a secret.
func (f file) Teach(redactor *redact.Redactor, job document.Object) {
	var secrets []string
	for name := range f.given.SecretVars {
		secrets = append(secrets, f.given.Vars[name])
		for _, match := range quoted.FindAllStringSubmatch(f.given.Vars[name], -1) {
			secrets = append(secrets, match[1])
		}
	}
	redactor.AddPublic(slices.DeleteFunc(names(job), func(name string) bool { return slices.Contains(secrets, name) })...)
	for _, group := range job.Children("TaskGroups") {
		for _, task := range group.Children("Tasks") {
			for _, value := range task.Child("Env").Strings() {
				// A short password is found only whole. Anything shorter still is in every text.
				if f.given.SecretText && len(value) >= 4 && value != "true" && value != "false" {
					secrets = append(secrets, value)
				}
			}
		}
	}
	redactor.AddSecrets(secrets...)
	redactor.AddSuspects(append(job.Strings(), secrets...)...)
}

func (file) JobPaths(ignored [][]string) [][]string {
	if slices.ContainsFunc(ignored, func(path []string) bool { return slices.Equal(path, []string{"jobspec"}) }) {
		return [][]string{nil}
	}
	return nil
}
