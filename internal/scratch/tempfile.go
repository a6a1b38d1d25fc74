package scratch

import "os"

// TempFile returns a file in dir that has no name, so that a crash leaves nothing behind.
func TempFile(dir, purpose string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "geoberg-"+purpose+"-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close() // It is empty.
		return nil, err
	}
	return file, nil
}
