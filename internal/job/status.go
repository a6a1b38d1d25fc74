package job

// MapOptions say what to draw.
type MapOptions struct{}
