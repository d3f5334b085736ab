app {
  url = "https://docs.python.org/3/library/http.server.html"
}

pack {
  name        = "site"
  description = "A web page, and a status page beside it."
  version     = "1.0.0"
}
