package gen

import (
	"errors"
	"fmt"

	nodegen "github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Pulumi's package is meant to be published from bin/, after copying files there. With these, it is
// an ordinary one: `npm pack` and `npm install` compile it where it is.
const ordinaryPackage = `"main": "bin/index.js",
    "types": "bin/index.d.ts",
    "exports": {
        ".": "./bin/index.js",
        "./config": "./bin/config/index.js",
        "./types": "./bin/types/index.js",
        "./package.json": "./package.json",
        "./*": "./bin/*.js"
    },
    "typesVersions": {
        "*": {"bin/index.d.ts": ["bin/index.d.ts"], "*": ["bin/*"]}
    },
    "files": ["bin/**/*.js", "bin/**/*.d.ts"],
    "scripts": {
        "prepare": "tsc",`

func (g *Generator) nodeSDK(pkg *schema.Package) (Files, error) {
	generated, err := nodegen.GeneratePackage(tool, pkg, nil, nil, false, loader{})
	if err != nil {
		return nil, err
	}
	files := Files(generated)
	err = errors.Join(
		files.replace("package.json", `"scripts": \{`, ordinaryPackage),
		files.replace("utilities.ts", `require\('\./package\.json'\)\.version`, fmt.Sprintf("%q", g.version)),
	)
	return files.under("nodejs"), err
}
