package jobspec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/hashicorp/nomad/api"
)

const jsonSpace = " \t\r\n"

func checkJSON(text *document) []problem {
	depth, inString := 0, false
	for i := 0; i < len(text.text); i++ {
		switch c := text.text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			if depth++; depth > MaxNesting {
				return tooDeep(text.at(i))
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal([]byte(text.text), &struct{}{}), &syntax) {
		return []problem{{at: text.at(int(syntax.Offset) - 1), summary: "Invalid JSON", detail: syntax.Error()}}
	}
	return nil
}

// isHCLInJSON tells {"job": {"web": {...}}} from the API's JSON, whose wrapper may be in lower case too.
func isHCLInJSON(text string) bool {
	var top, job map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &top) != nil || top["job"] == nil {
		return false
	}
	if json.Unmarshal(top["job"], &job) != nil {
		return true
	}
	for key, value := range job {
		if strings.EqualFold(key, "ID") && value[0] == '"' {
			return false
		}
	}
	return true
}

func (p *Prepared) loadAPIJob(text *document) []problem {
	if problems := checkJSON(text); problems != nil {
		return problems
	}
	if len(p.source.Vars) > 0 {
		return []problem{{summary: "A job in JSON has no variables", hint: "Remove `hcl2.vars`, or write the job in HCL."}}
	}
	if len(p.source.VarFiles) > 0 {
		return []problem{{summary: "A job in JSON has no variables", hint: "Remove `hcl2.varFiles`, or write the job in HCL."}}
	}
	var typed struct {
		Wrapped *api.Job `json:"Job"`
		api.Job
	}
	if err := json.Unmarshal([]byte(text.text), &typed); err != nil {
		wrong := problem{summary: "Invalid job", detail: err.Error()}
		if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
			wrong = problem{
				at:      text.at(int(mismatch.Offset) - 1),
				summary: "Wrong type of value",
				detail:  fmt.Sprintf("%s cannot be a JSON %s.", mismatch.Field, mismatch.Value),
			}
		}
		return []problem{wrong}
	}

	var job map[string]any
	decoder := json.NewDecoder(strings.NewReader(text.text))
	decoder.UseNumber()
	if err := decoder.Decode(&job); err != nil {
		return []problem{{summary: "Invalid JSON", detail: err.Error()}}
	}
	if typed.Wrapped != nil {
		respell(job, reflect.TypeFor[struct{ Job api.Job }]())
		job, _ = job["Job"].(map[string]any)
	} else {
		respell(job, reflect.TypeFor[api.Job]())
	}
	if id, _ := job["ID"].(string); id == "" {
		return []problem{{summary: "The job has no ID", hint: `A job in JSON is {"ID": ...} or {"Job": {"ID": ...}}.`}}
	}
	p.apiJob = mustMarshal(job)
	return nil
}

// respell gives known fields the API's spelling. Nomad ignores their case, and callers need not.
func respell(value any, t reflect.Type) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if list, ok := value.([]any); ok && t.Kind() == reflect.Slice {
		for _, item := range list {
			respell(item, t.Elem())
		}
	}
	object, _ := value.(map[string]any)
	renamed := map[string]string{}
	for key, item := range object {
		switch t.Kind() {
		case reflect.Map:
			respell(item, t.Elem())
		case reflect.Struct:
			field, known := t.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, key) })
			if !known {
				continue
			}
			respell(item, field.Type)
			if _, taken := object[field.Name]; !taken && key > renamed[field.Name] {
				renamed[field.Name] = key
			}
		}
	}
	for name, key := range renamed {
		object[name] = object[key]
		delete(object, key)
	}
}

// mustMarshal encodes a value that is made of JSON's own types, and so cannot fail.
func mustMarshal(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
