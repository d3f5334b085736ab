package adopt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/nomad/api"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/puluminomad/pulumi-nomad/provider/server"
	"github.com/puluminomad/pulumi-nomad/upstream"
)

// maxFileSize is far above the export of a stack with thousands of jobs.
const maxFileSize = 512 << 20

// readText reads a file in UTF-8, or in the encoding that its byte order mark names: PowerShell writes UTF-16.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	tooLarge := fmt.Errorf("%s is over the limit of %d MiB", path, maxFileSize>>20)
	if info, err := file.Stat(); err == nil && info.Size() > maxFileSize {
		return nil, tooLarge
	}
	// A pipe has no size.
	limited := &io.LimitedReader{R: file, N: maxFileSize + 1}
	text, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		return nil, tooLarge
	}
	return text, err
}

// storedStack is what an export says of a stack.
type storedStack struct {
	// label names the stack and its file for a reader.
	label string
	// names are those of all its resources, Nomad's or not.
	names []string
	// providers has its Nomad resources by provider, as each provider may have a cluster of its own.
	providers []*storedProvider
}

type storedProvider struct {
	// address and region are empty unless the program or the stack's configuration has set them.
	address, region string
	resources       []storedResource
}

// storedResource is a resource that manages an object.
type storedResource struct {
	name string
	objectKey
	// secretPart names the part of the import ID that is encrypted, which then holds only what comes before it.
	secretPart string
	federated  bool
	origin     server.Origin
	// region, submitTime and createIndex are a job's.
	region, submitTime string
	createIndex        uint64
}

// objectKey tells an object from all others of its region.
type objectKey struct {
	// resource is one Terraform name for all resources that manage such objects.
	resource string
	importID string
}

func keyOf(inventory upstream.Inventory, resource, importID string) objectKey {
	return objectKey{cmp.Or(inventory.Traits(resource).SameObjectAs, resource), importID}
}

// exportedResource has the fields of Pulumi's own type that are needed. Its ID may be a secret.
type exportedResource struct {
	URN            resource.URN
	ID             any
	Type, Provider string
	External       bool
	// Inputs has those of a provider.
	Inputs  providerInputs
	Outputs storedOutputs
}

// storedOutputs are the few that identify an object; decoding all would take most of a check's time. Each may be a secret.
type storedOutputs struct {
	Namespace, Region, SubmitTime, CreateIndex any
	// Private and Instance are the provider's own, in formats 2 and 1.
	Private  any `json:"__private"`
	Instance any `json:"__instance"`
}

func (o storedOutputs) origin() (server.Origin, error) {
	outputs := resource.PropertyMap{"__instance": resource.NewProperty(plainText(o.Instance))}
	if text := plainText(o.Private); text != "" {
		outputs["__private"] = resource.NewProperty(text)
	}
	return server.OriginOf(outputs)
}

type providerInputs struct{ Address, Region any }

// exportReader reads the files that `pulumi stack export` writes. It makes no request.
type exportReader struct {
	inventory upstream.Inventory
	// terraformNames is keyed by token.
	terraformNames map[string]string
}

func (r exportReader) read(path string) (storedStack, error) {
	text, err := readText(path)
	if err != nil {
		return storedStack{}, fmt.Errorf("-except needs the file of a `pulumi stack export`: %w", err)
	}
	resources, err := decodeExport(text)
	if err != nil {
		return storedStack{}, fmt.Errorf("%s is no stack export: %w; write one with `pulumi stack export --file FILE`", path, err)
	}
	stack, err := r.stackOf(path, resources)
	if err != nil {
		return stack, fmt.Errorf("cannot read %s: %w", stack.label, err)
	}
	return stack, nil
}

// decodeExport quotes nothing of the text in its errors, as that may hold secrets.
func decodeExport(text []byte) ([]exportedResource, error) {
	var export struct {
		Version    int
		Deployment *struct{ Resources []exportedResource }
	}
	err := json.Unmarshal(text, &export)
	syntax, isNoJSON := errors.AsType[*json.SyntaxError](err)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("it is empty")
	case isNoJSON:
		return nil, fmt.Errorf("line %d is not JSON, or the file is cut short", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
	case export.Version == 0 || export.Deployment == nil:
		return nil, errors.New(`it lacks a "version" or a "deployment"`)
	case export.Version > apitype.DeploymentSchemaVersionLatest:
		return nil, fmt.Errorf("its version is %d, and this plugin reads up to %d", export.Version, apitype.DeploymentSchemaVersionLatest)
	case err != nil:
		return nil, errors.New(`its "deployment" holds no list of resources`)
	}
	for i, exported := range export.Deployment.Resources {
		if !exported.URN.IsValid() {
			return nil, fmt.Errorf("its resource number %d has no valid URN", i+1)
		}
	}
	return export.Deployment.Resources, nil
}

func (r exportReader) stackOf(path string, resources []exportedResource) (storedStack, error) {
	stack := storedStack{label: "the stack in " + path}
	if len(resources) > 0 {
		urn := resources[0].URN
		stack.label = fmt.Sprintf("the stack %s in %s", printable(string(urn.Project())+"/"+string(urn.Stack())), path)
	}
	settings, providers := map[string]providerInputs{}, map[string]*storedProvider{}
	for _, exported := range resources {
		stack.names = append(stack.names, exported.URN.Name())
		if exported.Type == "pulumi:providers:nomad" {
			settings[string(exported.URN)+"::"+plainText(exported.ID)] = exported.Inputs
		}
		name := r.terraformNames[exported.Type]
		// A program only reads an external resource.
		if exported.External || !r.inventory.Lists(name) {
			continue
		}
		stored, err := r.resourceOf(name, exported)
		if err != nil {
			return stack, err
		}
		provider := providers[exported.Provider]
		if provider == nil {
			given := settings[exported.Provider]
			provider = &storedProvider{address: plainText(given.Address), region: plainText(given.Region)}
			providers[exported.Provider] = provider
			stack.providers = append(stack.providers, provider)
		}
		provider.resources = append(provider.resources, stored)
	}
	return stack, nil
}

func (r exportReader) resourceOf(name string, exported exportedResource) (stored storedResource, err error) {
	outputs := exported.Outputs
	createIndex, _ := outputs.CreateIndex.(float64)
	stored = storedResource{
		name: exported.URN.Name(), objectKey: keyOf(r.inventory, name, plainText(exported.ID)), federated: r.inventory.Traits(name).Federated,
		region: plainText(outputs.Region), submitTime: plainText(outputs.SubmitTime), createIndex: uint64(createIndex),
	}
	switch {
	case isEncrypted(exported.ID):
		stored.secretPart = "ID"
	case !r.inventory.Namespaced(name) || name == variableResource:
		// The ID is the whole import ID.
	case isEncrypted(outputs.Namespace):
		stored.secretPart = "namespace"
		stored.importID += "@"
	default:
		stored.importID += "@" + cmp.Or(plainText(outputs.Namespace), api.DefaultNamespace)
	}
	stored.origin, err = outputs.origin()
	return stored, err
}

func isEncrypted(value any) bool {
	secret, _ := value.(map[string]any)
	return secret[sig.Key] == sig.Secret && secret["plaintext"] == nil
}

// plainText returns a text, also a secret one that --show-secrets has revealed, and "" for any other value.
func plainText(value any) string {
	text, _ := value.(string)
	if secret, _ := value.(map[string]any); secret[sig.Key] == sig.Secret {
		asJSON, _ := secret["plaintext"].(string)
		_ = json.Unmarshal([]byte(asJSON), &text) // Any other value leaves the text empty.
	}
	return text
}
