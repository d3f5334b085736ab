package sandbox

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// closedPort is on loopback, and below the ports that any test is given.
const closedPort = loopback + ":9"

const (
	// Registry starts the name of every image. Nothing listens there, so a pull fails without leaving the machine.
	Registry = closedPort
	// Image is the one image that Docker has. It stands in for the public busybox.
	Image = Registry + "/busybox:1"
)

// Docker is an engine with no bridge and no firewall rules, so tasks need network_mode = "host". It shares
// nothing with a Docker that is already on the machine.
type Docker struct {
	// Host is the address of its socket.
	Host string

	containerd, engine *process
}

func (d *Docker) start(ctx context.Context, dir string) error {
	programs, err := serviceProgram("docker-engine")
	if err != nil {
		return err
	}
	// With a proxy that is not there, even an image with a public name is not pulled.
	env := []string{"PATH=" + programs + string(os.PathListSeparator) + os.Getenv("PATH")}
	env = append(env, "HTTP_PROXY=http://"+closedPort, "HTTPS_PROXY=http://"+closedPort, "NO_PROXY=", "no_proxy=")
	containerdSocket, socket := filepath.Join(dir, "containerd.sock"), filepath.Join(dir, "docker.sock")
	if err := d.startContainerd(ctx, dir, programs, containerdSocket, env); err != nil {
		return err
	}
	d.Host = "unix://" + socket
	dockerd := filepath.Join(programs, "dockerd")
	settings := block{
		"hosts": []string{d.Host}, "containerd": containerdSocket, "pidfile": filepath.Join(dir, "docker.pid"),
		"data-root": filepath.Join(dir, "docker"), "exec-root": filepath.Join(dir, "exec"), "shutdown-timeout": 1,
		"bridge": "none", "iptables": false, "ip6tables": false, "ip-forward": false, "ip-masq": false,
	}
	version, err := exec.CommandContext(ctx, dockerd, "--version").CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot run dockerd (%w): %s", err, version)
	}
	// Docker 20 would write a key to /etc/docker, and later ones have no such setting.
	if strings.Contains(string(version), "version 20.") {
		settings["deprecated-key-path"] = filepath.Join(dir, "key.json")
	}
	file := filepath.Join(dir, "docker.json")
	if err := writeJSON(file, settings); err != nil {
		return err
	}
	if d.engine, err = startProcess(filepath.Join(dir, "docker.log"), env, dockerd, "--config-file", file); err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}
	answers := func() bool {
		return send(ctx, client, http.MethodGet, "http://docker/_ping", http.Header{}, nil) == nil
	}
	if err := d.engine.await(ctx, answers); err != nil {
		return err
	}
	layer, err := busyboxLayer(ctx, filepath.Join(programs, "busybox"))
	if err != nil {
		return err
	}
	query := url.Values{"fromSrc": {"-"}, "repo": {Image}}
	return send(ctx, client, http.MethodPost, "http://docker/images/create?"+query.Encode(), http.Header{}, layer)
}

// startContainerd keeps dockerd from using the machine's containerd, as it would if that one runs.
func (d *Docker) startContainerd(ctx context.Context, dir, programs, socket string, env []string) (err error) {
	file := filepath.Join(dir, "containerd.toml")
	settings := fmt.Sprintf(`version = 2
root = %q
state = %q
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
[grpc]
address = %q
`, filepath.Join(dir, "containerd"), filepath.Join(dir, "state"), socket)
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		return err
	}
	d.containerd, err = startProcess(filepath.Join(dir, "containerd.log"), env, filepath.Join(programs, "containerd"), "--config", file)
	if err != nil {
		return err
	}
	return d.containerd.await(ctx, func() bool {
		_, err := os.Stat(socket)
		return err == nil
	})
}

// busyboxLayer returns a file system that has each of busybox's commands in /bin.
func busyboxLayer(ctx context.Context, busybox string) ([]byte, error) {
	program, err := os.ReadFile(busybox)
	if err != nil {
		return nil, err
	}
	commands, err := exec.CommandContext(ctx, busybox, "--list").Output()
	if err != nil {
		return nil, err
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	// A writer keeps its first error, and Close returns it.
	_ = archive.WriteHeader(&tar.Header{Name: "tmp/", Typeflag: tar.TypeDir, Mode: 0o1777})
	_ = archive.WriteHeader(&tar.Header{Name: "bin/busybox", Mode: 0o755, Size: int64(len(program))})
	_, _ = archive.Write(program)
	for command := range strings.FieldsSeq(string(commands)) {
		if command != "busybox" {
			_ = archive.WriteHeader(&tar.Header{Name: "bin/" + command, Typeflag: tar.TypeSymlink, Linkname: "busybox"})
		}
	}
	err = archive.Close()
	return layer.Bytes(), err
}

// addTo makes an agent's settings use the engine.
func (d *Docker) addTo(settings block) {
	clientOptions(settings)["driver.allowlist"] = "raw_exec,docker"
	// The driver would remove the image, which cannot be pulled again, and the containers of other agents.
	collection := block{"image": false, "dangling_containers": []block{{"enabled": false}}}
	driver := block{"endpoint": d.Host, "gc": []block{collection}}
	settings["plugin"] = append(settings["plugin"].([]block), block{"docker": []block{{"config": []block{driver}}}})
}

func (d *Docker) stop() {
	d.engine.stop()
	d.containerd.stop()
}
