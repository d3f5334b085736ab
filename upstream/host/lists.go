package host

import "context"

// Lists takes the lists that a data source returns, by attribute name, in place of Terraform's state.
// The SDK searches all of a state for each nested list or map that it stores, which for thousands of
// items takes many seconds.
type Lists map[string]any

type listsKey struct{}

// WithLists returns a context in which a data source puts its lists into the returned value.
func WithLists(ctx context.Context) (context.Context, Lists) {
	lists := Lists{}
	return context.WithValue(ctx, listsKey{}, lists), lists
}

// ListsFrom returns the context's Lists, or nil when lists belong in the state.
func ListsFrom(ctx context.Context) Lists {
	lists, _ := ctx.Value(listsKey{}).(Lists)
	return lists
}
