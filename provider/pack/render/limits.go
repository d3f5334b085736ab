package render

const (
	// maxRead is for all the files of one render together, and maxText for all that its templates write.
	maxRead = 32 << 20
	maxText = 16 << 20
	// maxEntries counts the files and folders that the search for templates passes.
	maxEntries = 20_000
	// maxPacks counts a dependency once for each use, as aliases multiply from level to level.
	maxPacks = 200
	// maxCallDepth is how deep `template` and `tpl` may nest.
	maxCallDepth = 1_000
)
