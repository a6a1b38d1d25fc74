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
	quoted []byte
	// follower came next last time, and is tried first.
	follower *key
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

func (d *decoder) key(i int, previous *key) (_ *key, value int) {
	if k := previous.follower; k != nil && bytes.HasPrefix(d.b[i:], k.quoted) {
		return k, d.colon(i + len(k.quoted))
	}
	name, value := d.name(i)
	k := d.keys[string(name)]
	if k == nil {
		k = &key{Name: append([]byte{}, name...), quoted: AppendString(nil, name)}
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
	k := &d.opening
	for i = d.space(i + 1); d.b[i] != '}'; i = d.next(i, '}') {
		k, i = d.key(i, k)
		if k.object != d.objects {
			k.object, k.index = d.objects, len(f.Properties)
			f.Properties = slices.Grow(f.Properties, 1)[:k.index+1]
		}
		p := &f.Properties[k.index]
		p.Key = &k.Key
		p.Text, p.Kind, i = d.value(i)
	}
	return i + 1
}

var wordKinds = [...]feature.Kind{invalidWord: feature.String, nullWord: feature.Null, boolWord: feature.Other, number: feature.Number, looseNumber: feature.LooseNumber}

func (d *decoder) value(i int) (text []byte, _ feature.Kind, end int) {
	switch d.b[i] {
	case '"':
		text, end = d.text(i)
		return text, feature.String, end
	case '{', '[':
		start := len(d.nested)
		d.nested, end = d.compact(d.nested, i, false)
		return d.nested[start:], feature.Other, end
	}
	kind, end := d.word(i)
	return d.b[i:end], wordKinds[kind], end
}
