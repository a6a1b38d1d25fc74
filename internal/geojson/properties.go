package geojson

import (
	"bytes"
	"slices"
)

// ValueKind is the JSON type of a value.
type ValueKind uint8

// The kinds of value.
const (
	Absent ValueKind = iota
	Null
	String
	// LooseNumber is a number that JSON cannot spell, such as NaN or .5. It is kept as text.
	LooseNumber
	Number
	// Other is a boolean, an array or an object.
	Other
)

// Value is a string's characters, or the compact source text of anything else.
type Value struct {
	Text []byte
	Kind ValueKind
}

// IsText reports whether the value needs quotes in JSON.
func (v Value) IsText() bool { return v.Kind == String || v.Kind == LooseNumber }

// AppendJSON appends the value as it came.
func (v Value) AppendJSON(dst []byte) []byte {
	if v.IsText() {
		return AppendString(dst, v.Text)
	}
	return append(dst, v.Text...)
}

// Property is one member of a feature's properties.
type Property struct {
	Key *Key
	Value
}

// Key is a property's name. A worker hands out the same Key for the same name
// again and again, so that what is worked out about a name is worked out once.
type Key struct {
	Name []byte
	// JSON is Name in quotes.
	JSON []byte
	// Memo belongs to the Chunk that receives the key.
	Memo any

	// follower came next last time, and is tried first.
	follower *Key
	// object and index say where the key was last seen, which finds duplicates.
	object uint64
	index  int
}

// maxKeyBytes bounds a worker's memory for sources whose keys never repeat.
const maxKeyBytes = 4 << 20

type keyTable struct {
	keys     map[string]*Key
	keyBytes int
	// opening precedes the first key of every object.
	opening Key
	objects uint64
}

func (d *decoder) key(i int, previous *Key) (_ *Key, value int) {
	if k := previous.follower; k != nil && bytes.HasPrefix(d.b[i:], k.JSON) {
		return k, d.colon(i + len(k.JSON))
	}
	name, value := d.name(i)
	k := d.keys[string(name)]
	if k == nil {
		k = &Key{Name: append([]byte{}, name...), JSON: AppendString(nil, name)}
		d.keys[string(name)] = k
		d.keyBytes += 3*len(name) + 160
	}
	previous.follower = k
	return k, value
}

func (d *decoder) properties(i int) int {
	f := &d.feature
	if d.b[i] != '{' {
		text, kind, end := d.value(i)
		// PHP writes an empty object as [].
		if kind != Null && (kind != Other || string(text) != "[]") {
			d.reject("properties is neither an object nor null")
		}
		return end
	}
	if d.keys == nil || d.keyBytes > maxKeyBytes {
		d.keyTable = keyTable{keys: map[string]*Key{}}
	}
	d.objects++
	f.NullProperties = false
	k := &d.opening
	for i = d.space(i + 1); d.b[i] != '}'; i = d.next(i, '}') {
		k, i = d.key(i, k)
		if k.object != d.objects {
			k.object, k.index = d.objects, len(f.Properties)
			f.Properties = slices.Grow(f.Properties, 1)[:k.index+1]
		}
		p := &f.Properties[k.index]
		p.Key = k
		p.Text, p.Kind, i = d.value(i)
	}
	return i + 1
}

var wordKinds = [...]ValueKind{invalidWord: String, nullWord: Null, boolWord: Other, number: Number, looseNumber: LooseNumber}

func (d *decoder) value(i int) (text []byte, _ ValueKind, end int) {
	switch d.b[i] {
	case '"':
		text, end = d.text(i)
		return text, String, end
	case '{', '[':
		start := len(d.nested)
		d.nested, end = d.compact(d.nested, i, false)
		return d.nested[start:], Other, end
	}
	kind, end := d.word(i)
	return d.b[i:end], wordKinds[kind], end
}
