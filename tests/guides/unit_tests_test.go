package guides

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnitTestsGuide(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	r.install("python", "sdk-python/bin/python")
	r.follow("guides/unit-tests.md")

	program, err := os.ReadFile(filepath.Join(r.dir, "service.py"))
	require.NoError(t, err)
	r.save("service.py", strings.Replace(string(program), `{"image":`, `{"imgae":`, 1))
	r.run("python -m unittest")
	r.save("service.py", strings.Replace(string(program), "3 if", "22 if", 1))
	require.Contains(t, r.run("python -m unittest   # fails"), "!= 3")
}
