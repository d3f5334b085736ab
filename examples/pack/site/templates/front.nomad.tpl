job "pack-front" {
  [[ template "server" dict "service" "pack-front" "page" (printf "%s from a pack" (var "greeting" .)) ]]
}
