package document

// WithRandomValuesOf returns job with the values of live wherever job differs from again, another
// parse of the same source. Those are the results of uuidv4 and bcrypt, which say nothing about
// whether two jobs are the same.
func WithRandomValuesOf(live, job, again Object) Object {
	return takeRandom(map[string]any(job.Clone()), map[string]any(again), map[string]any(live)).(map[string]any)
}

func takeRandom(value, again, live any) any {
	switch v := value.(type) {
	case map[string]any:
		second, _ := again.(map[string]any)
		stored, _ := live.(map[string]any)
		for key, item := range v {
			v[key] = takeRandom(item, second[key], stored[key])
		}
	case []any:
		second, _ := again.([]any)
		stored, _ := live.([]any)
		for i := range min(len(v), len(second), len(stored)) {
			v[i] = takeRandom(v[i], second[i], stored[i])
		}
	case string:
		if stored, ok := live.(string); ok && again != v {
			return stored
		}
	}
	return value
}
