variable "image" {
  description = "The image to run."
  type        = string
}

variable "memory" {
  description = "The task's memory, in MB."
  type        = number
}
