variable "password" {
  type = string
}

nomad_variable "settings" {
  path  = "shop/settings"
  items = { colour = "green" }
}
