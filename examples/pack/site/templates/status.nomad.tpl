[[ if var "status_page" . -]]
job "pack-status" {
  [[ template "server" dict "service" "pack-status" "page" (printf "version %s" (meta "pack.version" .)) ]]
}
[[- end ]]
