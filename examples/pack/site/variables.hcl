variable "greeting" {
  description = "What the front page says."
  type        = string
}

variable "status_page" {
  description = "Whether to serve a status page too."
  type        = bool
  default     = false
}
