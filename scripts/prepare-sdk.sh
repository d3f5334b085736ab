#!/usr/bin/env bash
# Usage: prepare-sdk.sh python|nodejs|java|published
# Leaves an SDK in bin/sdk-NAME, ready for the tests' programs: ours compiled or installed, or the
# Python SDK that Pulumi publishes.
set -euo pipefail
cd "$(dirname "$0")/.."

name=$1
target=bin/sdk-$name
mkdir -p bin
rm -rf "$target"

case $name in
python)
  # A virtual environment of its own, as every checkout shares bin/venv, whose packages it borrows.
  packages() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }
  bin/venv/bin/python -m venv --without-pip "$target"
  packages bin/venv >"$(packages "$target")/borrowed.pth"
  # A build would leave files in sdk/.
  cp -R sdk/python "$target/source"
  "$target/bin/python" -m pip install -qq --disable-pip-version-check --no-deps --no-build-isolation "$target/source"
  ;;
nodejs)
  cp -R sdk/nodejs "$target"
  rm -rf "${target:?}"/{node_modules,bin}
  ln -s ../node_modules "$target/node_modules"
  bin/node_modules/.bin/tsc --project "$target"
  # As in the published package, so that programs are checked against the declarations.
  find "$target" -name '*.ts' -not -path "$target/bin/*" -delete
  ;;
java)
  cp -R sdk/java "$target"
  # A repository of the checkout's own, so that a development build stays out of the user's.
  mvn --batch-mode --quiet --file "$target" -Dmaven.repo.local="$PWD/.cache/maven" \
    install dependency:build-classpath -Dmdep.outputFile=classpath
  ;;
published) bin/venv/bin/pip install --quiet --disable-pip-version-check --no-deps --target "$target" pulumi-nomad==2.6.1 ;;
*)
  echo "No SDK is called $name." >&2
  exit 1
  ;;
esac
