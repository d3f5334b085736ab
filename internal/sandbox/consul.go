package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
)

// Consul is a development agent without ACLs.
type Consul struct {
	// Address is for CONSUL_HTTP_ADDR.
	Address string

	agent *process
	// forNomad passes requests on, and says that Consul is 1.8. Nomad places no service beside an
	// older one, and conda-forge has none that is newer than 1.7.
	forNomad *httptest.Server
}

func (c *Consul) start(ctx context.Context, dir string) error {
	program, err := serviceProgram("consul")
	if err != nil {
		return err
	}
	listen, err := freePorts()
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "consul.json")
	err = writeJSON(file, block{
		"bind_addr": loopback, "client_addr": loopback, "disable_update_check": true, "log_level": "INFO",
		"ports": block{"http": listen.http, "server": listen.rpc, "serf_lan": listen.serf, "serf_wan": -1, "dns": -1, "grpc": -1},
	})
	if err != nil {
		return err
	}
	if c.agent, err = startProcess(filepath.Join(dir, "consul.log"), nil, program, "agent", "-dev", "-config-file", file); err != nil {
		return err
	}
	target := &url.URL{Scheme: "http", Host: fmt.Sprint(loopback, ":", listen.http)}
	c.Address = target.String()
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ModifyResponse = claimNewerConsul
	c.forNomad = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Accept-Encoding", "identity")
		proxy.ServeHTTP(w, r)
	}))
	return c.agent.await(ctx, func() bool { return c.Put(ctx, "ready", "") == nil })
}

var oldConsul = regexp.MustCompile(`"1\.7\.\d+"`)

func claimNewerConsul(response *http.Response) error {
	if response.Request.URL.Path != "/v1/agent/self" {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(oldConsul.ReplaceAll(body, []byte(`"1.8.0"`))))
	response.Header.Del("Content-Length")
	return err
}

// Put writes a key.
func (c *Consul) Put(ctx context.Context, key, value string) error {
	return send(ctx, http.DefaultClient, http.MethodPut, c.Address+"/v1/kv/"+key, http.Header{}, []byte(value))
}

func (c *Consul) stop() {
	c.agent.stop()
	if c.forNomad != nil {
		c.forNomad.Close()
	}
}
