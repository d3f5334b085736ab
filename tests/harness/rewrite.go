package harness

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
)

// Rewrite lets Nomad answer, and edits the object that it answers with.
func Rewrite(edit func(object map[string]any)) Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		r.Header.Set("Accept-Encoding", "identity")
		reply := httptest.NewRecorder()
		nomad.ServeHTTP(reply, r)
		body := reply.Body.Bytes()
		var object map[string]any
		if json.Unmarshal(body, &object) == nil && object != nil {
			edit(object)
			body, _ = json.Marshal(object)
		}
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body)
	}
}

// ShortPages makes Nomad send lists an entry at a time.
func ShortPages(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	query := r.URL.Query()
	query.Set("per_page", "1")
	r.URL.RawQuery = query.Encode()
	nomad.ServeHTTP(w, r)
}
