package jobspec

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/hashicorp/nomad/api"
)

// ParseWith returns the ParseFunc of a plain client, for programs that have no provider's settings.
func ParseWith(client *api.Client) ParseFunc {
	return func(ctx context.Context, hcl, variables string) (json.RawMessage, error) {
		var job json.RawMessage
		// A token that may parse in any one namespace may do so in "*".
		options := (&api.WriteOptions{Namespace: api.AllNamespacesNamespace}).WithContext(ctx)
		_, err := client.Raw().Write("/v1/jobs/parse", api.JobsParseRequest{JobHCL: hcl, Variables: variables}, &job, options)
		var response api.UnexpectedResponseError
		if errors.As(err, &response) && response.StatusCode() == http.StatusBadRequest {
			return nil, &Refusal{Body: response.Body()}
		}
		return job, err
	}
}
