package tablemeta

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Like Java, these options let a name repeat, and the last one counts.
var options = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// encode is for stored text and this package's plain values, which always have a JSON form.
func encode(value any) jsontext.Value {
	if text, ok := value.(jsontext.Value); ok {
		return text
	}
	text, err := json.Marshal(value, options)
	if err != nil {
		panic(err)
	}
	return text
}

func decode(text []byte, into any) error { return json.Unmarshal(text, into, options) }

// split calls next for each member or item of an object or array. No text has none.
func split(text []byte, kind jsontext.Kind, next func(*jsontext.Decoder) error) error {
	if text == nil {
		return nil
	}
	// The decoder reads a bytes.Buffer in place.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), options)
	open, err := decoder.ReadToken()
	if err == nil && open.Kind() != kind {
		return fmt.Errorf("found %s where %s should be", open.Kind(), kind)
	}
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		err = next(decoder)
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	if err != nil {
		return err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("text follows the end of the JSON")
	}
	return nil
}

type member struct {
	name string
	text jsontext.Value
}

// object is a JSON object in its order, with the stored text of each value. Changes return a copy.
type object []member

func parseObject(text []byte) (o object, err error) {
	err = split(text, '{', func(decoder *jsontext.Decoder) error {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := decoder.ReadValue()
		end := int(decoder.InputOffset())
		o = append(o, member{name, text[end-len(value) : end : end]})
		return err
	})
	return o, err
}

// get returns nil for a member that is absent or null.
func (o object) get(name string) jsontext.Value {
	for _, m := range slices.Backward(o) {
		if m.name == name && m.text.Kind() == 'n' {
			break
		} else if m.name == name {
			return m.text
		}
	}
	return nil
}

// read leaves into as it is if the member is absent or null.
func (o object) read(name string, into any) error {
	if text := o.get(name); text != nil {
		return within(name, decode(text, into))
	}
	return nil
}

// require is read for a member that must be there.
func (o object) require(name string, into any) error {
	if o.get(name) == nil {
		return fmt.Errorf("%s is missing", name)
	}
	return o.read(name, into)
}

func (o object) with(name string, value any) object {
	set := member{name, encode(value)}
	at := slices.IndexFunc(o, func(m member) bool { return m.name == name })
	if at < 0 {
		at = len(o)
	}
	return slices.Insert(o.without(name), at, set)
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(names, m.name) })
}

func (o object) text() jsontext.Value {
	parts := [][]byte{[]byte("{")}
	for i, m := range o {
		if i > 0 {
			parts = append(parts, []byte(","))
		}
		parts = append(parts, encode(m.name), []byte(":"), m.text)
	}
	return bytes.Join(append(parts, []byte("}")), nil)
}

// list is a JSON array with each item both parsed and as it is stored. Changes return a copy.
type list[T any] struct {
	items []T
	texts [][]byte
}

// read takes the list from a member, which may be absent or null.
func (l *list[T]) read(o object, name string) error {
	text := o.get(name)
	err := split(text, '[', func(decoder *jsontext.Decoder) error {
		start := decoder.InputOffset()
		if decoder.PeekKind() == 'n' {
			return errors.New("an item is null")
		}
		l.items = append(l.items, *new(T))
		err := json.UnmarshalDecode(decoder, &l.items[len(l.items)-1])
		l.texts = append(l.texts, bytes.TrimLeft(text[start:decoder.InputOffset()], ", \t\r\n"))
		return err
	})
	l.items = slices.Clip(l.items)
	return within(name, err)
}

func (l list[T]) with(item T, text []byte) list[T] {
	return list[T]{slices.Clip(append(slices.Clip(l.items), item)), append(slices.Clip(l.texts), text)}
}

func (l list[T]) from(start int) list[T] { return list[T]{l.items[start:], l.texts[start:]} }

func (l list[T]) without(remove func(T) bool) (rest list[T]) {
	for i, item := range l.items {
		if !remove(item) {
			rest.items, rest.texts = append(rest.items, item), append(rest.texts, l.texts[i])
		}
	}
	rest.items = slices.Clip(rest.items)
	return rest
}

func (l list[T]) text() jsontext.Value {
	return slices.Concat([]byte("["), bytes.Join(l.texts, []byte(",")), []byte("]"))
}

// editItems changes each object in the array of a member, if there is one.
func (o object) editItems(name string, edit func(i int, item object) object) (object, error) {
	var items list[struct{}]
	if err := items.read(o, name); err != nil || items.texts == nil {
		return o, err
	}
	for i, text := range items.texts {
		item, err := parseObject(text)
		if err != nil {
			return nil, within(name, err)
		}
		items.texts[i] = edit(i, item).text()
	}
	return o.with(name, items.text()), nil
}

// within names the member in which an error, which may be nil, lies.
func within(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
