package storage

// Call names one call to storage or the catalog. Op is open, read, create,
// write, close, read-file, write-file, list, delete, or one of catalog-load,
// catalog-create, catalog-list and catalog-commit, whose Path is a table's name.
type Call struct{ Op, Path string }

// Interceptor runs a call by invoking do, from any goroutine. It lets a test
// fail a call before or after its effect, or let another writer in first.
type Interceptor func(call Call, do func() error) error

// Run makes a call and classes its error.
func (intercept Interceptor) Run(op, path string, do func() error) error {
	if intercept == nil {
		return classify(do())
	}
	return classify(intercept(Call{op, path}, do))
}
