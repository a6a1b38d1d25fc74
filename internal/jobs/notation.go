package jobs

import "github.com/spf13/cobra"

// addNotationFlags binds the parts of notation.Options.
func addNotationFlags(cmd *cobra.Command, dateOrder, decimalMark, epochUnit *string) {
	flags := cmd.Flags()
	flags.StringVar(dateOrder, "date-order", "", "`ORDER` of dates such as 03/04/2021: dmy, mdy or ymd")
	flags.StringVar(decimalMark, "decimal-mark", "", "`MARK` before the decimals of numbers in text, such as 1,234: point or comma")
	flags.StringVar(epochUnit, "epoch-unit", "", "`UNIT` of times that count from 1970: seconds, milliseconds or microseconds")
}
