package jobspec

import (
	"maps"
	"strings"
)

// envPrefix starts the names of the environment variables that give a job's variables their values.
const envPrefix = "NOMAD_VAR_"

// VarsInEnvironment returns the values of the NOMAD_VAR_ entries, by the names of the job's variables.
func VarsInEnvironment(environ []string) map[string]string {
	vars := map[string]string{}
	for _, entry := range environ {
		if setting, isForJobs := strings.CutPrefix(entry, envPrefix); isForJobs {
			name, value, _ := strings.Cut(setting, "=")
			vars[name] = value
		}
	}
	return vars
}

// usedEnvVars returns those that the job declares and that nothing overrides. Others are no mistake, since one
// environment serves many jobs.
func (s Source) usedEnvVars(job *outline, fromFiles map[string]assignment) map[string]string {
	used := map[string]string{}
	for name, value := range s.EnvVars {
		_, declared := job.variables[name]
		_, inVars := s.Vars[name]
		_, inFile := fromFiles[name]
		if declared && !inVars && !inFile {
			used[name] = value
		}
	}
	return used
}

// givenVars returns a new map with Vars and the values that the job takes from the environment.
func (p *Prepared) givenVars() map[string]string {
	vars := map[string]string{}
	maps.Copy(vars, p.facts.FromEnv)
	maps.Copy(vars, p.source.Vars)
	return vars
}
