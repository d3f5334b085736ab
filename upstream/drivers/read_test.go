package drivers

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatADriverReadsAlike(t *testing.T) {
	decode := func(text string) (config map[string]any) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&config))
		return config
	}
	for pair, alike := range map[[2]string]bool{
		{`{"args": [8080, true]}`, `{"args": ["8080", "true"]}`}:                     true,
		{`{"shm_size": "1000000"}`, `{"shm_size": 1e+06}`}:                           true,
		{`{"ulimit": [{"nofile": 9}]}`, `{"ulimit": [{"nofile": "9"}]}`}:             true,
		{`{"mount": [{"bind_options": {}}]}`, `{"mount": [{"bind_options": [{}]}]}`}: true,

		{`{"args": [8080]}`, `{"args": ["8081"]}`}:               false,
		{`{"args": [1.0]}`, `{"args": ["1.0"]}`}:                 false,
		{`{"labels": {"a": "b"}}`, `{"labels": [{"a": "b"}]}`}:   false,
		{`{"from_2030": 1}`, `{"from_2030": "1"}`}:               false,
		{`{"image": "a"}`, `{"image": "a", "privileged": true}`}: false,
	} {
		require.Equal(t, alike, docker().ReadsAlike(decode(pair[0]), decode(pair[1])), pair)
	}
}
