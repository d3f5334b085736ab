app {
  url = "https://redis.io"
}

pack {
  name        = "cache"
  description = "One Redis."
  version     = "1.0.0"
}
