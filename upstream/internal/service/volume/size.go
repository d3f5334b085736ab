package volume

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/puluminomad/pulumi-nomad/upstream/internal/attr"
)

// sizeLimit is the point from which Pulumi's numbers, which are floats, lose bytes.
const sizeLimit = 8 * humanize.PiByte

// sizeAttribute is a size as Nomad's CLI reads it. Spellings of one size are equivalent.
func sizeAttribute(description string) *schema.Schema {
	return attr.String(description+" Write it as for Nomad's CLI, such as `10GiB` or `500 MB`, where a MB is a million bytes. "+
		"It is never rounded, and must be below 8 PiB.", attr.Check(checkSize),
		attr.Equivalent(func(a, b string) bool {
			return checkSize(a) == nil && checkSize(b) == nil && parseSize(a) == parseSize(b)
		}))
}

func checkSize(size string) error {
	if bytes, err := humanize.ParseBytes(size); size != "" && (err != nil || bytes >= sizeLimit) {
		return fmt.Errorf("%q is not a size below 8 PiB: write it like 10GiB or 500 MB", size)
	}
	return nil
}

// parseSize reads a size that was validated before. Unset is zero.
func parseSize(size string) int64 {
	bytes, _ := humanize.ParseBytes(size)
	return int64(bytes)
}

// formatSize never rounds, so that parseSize gives the same bytes back.
func formatSize(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	for _, unit := range []string{"PiB", "PB", "TiB", "TB", "GiB", "GB", "MiB", "MB", "KiB", "kB"} {
		if size := parseSize("1" + unit); bytes%size == 0 {
			return fmt.Sprintf("%d %s", bytes/size, unit)
		}
	}
	return fmt.Sprintf("%d B", bytes)
}

// sizeRange is the size that a volume asks for.
type sizeRange struct {
	Min           string `tf:"capacity_min"`
	Max           string `tf:"capacity_max"`
	MinBytes      int64  `tf:"capacity_min_bytes"`
	MaxBytes      int64  `tf:"capacity_max_bytes"`
	ExactMinBytes string `tf:"exact_capacity_min_bytes"`
	ExactMaxBytes string `tf:"exact_capacity_max_bytes"`
}

func newSizeRange(minBytes, maxBytes int64) sizeRange {
	return sizeRange{formatSize(minBytes), formatSize(maxBytes), minBytes, maxBytes, digits(minBytes), digits(maxBytes)}
}

func digits(bytes int64) string { return strconv.FormatInt(bytes, 10) }

func rangeInputs() attr.Schema {
	return attr.Schema{
		"capacity_min": sizeAttribute("The least size of the volume. Raising it grows the volume in place."),
		"capacity_max": sizeAttribute("The greatest size of the volume, which cannot be less than its present size."),
	}
}

func rangeOutputs() attr.Schema {
	return attr.Schema{
		"capacity_min_bytes": attr.Int("The least size that was asked for, in bytes.", attr.Computed),
		"capacity_max_bytes": attr.Int("The greatest size that was asked for, in bytes.", attr.Computed),

		"exact_capacity_min_bytes": attr.Exact("capacityMinBytes"),
		"exact_capacity_max_bytes": attr.Exact("capacityMaxBytes"),
	}
}

// check refuses a range that Nomad would, for a volume that now has the given size.
func (r sizeRange) check(present int64) error {
	switch most := parseSize(r.Max); {
	case most == 0:
		return nil
	case most < parseSize(r.Min):
		return fmt.Errorf("capacityMax (%s) is less than capacityMin (%s)", r.Max, r.Min)
	case most < present:
		return fmt.Errorf("a volume cannot shrink: capacityMax (%s) is less than its present size (%s). "+
			"Raise capacityMax, or make a second volume and copy the data", r.Max, formatSize(present))
	}
	return nil
}

// planResize keeps a preview from passing the old sizes on as the new ones.
func planResize(d *schema.ResourceDiff, attributes attr.Schema) error {
	if len(changed(d, "capacity", "capacity_min", "capacity_max")) == 0 {
		return nil
	}
	for _, name := range []string{
		"capacity", "capacity_bytes", "capacity_min_bytes", "capacity_max_bytes",
		"exact_capacity_bytes", "exact_capacity_min_bytes", "exact_capacity_max_bytes",
	} {
		if s := attributes[name]; s == nil || !s.Computed {
			continue
		}
		if err := d.SetNewComputed(name); err != nil {
			return err
		}
	}
	return nil
}
