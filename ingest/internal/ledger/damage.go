package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
)

func isDamage(err error) bool { return err != nil && fault.ClassOf(err) == fault.Corrupt }

// damaged is the error for a ledger that cannot be trusted.
func damaged(t *lake.Table, cause string, args ...any) error {
	return fault.WithRemedy(fault.Errorf(fault.Corrupt, "the record of what %s has loaded is damaged: %w", t.Name(), fmt.Errorf(cause, args...)),
		"Restore it, or run `geoberg table alter %s --set-property %s=` "+
			"to forget the quarantine and the loaded sources, which then load again if they are sent again", t.Name(), Property)
}

// quarantineDamage is damage that spares the entries.
type quarantineDamage struct{ error }

func (d quarantineDamage) Unwrap() error { return d.error }

// IsQuarantineDamage is true of damage that clearing the quarantine removes.
func IsQuarantineDamage(err error) bool {
	_, is := errors.AsType[quarantineDamage](err)
	return is
}

// DamagedQuarantine is the error for quarantined features that cannot be trusted.
func DamagedQuarantine(table string, cause error) error {
	return fault.WithRemedy(fault.Errorf(fault.Corrupt, "the quarantine of %s is damaged: %w", table, quarantineDamage{cause}),
		"Restore it, or save the rest with `geoberg quarantine export %[1]s > FILE` and run `geoberg quarantine clear %[1]s`", table)
}

// withRemedy says what to do about damage to the companion's files.
func (c *companion) withRemedy(err error) error {
	switch {
	case IsQuarantineDamage(err):
		return DamagedQuarantine(c.owner.Name(), err)
	case isDamage(err):
		return damaged(c.owner, "%w", err)
	}
	return err
}

// Verify reads every entry, and every row of the companion against its file's checksums.
// Whether the quarantined features are all there shows when they are read.
func (l *Ledger) Verify(ctx context.Context) error {
	lastRead.Delete(l.head.Table)
	if _, err := l.all(ctx); err != nil || l.head.Companion == "" {
		return err
	}
	return l.companion.scan(ctx, quarantineKind, true, func(record) error { return nil })
}
