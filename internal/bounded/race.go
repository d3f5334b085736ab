//go:build race

package bounded

// slowdown stretches the limits on time, as the race detector makes all work that much slower.
const slowdown = 10
