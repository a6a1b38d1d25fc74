package main

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// print writes a value as JSON or through its renderer, as the flags ask.
func (a *app) print(value any, render func(io.Writer)) error {
	return a.printTo(a.stdout, value, render)
}

func (a *app) printTo(w io.Writer, value any, render func(io.Writer)) error {
	if a.json {
		return printJSON(w, value)
	}
	var text bytes.Buffer
	render(&text)
	_, err := printable{w}.Write(text.Bytes())
	return err
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printable escapes control characters, so that names and values from data cannot drive a terminal.
type printable struct{ io.Writer }

func (p printable) Write(text []byte) (int, error) {
	var safe strings.Builder
	for _, r := range string(text) {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(p.Writer, safe.String())
	return len(text), err
}
