package provider

import (
	"context"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
	"gopkg.in/yaml.v3"

	"github.com/puluminomad/pulumi-nomad/provider/codegen"
)

const jobspecInput = "jobspec"

// yamlImports works around the code that `pulumi import` prints for a YAML project. That leaves $$
// unescaped, so a job with $${X} does not load, and one with $$ loses a dollar sign. The code is made from
// an import's inputs, so there the job is spelt without the pair. The state keeps the job's own text.
type yamlImports struct{ rpc.ResourceProviderServer }

func withYAMLImports(next rpc.ResourceProviderServer, _ *provider.HostClient) rpc.ResourceProviderServer {
	return yamlImports{next}
}

func jobspecIn(properties *structpb.Struct) string {
	return properties.GetFields()[jobspecInput].GetStringValue()
}

func (s yamlImports) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	importing := len(req.GetProperties().GetFields()) == 0
	resp, err := s.ResourceProviderServer.Read(ctx, req)
	if text := jobspecIn(resp.GetInputs()); importing && strings.Contains(text, "$$") && inYAMLProject() {
		resp.Inputs.Fields[jobspecInput] = structpb.NewStringValue(withoutDollarPairs(text))
	}
	return resp, err
}

// Diff takes that spelling for the stored one.
func (s yamlImports) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	stored, given := jobspecIn(req.GetOlds()), jobspecIn(req.GetNews())
	if stored != given && strings.Contains(stored, "$$") && given == withoutDollarPairs(stored) {
		req.News.Fields[jobspecInput] = structpb.NewStringValue(stored)
	}
	return s.ResourceProviderServer.Diff(ctx, req)
}

// inYAMLProject reads the project file, in whose folder the engine starts a plugin.
func inYAMLProject() bool {
	var project struct{ Runtime any }
	text, err := os.ReadFile(codegen.ProjectFile)
	if err != nil || yaml.Unmarshal(text, &project) != nil {
		return false
	}
	withOptions, _ := project.Runtime.(map[string]any)
	return project.Runtime == "yaml" || withOptions["name"] == "yaml"
}

// withoutDollarPairs returns a job file that gives the same job, and has no two dollar signs in a row.
func withoutDollarPairs(text string) string {
	if strings.HasPrefix(strings.TrimLeft(text, "\uFEFF \t\r\n"), "{") {
		return strings.ReplaceAll(text, "$$", `\u0024\u0024`)
	}
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	var out strings.Builder
	written := 0
	for _, token := range tokens {
		start, end := token.Range.Start.Byte, token.Range.End.Byte
		touchesAnother := strings.Contains(text[max(start-1, 0):min(end+1, len(text))], "$$")
		var spelling string
		switch {
		case !touchesAnother:
			continue
		case token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit:
			spelling = strings.NewReplacer("$${", `${"$"}{`, "$", `${"$"}`).Replace(text[start:end])
		case token.Type == hclsyntax.TokenComment:
			spelling = strings.ReplaceAll(strings.ReplaceAll(text[start:end], "$$", "$ $"), "$$", "$ $")
		default:
			continue
		}
		out.WriteString(text[written:start] + spelling)
		written = end
	}
	return out.String() + text[written:]
}
