package datafile

// BreakRowLayout stands for a bug that makes the reader panic.
func (s *Shape) BreakRowLayout() { s.headSize = 0 }
