package lake

import "github.com/apache/iceberg-go/table"

func FaithfulUpdates(t *Table, updates ...table.Update) ([]table.Update, error) {
	return faithfulUpdates(t.version, updates)
}
