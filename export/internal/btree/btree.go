// Package btree fills the empty tables of a SQLite file with rows whose keys rise, by writing their pages as
// sqlite.org/fileformat2.html defines them. That takes a small part of the time of INSERT, and rows can be encoded on all cores.
// The file must be closed in SQLite meanwhile, and have neither auto-vacuum nor an index on those tables.
package btree

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

// PageSize is the one that the file must have.
const PageSize = 4096

const (
	// pageCountAt is the place in the file's header that counts its pages.
	pageCountAt = 28
	// lockPage has the bytes that SQLite locks, and never holds data.
	lockPage = 1<<30/PageSize + 1

	interiorPage, interiorHeader = 0x05, 12
	leafPage, leafHeader         = 0x0d, 8
	// A cell has a pointer of two bytes. A page's number has four, and a key at most nine.
	pointerBytes, numberBytes, keyBytes = 2, 4, 9
	// A record of more than maxLocal bytes has at least minLocal in its leaf, and the rest in a chain of pages.
	maxLocal, minLocal, chainBytes = PageSize - 35, (PageSize-12)*32/255 - 23, PageSize - numberBytes
	// maxRecord is the largest that SQLite reads.
	maxRecord = 1_000_000_000
)

// fanOut is how many children surely fit in a page. Tests lower it.
var fanOut = (PageSize - interiorHeader) / (pointerBytes + numberBytes + keyBytes)

var be = binary.BigEndian

// File appends pages. It keeps the first error for Err and Close.
type File struct {
	file   *os.File
	out    *bufio.Writer
	pages  uint32
	tables []*Table
	err    error
}

// Open returns a file that must be closed.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	return &File{file: file, out: bufio.NewWriterSize(file, 64*PageSize), pages: uint32(size / PageSize), err: err}, nil
}

// Err tells whether all has gone well so far.
func (f *File) Err() error { return f.err }

// Close completes the tables.
func (f *File) Close() error {
	for _, t := range f.tables {
		f.writeAt(t.finish(), int64(t.root-1)*PageSize)
	}
	f.writeAt(be.AppendUint32(nil, f.pages), pageCountAt)
	return cmp.Or(f.err, f.out.Flush(), f.file.Close())
}

func (f *File) writeAt(data []byte, offset int64) {
	if f.err == nil {
		_, f.err = f.file.WriteAt(data, offset)
	}
}

func pageAfter(number uint32) uint32 {
	if number+1 == lockPage {
		return number + 2
	}
	return number + 1
}

// append returns the page's number.
func (f *File) append(page []byte) uint32 {
	number := pageAfter(f.pages)
	for ; f.pages < number; f.pages++ { // What the lock page has does not matter.
		if f.err == nil {
			_, f.err = f.out.Write(page)
		}
	}
	return number
}

// appendChain returns the number of the first page.
func (f *File) appendChain(data []byte) uint32 {
	first, page := pageAfter(f.pages), [PageSize]byte{}
	for len(data) > 0 {
		clear(page[:])
		if data = data[copy(page[numberBytes:], data):]; len(data) > 0 {
			be.PutUint32(page[:], pageAfter(pageAfter(f.pages)))
		}
		f.append(page[:])
	}
	return first
}

// Table is one tree, which grows from its leaves.
type Table struct {
	file *File
	root uint32
	leaf page
	last int64
	// orphans has for each level, from the leaves up, the pages that have no parent yet.
	orphans [][]child
}

// child is a page with the highest key in it.
type child struct {
	number uint32
	last   int64
}

// Table starts on the one that has this rootpage in sqlite_schema.
func (f *File) Table(root uint32) *Table {
	t := &Table{file: f, root: root}
	t.leaf.reset(leafPage, leafHeader)
	f.tables = append(f.tables, t)
	return t
}

// Add takes a record that a Row has made. Its key must be above the last.
func (t *Table) Add(key int64, record []byte) {
	local := len(record)
	if local > maxRecord {
		t.file.err = cmp.Or(t.file.err, errors.New("a row is larger than SQLite's limit of 1 GB"))
		return
	} else if local > maxLocal {
		if local = minLocal + (local-minLocal)%chainBytes; local > maxLocal {
			local = minLocal
		}
	}
	var headBuffer [2 * keyBytes]byte
	var tailBuffer [numberBytes]byte
	head, tail := appendVarint(appendVarint(headBuffer[:0], uint64(len(record))), uint64(key)), tailBuffer[:0]
	if local < len(record) {
		tail = be.AppendUint32(tail, t.file.appendChain(record[local:]))
	}
	size := len(head) + local + len(tail)
	if !t.leaf.fits(size) {
		t.endLeaf()
	}
	_ = append(append(append(t.leaf.newCell(size), head...), record[:local]...), tail...)
	t.last = key
}

func (t *Table) endLeaf() {
	t.adopt(0, child{t.file.append(t.leaf.complete()), t.last})
	t.leaf.reset(leafPage, leafHeader)
}

// adopt always keeps some orphans back, as the last page of a level must have two children too.
func (t *Table) adopt(level int, c child) {
	if level == len(t.orphans) {
		t.orphans = append(t.orphans, nil)
	}
	if t.orphans[level] = append(t.orphans[level], c); len(t.orphans[level]) == fanOut+2 {
		t.endParent(level, fanOut)
	}
}

func (t *Table) endParent(level, count int) {
	children := t.orphans[level][:count]
	t.adopt(level+1, child{t.file.append(parentOf(children)), children[count-1].last})
	t.orphans[level] = slices.Delete(t.orphans[level], 0, count)
}

// finish returns the root.
func (t *Table) finish() []byte {
	if len(t.orphans) == 0 {
		return t.leaf.complete()
	}
	t.endLeaf()
	for level := 0; ; level++ {
		if count := len(t.orphans[level]); count > fanOut {
			t.endParent(level, count/2)
		} else if level == len(t.orphans)-1 {
			return parentOf(t.orphans[level])
		}
		t.endParent(level, len(t.orphans[level]))
	}
}

func parentOf(children []child) []byte {
	var p page
	p.reset(interiorPage, interiorHeader)
	last := len(children) - 1
	for _, c := range children[:last] {
		var buffer [numberBytes + keyBytes]byte
		cell := appendVarint(be.AppendUint32(buffer[:0], c.number), uint64(c.last))
		_ = append(p.newCell(len(cell)), cell...)
	}
	be.PutUint32(p.data[leafHeader:], children[last].number)
	return p.complete()
}

// page has pointers that grow from its header up to low, and cells from its end down to high.
type page struct {
	data             [PageSize]byte
	cells, low, high int
}

func (p *page) reset(kind byte, header int) {
	p.data[0], p.cells, p.low, p.high = kind, 0, header, PageSize
}

func (p *page) fits(size int) bool { return p.low+pointerBytes+size <= p.high }

// newCell returns room for a cell, to be appended to.
func (p *page) newCell(size int) []byte {
	p.high -= size
	be.PutUint16(p.data[p.low:], uint16(p.high))
	p.cells, p.low = p.cells+1, p.low+pointerBytes
	return p.data[p.high:p.high]
}

func (p *page) complete() []byte {
	be.PutUint16(p.data[3:], uint16(p.cells))
	be.PutUint16(p.data[5:], uint16(p.high))
	clear(p.data[p.low:p.high])
	return p.data[:]
}
