package faults_test

import (
	"errors"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/stretchr/testify/require"
)

// kind is how a random history declares, lists and tampers with one kind of object.
type kind struct {
	declaration  string
	list         func(h *history) []object
	edit, remove func(h *history, name string) error
}

func (h *history) reading() *api.QueryOptions { return &api.QueryOptions{Namespace: h.space} }
func (h *history) writing() *api.WriteOptions { return &api.WriteOptions{Namespace: h.space} }

func listed[T any](h *history, list func(*api.QueryOptions) ([]T, *api.QueryMeta, error), describe func(T) object) []object {
	items, _, err := list(h.reading())
	require.NoError(h.t, err)
	var objects []object
	for _, item := range items {
		objects = append(objects, describe(item))
	}
	return objects
}

func (h *history) tokenCalled(name string) (*api.ACLToken, error) {
	tokens, _, err := h.nomad.ACLTokens().List(nil)
	for _, token := range tokens {
		if token.Name == name {
			return &api.ACLToken{AccessorID: token.AccessorID, Name: name, Type: token.Type}, nil
		}
	}
	return nil, errors.Join(err, errors.New("no token is called "+name))
}

func second[T any](_ T, err error) error        { return err }
func third[T, U any](_ T, _ U, err error) error { return err }

var kinds = map[string]kind{
	"namespace": {
		declaration: `{type: "nomad:Namespace", properties: {name: NAME, description: NOTE}}`,
		list: func(h *history) []object {
			return listed(h, h.nomad.Namespaces().List, func(n *api.Namespace) object {
				return object{name: n.Name, note: n.Description}
			})
		},
		edit: func(h *history, name string) error {
			return second(h.nomad.Namespaces().Register(&api.Namespace{Name: name, Description: "outside"}, nil))
		},
		remove: func(h *history, name string) error { return second(h.nomad.Namespaces().Delete(name, nil)) },
	},
	"variable": {
		declaration: `{type: "nomad:Variable", properties: {namespace: SPACE, path: NAME, items: {note: NOTE}}}`,
		list: func(h *history) []object {
			return listed(h, h.nomad.Variables().List, func(v *api.VariableMetadata) object {
				items, _, err := h.nomad.Variables().GetVariableItems(v.Path, h.reading())
				require.NoError(h.t, err)
				return object{name: v.Path, note: items["note"] + items["extra"]}
			})
		},
		edit: func(h *history, name string) error {
			variable := &api.Variable{Namespace: h.space, Path: name, Items: api.VariableItems{"extra": "outside"}}
			return third(h.nomad.Variables().Update(variable, h.writing()))
		},
		remove: func(h *history, name string) error { return second(h.nomad.Variables().Delete(name, h.writing())) },
	},
	"token": {
		declaration: `{type: "nomad:AclToken", properties: {name: NAME, type: client, policies: [NOTE]}}`,
		list: func(h *history) []object {
			return listed(h, h.nomad.ACLTokens().List, func(token *api.ACLTokenListStub) object {
				return object{name: token.Name, note: strings.Join(token.Policies, " ")}
			})
		},
		edit: func(h *history, name string) error {
			token, err := h.tokenCalled(name)
			if err != nil {
				return err
			}
			token.Policies = []string{"outside"}
			return third(h.nomad.ACLTokens().Update(token, nil))
		},
		remove: func(h *history, name string) error {
			token, err := h.tokenCalled(name)
			if err != nil {
				return err
			}
			return second(h.nomad.ACLTokens().Delete(token.AccessorID, nil))
		},
	},
	"job": {
		declaration: `{type: "nomad:Job", properties: {jobspec: '{"ID": "NAME", "Namespace": "SPACE", "Meta": {"note": "NOTE"},` +
			` "TaskGroups": [{"Name": "app", "Tasks": [{"Name": "app", "Driver": "raw_exec", "Config": {"command": "/bin/true"}}]}]}'}}`,
		list: func(h *history) []object {
			return listed(h, h.nomad.Jobs().List, func(stub *api.JobListStub) object {
				job, _, err := h.nomad.Jobs().Info(stub.ID, h.reading())
				require.NoError(h.t, err)
				if stub.Stop {
					return object{}
				}
				return object{name: stub.ID, note: job.Meta["note"]}
			})
		},
		edit: func(h *history, name string) error {
			job, _, err := h.nomad.Jobs().Info(name, h.reading())
			if err != nil {
				return err
			}
			job.Meta["note"] = "outside"
			return third(h.nomad.Jobs().Register(job, h.writing()))
		},
		remove: func(h *history, name string) error {
			return third(h.nomad.Jobs().Deregister(name, h.random.IntN(2) == 0, h.writing()))
		},
	},
}
