package geojson

import (
	"bytes"
	"slices"

	"github.com/geoberg/geoberg/internal/feature"
)

// AppendValue appends a value as JSON.
func AppendValue(dst []byte, v feature.Value) []byte {
	if v.IsText() {
		return AppendString(dst, v.Text)
	}
	return append(dst, v.Text...)
}

// key is a property's name, with what finds it quickly.
type key struct {
	feature.Key
	// follower came next last time, and is tried first. lead is the text from this key's value up to that one's.
	follower *key
	lead     []byte
	// oneLine says that the name has no line break, which only some framings allow unescaped.
	oneLine bool
	// object and index say where the key was last seen, which finds duplicates.
	object uint64
	index  int
}

// maxKeyBytes bounds a worker's memory for sources whose keys never repeat.
const maxKeyBytes = 4 << 20

type keyTable struct {
	keys     map[string]*key
	keyBytes int
	// opening precedes the first key of every object.
	opening key
	objects uint64
}

// nextKey reads from the end of a value, or from an opening brace, up to the next value. At the closing brace it returns nil.
func (d *decoder) nextKey(end int, previous *key) (_ *key, i int) {
	if previous == &d.opening {
		i = d.space(end + 1)
	} else {
		i = d.next(end, '}')
	}
	if d.b[i] == '}' {
		return nil, i
	}
	name, value := d.name(i)
	k := d.keys[string(name)]
	if k == nil {
		k = &key{Name: append([]byte{}, name...), oneLine: !bytes.ContainsAny(name, "\n\r")}
		d.keys[string(name)] = k
		d.keyBytes += 2*len(name) + 160
	}
	if k.oneLine && d.problem == "" {
		d.keyBytes += max(value-end-cap(previous.lead), 0)
		previous.follower, previous.lead = k, append(previous.lead[:0], d.b[end:value]...)
	}
	return k, value
}

func (d *decoder) properties(i int) int {
	f := &d.feature
	if d.b[i] != '{' {
		text, kind, end := d.value(i)
		// PHP writes an empty object as [].
		if kind != feature.Null && (kind != feature.Other || string(text) != "[]") {
			d.reject("properties is neither an object nor null")
		}
		return end
	}
	if d.keys == nil || d.keyBytes > maxKeyBytes {
		d.keyTable = keyTable{keys: map[string]*key{}}
	}
	d.objects++
	f.NullProperties = false
	for k := &d.opening; ; {
		if end := i + len(k.lead); end > i && end < len(d.b) && string(d.b[i:end:end]) == string(k.lead) {
			k, i = k.follower, d.space(end)
		} else if k, i = d.nextKey(i, k); k == nil {
			return i + 1
		}
		if k.object != d.objects {
			k.object, k.index = d.objects, len(f.Properties)
			if k.index == cap(f.Properties) {
				f.Properties = slices.Grow(f.Properties, 1)
			}
			f.Properties = f.Properties[:k.index+1]
		}
		p := &f.Properties[k.index]
		p.Key = &k.Key
		i = d.valueInto(&p.Value, i)
	}
}

var wordKinds = [...]feature.Kind{invalidWord: feature.String, nullWord: feature.Null, boolWord: feature.Other, number: feature.Number, looseNumber: feature.LooseNumber}

func (d *decoder) value(i int) (text []byte, _ feature.Kind, end int) {
	var v feature.Value
	end = d.valueInto(&v, i)
	return v.Text, v.Kind, end
}

func (d *decoder) valueInto(v *feature.Value, i int) (end int) {
	switch d.b[i] {
	case '"':
		end, escaped := d.stringEnd(i)
		if v.Text, v.Kind = d.b[i+1:end-1], feature.String; escaped {
			v.Text = d.unescape(v.Text)
		}
		return end
	case '{', '[':
		start := len(d.nested)
		d.nested, end = d.compact(d.nested, i, false)
		v.Text, v.Kind = d.nested[start:], feature.Other
		return end
	}
	kind, end := d.word(i)
	v.Text, v.Kind = d.b[i:end], wordKinds[kind]
	return end
}
