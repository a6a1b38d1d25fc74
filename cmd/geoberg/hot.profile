GO PREPROFILE V1
github.com/DataDog/zstd._Cfunc_ZSTD_compressCCtx
runtime.cgocall
1 586
github.com/DataDog/zstd._Cfunc_ZSTD_decompressDCtx
runtime.cgocall
1 234
syscall.RawSyscall6
internal/runtime/syscall/linux.Syscall6
2 191
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
6 64
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
11 61
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).build
3 51
bytes.growSlice
runtime.memclrNoHeapPointers
20 48
github.com/geoberg/geoberg/internal/spillsort.appendRecord
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
2 48
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
10 47
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.prefetch
3 44
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
15 41
modernc.org/sqlite/lib._sqlite3Step
modernc.org/sqlite/lib._sqlite3VdbeExec
70 40
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
1 39
runtime.growslice
runtime.memmove
106 37
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
github.com/geoberg/geoberg/internal/parquetrow.plainSize
11 36
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
29 35
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
11 35
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
12 35
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
15 34
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.plainSize
9 34
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
15 33
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.memmove
8 32
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
14 32
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
4 32
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
7 31
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
19 31
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
13 30
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
github.com/geoberg/geoberg/internal/parquetrow.appendShort
1 30
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
2 29
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
4 29
bytes.HasPrefix
bytes.Equal
1 28
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
27 28
bytes.Equal
memeqbody
2 27
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*mapEntries).add
22 27
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetMapAgain
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
4 25
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
29 25
bytes.Index
indexbody
41 24
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
github.com/geoberg/geoberg/internal/geometry.widenBox
2 24
runtime.sysUnusedOS
runtime.madvise
22 23
github.com/geoberg/geoberg/internal/csv.indexFrom
bytes.IndexByte
1 22
bytes.IndexByte
indexbytebody
1 21
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
1 21
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
9 21
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 21
github.com/geoberg/geoberg/internal/feature.AppendFloat
github.com/geoberg/geoberg/internal/feature.PutFloat
2 20
github.com/geoberg/geoberg/internal/parquetrow.appendShort
runtime.memmove
3 20
hash/crc32.archUpdateIEEE
hash/crc32.ieeeCLMUL
8 20
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
9 18
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
7 18
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
unicode/utf8.Valid
4 17
github.com/geoberg/geoberg/internal/geojson.(*lexer).text
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
1 17
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
5 17
github.com/geoberg/geoberg/internal/wkt.cutOrdinate
github.com/geoberg/geoberg/internal/feature.CutFloat
1 17
runtime.memclrNoHeapPointersChunked
runtime.memclrNoHeapPointers
15 17
github.com/geoberg/geoberg/internal/geoparquet.(*scan).read
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
7 16
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.memclrNoHeapPointers
21 16
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.selectNth
25 16
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
4 15
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
6 15
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
37 15
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
25 15
github.com/geoberg/geoberg/sortkeys.selectNth
github.com/geoberg/geoberg/sortkeys.partition
10 15
runtime.growslice
runtime.memclrNoHeapPointers
92 15
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
7 14
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
14 14
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
5 14
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
3 14
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
6 14
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readMap
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
1 14
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).countOrdinates
4 14
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).addText
3 13
github.com/geoberg/geoberg/export/internal/tabular.kindOf
github.com/geoberg/geoberg/export/internal/tabular.isShortFraction
9 13
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
20 13
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureArrays
12 13
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.memmove
4 13
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
github.com/geoberg/geoberg/export/internal/tabular.appendCell
1 12
github.com/geoberg/geoberg/export/internal/tabular.(*usage).note
github.com/geoberg/geoberg/export/internal/tabular.kindOf
4 12
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*rowMaker).useOf
6 12
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
2 12
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
2 12
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
github.com/geoberg/geoberg/internal/parquetrow.appendShort
3 12
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
8 12
internal/strconv.ParseInt
internal/strconv.ParseUint
19 12
bytes.TrimPrefix
bytes.HasPrefix
1 11
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
7 11
github.com/geoberg/geoberg/export/internal/tabular.kindOf
bytes.ContainsAny
12 11
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
9 11
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
9 11
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
7 11
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.(*lexer).fraction
4 11
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).header
2 11
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
runtime.memmove
16 11
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.splitRepeated
3 11
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
bytes.HasPrefix
21 11
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.appendShort
16 11
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/geojson.AppendString
21 11
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
3 11
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
12 11
github.com/geoberg/geoberg/sortkeys.Order.Key
github.com/geoberg/geoberg/sortkeys.hilbertKey
9 11
bytes.ContainsAny
bytes.IndexAny
1 10
bytes.growSlice
runtime.memmove
21 10
github.com/geoberg/geoberg/export/internal/tabular.isShortFraction
bytes.TrimPrefix
1 10
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
18 10
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
5 10
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*decoder).key
17 10
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
github.com/geoberg/geoberg/internal/feature.PutFloat
4 10
github.com/geoberg/geoberg/internal/notation.Options.Number
github.com/geoberg/geoberg/internal/notation.simpleNumber
2 10
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
2 10
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
memeqbody
7 10
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.memmove
8 10
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.measure
1 10
runtime.signalM
runtime.tgkill
1 10
runtime.wbBufFlush1
runtime.tryDeferToSpanScan
45 10
bytes.IndexAny
indexbytebody
42 9
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
18 9
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
10 9
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
5 9
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
3 9
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
github.com/geoberg/geoberg/internal/parquetrow.copyFixed
6 9
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
2 9
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
25 9
github.com/geoberg/geoberg/sortkeys.radixSort.func2
github.com/geoberg/geoberg/sortkeys.radixSort
0 9
github.com/zeebo/xxh3.Hash128
github.com/zeebo/xxh3.hashAny128
1 9
runtime.scanSpan
runtime.scanObjectsSmall
53 9
bytes.Replace
runtime.memmove
21 8
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
github.com/geoberg/geoberg/export/internal/tabular.(*usage).note
13 8
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
memeqbody
6 8
github.com/geoberg/geoberg/export/internal/tabular.integerOf
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
1 8
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func3
github.com/geoberg/geoberg/internal/tabledef.Column.Set
1 8
github.com/geoberg/geoberg/export/internal/tabular.writeCSV.func2.2
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
0 8
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
unicode/utf8.Valid
1 8
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
6 8
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
16 8
github.com/geoberg/geoberg/internal/geojson.(*lexer).word
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
1 8
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
27 8
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
24 8
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
18 8
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
29 8
github.com/geoberg/geoberg/internal/parallel.Each.func1
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
13 8
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.mapaccess2_faststr
4 8
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
9 8
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 8
github.com/geoberg/geoberg/internal/spatial.measure
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
2 8
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
2 8
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/zeebo/xxh3.Hash128
15 8
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
2 8
github.com/geoberg/geoberg/sortkeys.hilbertKey
github.com/geoberg/geoberg/sortkeys.hilbertDistance
0 8
runtime.markroot.func1
runtime.suspendG
18 8
slices.Insert[go.shape.[]uint8,go.shape.uint8]
runtime.memmove
42 8
strconv.ParseInt
internal/strconv.ParseInt
1 8
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
10 7
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
2 7
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
3 7
github.com/geoberg/geoberg/ingest.(*rowMaker).setID
github.com/geoberg/geoberg/internal/tabledef.Column.Set
28 7
github.com/geoberg/geoberg/ingest.(*syncer).pair.func1
github.com/geoberg/geoberg/ingest.(*pairer).sort
2 7
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
24 7
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
2 7
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeRange
github.com/geoberg/geoberg/sortkeys.Order.Arrange
25 7
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
9 7
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.appendPlaces
13 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).key
bytes.HasPrefix
1 7
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
12 7
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/inspect.(*chunk).Add
29 7
github.com/geoberg/geoberg/internal/geojson.leadingDigits
github.com/geoberg/geoberg/internal/geojson.notDigits
0 7
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.memmove
6 7
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
1 7
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
1 7
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
6 7
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
2 7
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
runtime.memmove
4 7
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
13 7
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
4 7
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
7 7
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
memeqbody
12 7
github.com/geoberg/geoberg/internal/tabledef.Column.Set
github.com/geoberg/geoberg/internal/tabledef.Column.SetValue
1 7
github.com/geoberg/geoberg/sortkeys.Sort
github.com/geoberg/geoberg/sortkeys.radixSort
0 7
github.com/geoberg/geoberg/sortkeys.sortRows
github.com/geoberg/geoberg/sortkeys.Sort
7 7
runtime.wbBufFlush.func1
runtime.wbBufFlush1
1 7
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
24 6
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Unlock
7 6
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
encoding/binary.Uvarint
6 6
github.com/geoberg/geoberg/export/internal/tabular.appendCell
runtime.memmove
1 6
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/ingest.(*rowMaker).setID
17 6
github.com/geoberg/geoberg/ingest.(*rowMaker).handOver
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
11 6
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
github.com/geoberg/geoberg/internal/csv.(*splitter).split
3 6
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
29 6
github.com/geoberg/geoberg/internal/csv.(*scan).nextPiece
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
8 6
github.com/geoberg/geoberg/internal/csv.(*scan).read.func1
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
0 6
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
34 6
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.usualMember
1 6
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).separators
4 6
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Finish
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
9 6
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
memeqbody
1 6
github.com/geoberg/geoberg/internal/parquetrow.plainSize
encoding/binary.littleEndian.Uint32
5 6
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
14 6
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
1 6
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).position
7 6
runtime.cgoIsGoPointer
runtime.inHeapOrStack
5 6
runtime.futexwakeup
runtime.futex
1 6
runtime.gcDrain
runtime.scanObject
92 6
runtime.mapaccess2_faststr
internal/runtime/maps.(*Map).getWithoutKeySmallFastStr
17 6
runtime.slicebytetostring
runtime.memmove
33 6
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
runtime.memclrNoHeapPointers
6 6
bytes.Count
countbody
6 5
github.com/geoberg/geoberg/audit.(*checker).scan.func1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
2 5
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
29 5
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
7 5
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
11 5
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
28 5
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
github.com/geoberg/geoberg/export/internal/tabular.integerOf
0 5
github.com/geoberg/geoberg/export/internal/tabular.appendCell
encoding/binary.AppendUvarint
1 5
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
23 5
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
4 5
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
18 5
github.com/geoberg/geoberg/internal/feature.PutFloat
github.com/geoberg/geoberg/internal/feature.eightDigits
12 5
github.com/geoberg/geoberg/internal/filter.(*term).stored
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
5 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
5 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).usePlace
46 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
github.com/geoberg/geoberg/internal/geojson.(*lexer).text
3 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
github.com/geoberg/geoberg/internal/geojson.(*lexer).word
10 5
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
github.com/geoberg/geoberg/internal/geojson.special
6 5
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
github.com/geoberg/geoberg/internal/geojson.digitsValue
9 5
github.com/geoberg/geoberg/internal/geojson.(*worker).guess
github.com/geoberg/geoberg/internal/geojson.(*worker).read
13 5
github.com/geoberg/geoberg/internal/geojson.AppendString
github.com/geoberg/geoberg/internal/geojson.paddedWord
3 5
github.com/geoberg/geoberg/internal/geojson.digitsValue
github.com/geoberg/geoberg/internal/geojson.wordValue
0 5
github.com/geoberg/geoberg/internal/geopackage.(*scan).run.func2.1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
0 5
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
4 5
github.com/geoberg/geoberg/internal/parallel.For.func1
github.com/geoberg/geoberg/sortkeys.inInputOrder.func1
1 5
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.pack.func1
0 5
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
runtime.memmove
1 5
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
encoding/binary.littleEndian.PutUint64
5 5
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
4 5
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
26 5
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
15 5
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.appendShort
4 5
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/geojson.(*Checker).AppendUnquoted
19 5
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.err error }]).Of
5 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).Box
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
5 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkNativeSRID
1 5
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
19 5
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
10 5
github.com/geoberg/geoberg/sortkeys.radixSort
github.com/geoberg/geoberg/sortkeys.radixSort
48 5
github.com/geoberg/geoberg/sortkeys.removeOutliers.func2
github.com/geoberg/geoberg/sortkeys.bestCut
0 5
internal/strconv.AppendInt
internal/strconv.AppendUint
6 5
modernc.org/sqlite/lib.Xsqlite3_column_value
modernc.org/sqlite/lib._columnMallocFailure
10 5
runtime.markrootBlock
runtime.scanblock
21 5
runtime.pcvalue
runtime.step
69 5
runtime.scanObjectsSmall
runtime.tryDeferToSpanScan
40 5
runtime.signalM
runtime.getpid
1 5
bufio.(*Writer).Write
runtime.memmove
18 4
bytes.Compare
cmpbody
1 4
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
bytes.(*Buffer).ReadByte
1 4
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
4 4
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*facts).isUsual
12 4
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
runtime.memmove
20 4
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
1 4
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).addText
bytes.IndexByte
5 4
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
4 4
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func3
4 4
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
encoding/binary.Uvarint
7 4
github.com/geoberg/geoberg/export/internal/tabular.floatOf
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
1 4
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
github.com/geoberg/geoberg/export/internal/tabular.integerOf
1 4
github.com/geoberg/geoberg/ingest.(*digestSet).swap
sync/atomic.(*Uint64).CompareAndSwap
4 4
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
30 4
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*sieve).record
11 4
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
8 4
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
2 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
20 4
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.appendDigits
9 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
github.com/geoberg/geoberg/internal/geojson.(*decoder).appendXY
9 4
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
15 4
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
math.Float64bits
14 4
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
github.com/geoberg/geoberg/internal/geojson.(*lexer).longSpace
4 4
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
4 4
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
github.com/geoberg/geoberg/internal/geojson.leadingDigits
8 4
github.com/geoberg/geoberg/internal/geojson.(*worker).separators
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
2 4
github.com/geoberg/geoberg/internal/geometry.(*walker).header
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
10 4
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
github.com/geoberg/geoberg/internal/geometry.part.appendText
13 4
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func1
runtime.memmove
4 4
github.com/geoberg/geoberg/internal/notation.Options.Number
github.com/geoberg/geoberg/internal/notation.Trim
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
4 4
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.err error }]).Of
memeqbody
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.parsed *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Of
memeqbody
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
encoding/binary.littleEndian.PutUint32
12 4
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
encoding/binary.littleEndian.Uint32
9 4
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
github.com/geoberg/geoberg/internal/parquetrow.BloomHash
4 4
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
runtime.memmove
27 4
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
11 4
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
5 4
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 4
github.com/geoberg/geoberg/internal/parquetrow.BloomHash
github.com/cespare/xxhash/v2.Sum64
0 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
4 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
1 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
5 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).IsNative
1 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).CheckNativeRange
7 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkNativeSRID
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
1 4
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/geometry.(*WrappingUnion).Add
16 4
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).noteType
21 4
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
30 4
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/spillsort.record.tag
2 4
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
4 4
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.parsed *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Of
6 4
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
github.com/geoberg/geoberg/internal/notation.Options.Number
2 4
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
github.com/geoberg/geoberg/internal/tabledef.Column.value
1 4
github.com/geoberg/geoberg/internal/tabledef.Column.SetValue
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
3 4
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
github.com/geoberg/geoberg/internal/notation.Options.Number
2 4
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
github.com/geoberg/geoberg/internal/notation.Options.Number
2 4
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
github.com/geoberg/geoberg/internal/wkt.isSpace
2 4
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.inInputOrder
16 4
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.accumAVX512
209 4
modernc.org/sqlite/lib._btreeCellSizeCheck
modernc.org/sqlite/lib._cellSizePtrTableLeaf
21 4
runtime.mallocgc
runtime.mallocgcTinySC2
17 4
runtime.suspendG
runtime.nanotime
142 4
runtime.suspendG
runtime.osyield
145 4
runtime.suspendG
runtime.procyield
143 4
runtime.unlock
runtime.unlockWithRank
1 4
bytes.Compare
internal/bytealg.Compare
1 3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
1 3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadI64
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
1 3
github.com/geoberg/geoberg/audit.(*facts).isUsual
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
1 3
github.com/geoberg/geoberg/audit.(*facts).load
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
4 3
github.com/geoberg/geoberg/export.(*geoJSON).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Document).Add
1 3
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
runtime.memmove
1 3
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
github.com/geoberg/geoberg/export/internal/btree.appendVarint
12 3
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
3 3
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
github.com/geoberg/geoberg/internal/geometry.AppendWKT
10 3
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
1 3
github.com/geoberg/geoberg/export/internal/tabular.(*group).each
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
3 3
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).addNode
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
1 3
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).link
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
4 3
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
2 3
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.slicebytetostring
1 3
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.slicebytetostring
18 3
github.com/geoberg/geoberg/export/internal/tabular.roundDown
math.Nextafter32
2 3
github.com/geoberg/geoberg/ingest.(*digestSet).add
github.com/geoberg/geoberg/ingest.(*digestSet).swap
7 3
github.com/geoberg/geoberg/ingest.(*digestSet).add
github.com/geoberg/geoberg/ingest.(*digestSet).warm
5 3
github.com/geoberg/geoberg/ingest.(*digestSet).take
github.com/geoberg/geoberg/ingest.(*digestSet).swap
1 3
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).place
1 3
github.com/geoberg/geoberg/ingest.(*rowMaker).Deliver
github.com/geoberg/geoberg/ingest.(*rowMaker).handOver
17 3
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/geojson.(*Extra).Reset
12 3
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
24 3
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkCoordinates
7 3
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkReach
17 3
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*digestSet).take
8 3
github.com/geoberg/geoberg/ingest.(*sieve).record
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
3 3
github.com/geoberg/geoberg/inspect.(*chunk).Deliver
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
3 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
6 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
16 3
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
github.com/geoberg/geoberg/internal/csv.indexFrom
2 3
github.com/geoberg/geoberg/internal/feature.(*Pieces).Go
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func1
7 3
github.com/geoberg/geoberg/internal/geojson.(*Checker).AppendUnquoted
github.com/geoberg/geoberg/internal/geojson.isPlainNumber
1 3
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
github.com/geoberg/geoberg/internal/geojson.appendList
9 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
13 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
25 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).key
github.com/geoberg/geoberg/internal/geojson.(*lexer).colon
2 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).id
27 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
3 3
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
6 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.wordValue
13 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).fraction
github.com/geoberg/geoberg/internal/geojson.digitsValue
6 3
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
github.com/geoberg/geoberg/internal/geometry.onlyPart
2 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
14 3
github.com/geoberg/geoberg/internal/geometry.Normalize
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
3 3
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.statement.column
1 3
github.com/geoberg/geoberg/internal/geopackage.statement.column
modernc.org/sqlite/lib.Xsqlite3_column_value
1 3
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
3 3
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
github.com/geoberg/geoberg/ingest.(*syncer).pair.func1
14 3
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
github.com/geoberg/geoberg/internal/pairing.(*grouper).link
5 3
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
17 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).keepValues
runtime.memmove
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
github.com/geoberg/geoberg/internal/parquetrow.beforeZero
6 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).keepValues
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
9 3
github.com/geoberg/geoberg/internal/parquetrow.appendRun
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
4 3
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
runtime.memmove
2 3
github.com/geoberg/geoberg/internal/parquetrow.storedInt
encoding/binary.littleEndian.Uint32
2 3
github.com/geoberg/geoberg/internal/rowfeature.(*Document).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
6 3
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).hides
18 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
2 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/spatial.setRange
8 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
3 3
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).fits
4 3
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.appendRecord
26 3
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).Bins
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
26 3
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).fits
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).slabFits
1 3
github.com/geoberg/geoberg/internal/spillsort.record.row
github.com/geoberg/geoberg/internal/spillsort.record.bytes
0 3
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
13 3
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
10 3
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
github.com/geoberg/geoberg/internal/tabledef.codecOf
1 3
github.com/geoberg/geoberg/internal/wkt.(*parser).position
github.com/geoberg/geoberg/internal/wkt.cutOrdinate
7 3
github.com/geoberg/geoberg/sortkeys.bestCut
slices.Chunk[go.shape.[]int32,go.shape.int32].func1
7 3
runtime.(*unwinder).next
runtime.(*unwinder).resolveInternal
74 3
runtime.futexsleep
runtime.futex
7 3
runtime.mallocgc
runtime.mallocgcSmallScanNoHeader
64 3
runtime.mapaccess2_faststr
internal/runtime/maps.memHashAES
27 3
runtime.mapassign_faststr
internal/runtime/maps.memHashAES
16 3
runtime.procyield
runtime.procyieldAsm
4 3
runtime.scanObject
runtime.tryDeferToSpanScan
81 3
runtime.tryDeferToSpanScan
runtime.spanClass.sizeclass
19 3
runtime.unlockWithRank
runtime.unlock2
1 3
runtime.wbBufFlush1
runtime.findObject
48 3
slices.Chunk[go.shape.[]int32,go.shape.int32].func1
github.com/geoberg/geoberg/sortkeys.bestCut-range1
7 3
bufio.(*Reader).Read
runtime.memmove
42 2
bufio.(*Writer).Write
runtime.memmove
8 2
bytes.Equal
runtime.memequal
2 2
bytes.Index
bytes.Equal
63 2
bytes.IndexAny
internal/bytealg.IndexByteString
42 2
bytes.IndexByte
internal/bytealg.IndexByte
1 2
bytes.LastIndexByte
internal/bytealg.LastIndexByte
1 2
github.com/RoaringBitmap/roaring/v2.(*arrayContainer).contains
github.com/RoaringBitmap/roaring/v2.binarySearch
1 2
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnChunk).ReadField3
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
2 2
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
15 2
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
runtime.mapaccess2_fast32
3 2
github.com/geoberg/geoberg/audit.(*facts).load
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
2 2
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
github.com/geoberg/geoberg/export/internal/btree.appendVarint
1 2
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
14 2
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
13 2
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Lock
5 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
10 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
2 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).add
5 2
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
11 2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
github.com/geoberg/geoberg/export/internal/tabular.roundDown
5 2
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
1 2
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
3 2
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Int
0 2
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).note
22 2
github.com/geoberg/geoberg/ingest.(*rowMaker).Deliver
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
2 2
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
7 2
github.com/geoberg/geoberg/ingest.(*rowMaker).checkCoordinates
github.com/geoberg/geoberg/internal/geometry.CheckCoordinates
1 2
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
11 2
github.com/geoberg/geoberg/ingest.(*sieve).addRows
github.com/geoberg/geoberg/ingest.(*digestSet).add
14 2
github.com/geoberg/geoberg/ingest.(*sieve).digest
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
6 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.(*layout).ungrouped
3 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
24 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
12 2
github.com/geoberg/geoberg/internal/csv.(*scan).read
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
9 2
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.closingQuote
10 2
github.com/geoberg/geoberg/internal/csv.closingQuote
github.com/geoberg/geoberg/internal/csv.indexFrom
1 2
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
bytes.LastIndexByte
3 2
github.com/geoberg/geoberg/internal/datafile.(*Dataset).rewrite.func1
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
12 2
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/datafile.AppendPartition
9 2
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
1 2
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).clear
24 2
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.Value.CanIdentify
15 2
github.com/geoberg/geoberg/internal/feature.PutFloat
encoding/binary.littleEndian.PutUint64
21 2
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
github.com/geoberg/geoberg/internal/filter.signOf
2 2
github.com/geoberg/geoberg/internal/filter.readNumber
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
1 2
github.com/geoberg/geoberg/internal/filter.signOf
github.com/geoberg/geoberg/internal/filter.compare
0 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).header
4 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).kind
28 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
17 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
24 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
runtime.memmove
2 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
slices.Grow[go.shape.[]uint8,go.shape.uint8]
12 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).colon
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
1 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
github.com/geoberg/geoberg/internal/geojson.leadingDigits
2 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).fraction
github.com/geoberg/geoberg/internal/geojson.leadingDigits
5 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
5 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
encoding/binary.littleEndian.Uint64
0 2
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*worker).checkLineEnd
31 2
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
29 2
github.com/geoberg/geoberg/internal/geojson.AppendGeometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
2 2
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
11 2
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
24 2
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
17 2
github.com/geoberg/geoberg/internal/geometry.(*walker).header
github.com/geoberg/geoberg/internal/geometry.Type.Kind
14 2
github.com/geoberg/geoberg/internal/geometry.CheckCoordinates
github.com/geoberg/geoberg/internal/geometry.Box.IsInWorld
1 2
github.com/geoberg/geoberg/internal/geometry.Normalize.func1
github.com/geoberg/geoberg/internal/geometry.part.isOpenRing
1 2
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/feature.AppendFloat
4 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.value.integer
3 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.value.text
16 2
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.setGeometry
17 2
github.com/geoberg/geoberg/internal/geopackage.value.integer
modernc.org/sqlite/lib.Xsqlite3_value_int64
0 2
github.com/geoberg/geoberg/internal/geopackage.value.text
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
0 2
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
8 2
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
11 2
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
21 2
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
runtime.memmove
2 2
github.com/geoberg/geoberg/internal/pairing.(*grouper).load
runtime.memmove
14 2
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.sortRows.func1
0 2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
slices.Grow[go.shape.[]uint8,go.shape.uint8]
6 2
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Finish
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
4 2
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
encoding/binary.littleEndian.Uint32
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
4 2
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
bytes.Compare
37 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
35 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.storedInt
23 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
math.IsNaN
16 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
encoding/binary.littleEndian.PutUint32
10 2
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
encoding/binary.littleEndian.AppendUint32
1 2
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
encoding/binary.littleEndian.AppendUint32
2 2
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
0 2
github.com/geoberg/geoberg/internal/parquetrow.pagePool.Free
runtime.mallocgcSmallScanNoHeaderSC3
0 2
github.com/geoberg/geoberg/internal/parquetrow.plainSize
runtime.asyncPreempt
5 2
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint8]
10 2
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
math.Float64frombits
4 2
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_context_get_database_path
runtime.cgocall
1 2
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_load
runtime.cgocall
1 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/geojson.AppendGeometry
25 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
8 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
6 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readMap
16 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
3 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).CheckNativeRange
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
1 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/spatial.setRange
9 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
30 2
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/spatial.measure
12 2
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).noteType
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 2
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
github.com/geoberg/geoberg/internal/spillsort.record.row
2 2
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
2 2
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
1 2
github.com/geoberg/geoberg/internal/tabledef.Column.value
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 2
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
github.com/geoberg/geoberg/internal/feature.CutFloat
7 2
github.com/geoberg/geoberg/internal/tabledef.stringCodec.format
runtime.memmove
0 2
github.com/geoberg/geoberg/internal/wkt.(*parser).countOrdinates
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
1 2
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
2 2
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
9 2
github.com/geoberg/geoberg/internal/wkt.Append
bytes.TrimSpace
1 2
github.com/geoberg/geoberg/internal/wkt.cutWord
strings.EqualFold
1 2
github.com/geoberg/geoberg/sortkeys.hilbertKey
github.com/geoberg/geoberg/sortkeys.gridLine
0 2
github.com/geoberg/geoberg/sortkeys.pack.func1
github.com/geoberg/geoberg/internal/geometry.Box.Centre
2 2
github.com/geoberg/geoberg/sortkeys.radixSort
runtime.memmove
39 2
github.com/zeebo/xxh3.readU64
encoding/binary.littleEndian.Uint64
2 2
internal/runtime/syscall/linux.EpollWait
internal/runtime/syscall/linux.Syscall6
7 2
internal/strconv.AppendUint
runtime.memmove
8 2
io.(*pipe).read
runtime.memmove
9 2
modernc.org/sqlite/lib.Xsqlite3_step
modernc.org/sqlite/lib._vdbeSafetyNotNull
8 2
modernc.org/sqlite/lib.Xsqlite3_value_int64
modernc.org/sqlite/lib._sqlite3VdbeIntValue
1 2
modernc.org/sqlite/lib._btreeParseCell
modernc.org/sqlite/lib._btreeParseCellPtr
1 2
modernc.org/sqlite/lib._pcache1FetchNoMutex
modernc.org/sqlite/lib._pcache1FetchStage2
25 2
modernc.org/sqlite/lib._readDbPage
modernc.org/sqlite/lib._sqlite3OsRead
21 2
modernc.org/sqlite/lib._sqlite3OsRead
modernc.org/sqlite/vfs.vfsRead
1 2
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/libc.Xmemcpy
2492 2
os.(*File).Write
os.(*File).write
4 2
runtime.(*mcentral).cacheSpan
runtime.(*spanSet).pop
32 2
runtime.findObject
runtime.spanOf
1 2
runtime.gcDrain
runtime.scanSpan
94 2
runtime.inHeapOrStack
runtime.(*mspan).base
2 2
runtime.mallocgcSmallNoscan
runtime.memclrNoHeapPointers
43 2
runtime.mallocgcSmallScanHeader
runtime.memclrNoHeapPointers
37 2
runtime.mapaccess2_faststr
internal/runtime/maps.ctrlGroup.matchH2
42 2
runtime.memclrHasPointers
runtime.bulkBarrierPreWrite
2 2
runtime.runqgrab
runtime.usleep
33 2
runtime.scanObject
runtime.typePointers.next
55 2
runtime.tryDeferToSpanScan
runtime.(*spanInlineMarkBits).tryAcquire
35 2
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
11 2
slices.DeleteFunc[go.shape.[]int32,go.shape.int32]
slices.IndexFunc[go.shape.[]int32,go.shape.int32]
1 2
slices.IndexFunc[go.shape.[]int32,go.shape.int32]
github.com/geoberg/geoberg/sortkeys.removeOutliers.func3.1
2 2
slices.pdqsortOrdered[go.shape.float32]
slices.partitionOrdered[go.shape.float32]
53 2
bufio.(*Reader).fill
mime/multipart.(*stickyErrorReader).Read
14 1
bytes.(*Buffer).ReadByte
bytes.(*Buffer).empty
1 1
bytes.Clone
runtime.growslice
4 1
bytes.Compare
runtime.asyncPreempt
0 1
context.(*afterFuncCtx).cancel
sync.(*Once).Do
5 1
context.(*cancelCtx).propagateCancel
runtime.mapassign
26 1
encoding/json/jsontext.(*decoderState).consumeValue
encoding/json/jsontext.(*decoderState).consumeNumber
25 1
encoding/json/v2.makeMethodArshaler.func6
reflect.TypeAssert[go.shape.interface { UnmarshalJSON([]uint8) error }]
10 1
encoding/json/v2.makeStructArshaler.func1
encoding/json/v2.makeStructFields
1 1
github.com/DataDog/zstd.(*ctx).CompressLevel
github.com/DataDog/zstd.(*ctx).CompressLevel.func2
27 1
github.com/DataDog/zstd.(*ctx).CompressLevel.func2
runtime.cgoCheckPointer
6 1
github.com/DataDog/zstd._Cfunc_ZSTD_decompressStream_wrapper
runtime.cgocall
1 1
github.com/DataDog/zstd._Cfunc_ZSTD_freeCCtx
runtime.cgocall
1 1
github.com/RoaringBitmap/roaring/v2.(*Bitmap).Contains
github.com/RoaringBitmap/roaring/v2.(*arrayContainer).contains
3 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField2
36 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField13
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*PageEncodingStats).Read
9 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadString
9 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).Write
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).writeField1
5 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*Statistics).Write
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).WriteStructBegin
1 1
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).Finish
slices.Contains[go.shape.[]github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.Encoding,go.shape.int64]
47 1
github.com/apache/iceberg-go.visitField[go.shape.map[string]int]
runtime.typeAssert
58 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadBinary
github.com/apache/thrift/lib/go/thrift.safeReadBytes
13 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadI32
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint32
1 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadString
github.com/apache/thrift/lib/go/thrift.NewTProtocolException
16 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).WriteFieldBegin
github.com/apache/thrift/lib/go/thrift.NewTProtocolException
7 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint32
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
3 1
github.com/geoberg/geoberg/audit.(*facts).isUsual
github.com/geoberg/geoberg/internal/geometry.Box.IsInWorld
3 1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*facts).load
11 1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*window).admits
15 1
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export.(*geoJSON).Drain
29 1
github.com/geoberg/geoberg/export.(*export).scan.func1
github.com/geoberg/geoberg/export.(*export).addBatch
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.2
github.com/geoberg/geoberg/internal/parallel.Turns.Pass
11 1
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).addText
github.com/geoberg/geoberg/export/internal/tabular.isFormula
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
7 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
github.com/geoberg/geoberg/export/internal/btree.(*Row).Blob
16 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
3 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
5 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
runtime.asyncPreempt
9 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
runtime.memequal
6 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
github.com/geoberg/geoberg/export/internal/tabular.kindOf
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
encoding/binary.littleEndian.Uint32
11 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/export/internal/tabular.(*summary).noteType
20 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
22 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).add
github.com/geoberg/geoberg/internal/geometry.Box.IsEmpty
1 1
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
1 1
github.com/geoberg/geoberg/ingest.(*batch).isLoading
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/ingest.(*batch).readBack
slices.Clone[go.shape.[]*github.com/geoberg/geoberg/internal/manifest.File,go.shape.*uint8]
11 1
github.com/geoberg/geoberg/ingest.(*digestSet).warm
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/ingest.(*pairer).sort
github.com/geoberg/geoberg/ingest.(*batch).isLoading
8 1
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).notePlace
21 1
github.com/geoberg/geoberg/ingest.(*rowMaker).build
gcWriteBarrier
23 1
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
28 1
github.com/geoberg/geoberg/ingest.(*rowMaker).checkReach
github.com/geoberg/geoberg/internal/crs.(*Reaches).Hold
1 1
github.com/geoberg/geoberg/ingest.(*rowMaker).notePlace
github.com/geoberg/geoberg/internal/crs.IsCustom
1 1
github.com/geoberg/geoberg/ingest.(*rowMaker).place
cmp.Or[go.shape.int]
1 1
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetMapAgain
4 1
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
runtime.memmove
17 1
github.com/geoberg/geoberg/ingest.(*run).openTarget
github.com/geoberg/geoberg/ingest.openLedger
17 1
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*rowMaker).row
3 1
github.com/geoberg/geoberg/ingest.(*sieve).addRows
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
10 1
github.com/geoberg/geoberg/ingest.newDigestSet
runtime.memclrNoHeapPointers
2 1
github.com/geoberg/geoberg/ingest/internal/source.(*Set).open
runtime.growslice
8 1
github.com/geoberg/geoberg/ingest/internal/source.(*hasher).ReadAt
github.com/zeebo/xxh3.Hash128
8 1
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/internal/tabledef.(*Examples).Add
19 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.trim
3 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.withoutFormula
16 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
slices.ContainsFunc[go.shape.[]uint8,go.shape.uint8]
3 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.(*layout).ungrouped
10 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.classify
10 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
bytes.Equal
7 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
bytes.TrimPrefix
7 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).cell
19 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
github.com/geoberg/geoberg/internal/csv.place.isPair
2 1
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.(*splitter).add
28 1
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.indexFrom
15 1
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.indexFrom
25 1
github.com/geoberg/geoberg/internal/csv.checkText
bytes.IndexByte
1 1
github.com/geoberg/geoberg/internal/csv.classify
github.com/geoberg/geoberg/internal/csv.isNumber
2 1
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
github.com/geoberg/geoberg/internal/csv.closingQuote
7 1
github.com/geoberg/geoberg/internal/csv.dialect.sample
slices.Clone[go.shape.[][]uint8,go.shape.[]uint8]
5 1
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
encoding/binary.littleEndian.AppendUint32
9 1
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/datafile.(*Partitioner).Of
4 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Finish
9 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode.func1
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
1 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
github.com/geoberg/geoberg/ingest.(*batch).stage.func3
1 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
github.com/geoberg/geoberg/internal/spatial.(*Profile).Box
2 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).write.func2
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeRange
0 1
github.com/geoberg/geoberg/internal/datafile.(*fileDeletes).inGroups.func2
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
0 1
github.com/geoberg/geoberg/internal/datafile.(*fileSeries).append
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
17 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1
github.com/geoberg/geoberg/internal/datafile.(*Batch).keep
5 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1.1
github.com/geoberg/geoberg/internal/datafile.(*fileDeletes).inGroups.func2
0 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readSplit
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups
12 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readSplit
github.com/geoberg/geoberg/internal/datafile.(*scan).readSplit.func1
19 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
cmp.Or[go.shape.string]
9 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
21 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
runtime.asyncPreempt
25 1
github.com/geoberg/geoberg/internal/feature.AppendFloat
slices.Grow[go.shape.[]uint8,go.shape.uint8]
1 1
github.com/geoberg/geoberg/internal/feature.PutFloat
math/bits.LeadingZeros64
25 1
github.com/geoberg/geoberg/internal/feature.appendPlaces
github.com/geoberg/geoberg/internal/feature.appendDigits
11 1
github.com/geoberg/geoberg/internal/filter.(*Filter).RulesOutGroup
runtime.mallocgcSmallScanNoHeaderSC5
4 1
github.com/geoberg/geoberg/internal/filter.(*scale).valueIn
github.com/geoberg/geoberg/internal/filter.(*term).scaleFor.func1
5 1
github.com/geoberg/geoberg/internal/filter.(*term).scaleFor.func1
github.com/geoberg/geoberg/internal/filter.readText
0 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
15 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
21 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
7 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
3 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
cmp.Or[go.shape.string]
50 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
31 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).reset
1 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
github.com/geoberg/geoberg/internal/geojson.floatAt
14 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
gcWriteBarrier
23 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
gcWriteBarrier
24 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
4 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
17 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
8 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
1 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).take
1 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).take
6 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.widthOf
1 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.notDigits
7 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).fraction
math.Float64frombits
20 1
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
21 1
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/internal/geometry.Box.Contains
15 1
github.com/geoberg/geoberg/internal/geojson.(*worker).guess
github.com/geoberg/geoberg/internal/geojson.(*worker).load
5 1
github.com/geoberg/geoberg/internal/geojson.(*worker).work
github.com/geoberg/geoberg/inspect.(*chunk).Deliver
40 1
github.com/geoberg/geoberg/internal/geojson.floatAt
math.Float64frombits
0 1
github.com/geoberg/geoberg/internal/geometry.(*WrappingUnion).Add
github.com/geoberg/geoberg/internal/geometry.Box.Contains
5 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.Type.Kind
5 1
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
encoding/binary.littleEndian.Uint32
7 1
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
runtime.gcWriteBarrier2
9 1
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geometry.ISO
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
2 1
github.com/geoberg/geoberg/internal/geometry.Type.Kind
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/internal/geometry.onlyPart
github.com/geoberg/geoberg/internal/geometry.onlyPart.func1
6 1
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/geometry.part.ordinate
4 1
github.com/geoberg/geoberg/internal/geometry.part.isOpenRing
github.com/geoberg/geoberg/internal/geometry.part.ordinate
5 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
6 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.value.class
1 1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.(*Emitter).IdentifyByLast
21 1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.Options.CheckExpansion
26 1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.statement.column
13 1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.statement.column
16 1
github.com/geoberg/geoberg/internal/geopackage.setGeometry
runtime.asyncPreempt
3 1
github.com/geoberg/geoberg/internal/geopackage.setGeometry
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
modernc.org/libc.GoBytes
1 1
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
modernc.org/sqlite/lib.Xsqlite3_value_bytes
1 1
github.com/geoberg/geoberg/internal/geopackage.value.class
modernc.org/sqlite/lib.Xsqlite3_value_type
0 1
github.com/geoberg/geoberg/internal/geopackage.value.text
modernc.org/sqlite/lib.Xsqlite3_value_text
0 1
github.com/geoberg/geoberg/internal/geoparquet.(*footer).candidates
github.com/geoberg/geoberg/internal/geoparquet.(*node).isBytes
6 1
github.com/geoberg/geoberg/internal/geoparquet.(*footer).geometryColumn
github.com/geoberg/geoberg/internal/geoparquet.(*footer).candidates
8 1
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.physicalSpeller.func3
10 1
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 1
github.com/geoberg/geoberg/internal/notation.simpleNumber
github.com/geoberg/geoberg/internal/notation.isDigit
6 1
github.com/geoberg/geoberg/internal/parallel.Each.func1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeGroups.func1
13 1
github.com/geoberg/geoberg/internal/parallel.Turns.Await
runtime.selectgo
1 1
github.com/geoberg/geoberg/internal/parallel.Turns.Pass
runtime.closechan
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).alignStruct
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
encoding/binary.littleEndian.PutUint32
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
slices.Grow[go.shape.[]uint8,go.shape.uint8]
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.count
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.isConstant
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).prefetch
runtime.mallocgcSmallScanNoHeaderSC7
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).project
slices.Clone[go.shape.[]github.com/geoberg/geoberg/internal/parquetrow.leafSource,go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.column int; github.com/geoberg/geoberg/internal/parquetrow.missing bool; github.com/geoberg/geoberg/internal/parquetrow.constant []uint8; github.com/geoberg/geoberg/internal/parquetrow.defs []uint8; github.com/geoberg/geoberg/internal/parquetrow.maxRep uint8; github.com/geoberg/geoberg/internal/parquetrow.convert github.com/geoberg/geoberg/internal/parquetrow.converter }]
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).readFooter
github.com/geoberg/geoberg/internal/parquetrow.readSeal
15 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).Finish
20 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).SetStats
9 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).writeBloomFilters
35 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
runtime.growslice
30 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
runtime.memmove
30 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
github.com/geoberg/geoberg/internal/parquetrow.storedInt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
encoding/binary.littleEndian.Uint32
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
runtime.asyncPreempt
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).release
33 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).fill
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.asyncPreempt
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
13 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
gcWriteBarrier
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
runtime.asyncPreempt
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
slices.Grow[go.shape.[]uint8,go.shape.uint8]
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
runtime.memclrNoHeapPointers
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.extend
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
github.com/geoberg/geoberg/internal/parquetrow.extend
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).next
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readPage
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readHeader
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).parse
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readPage
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readHeader
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
27 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
bytes.Compare
35 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
runtime.asyncPreempt
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).widen
bytes.Clone
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
memeqbody
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
runtime.memmove
22 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.memmove
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.slicebytetostring
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*footer).index
runtime.asyncPreempt
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).readStruct
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).nextPage
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
encoding/binary.littleEndian.PutUint32
11 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
encoding/binary.littleEndian.PutUint64
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
github.com/geoberg/geoberg/internal/parquetrow.copyFixed
13 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.asyncPreempt
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
gcWriteBarrier
33 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.memclrNoHeapPointers
3 1
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
6 1
github.com/geoberg/geoberg/internal/parquetrow.appendLevels
github.com/geoberg/geoberg/internal/parquetrow.appendRun
5 1
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
encoding/binary.littleEndian.AppendUint64
7 1
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
github.com/geoberg/geoberg/internal/parquetrow.wordAt
3 1
github.com/geoberg/geoberg/internal/parquetrow.appendPageHeader
hash/crc32.ChecksumIEEE
1 1
github.com/geoberg/geoberg/internal/parquetrow.appendRun
github.com/geoberg/geoberg/internal/parquetrow.count
1 1
github.com/geoberg/geoberg/internal/parquetrow.count
bytes.Count
0 1
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
encoding/binary.littleEndian.Uint32
4 1
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint32]
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint32]
0 1
github.com/geoberg/geoberg/internal/parquetrow.isConstant
bytes.HasPrefix
1 1
github.com/geoberg/geoberg/internal/parquetrow.pagePool.Allocate
sync.(*Pool).Get
5 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint32]
10 1
github.com/geoberg/geoberg/internal/parquetrow.readSeal
encoding/binary.Uvarint
19 1
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint32]
runtime.memmove
2 1
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
encoding/binary.littleEndian.Uint64
4 1
github.com/geoberg/geoberg/internal/parquetrow.wordAt
encoding/binary.littleEndian.Uint64
6 1
github.com/geoberg/geoberg/internal/pathname.Join
runtime.growslice
1 1
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_create
runtime.cgocall
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
6 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
16 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
runtime.memmove
5 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
runtime.memmove
6 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).hides
12 1
github.com/geoberg/geoberg/internal/runner.(*Runner).Run.func1
github.com/geoberg/geoberg/internal/runner.(*Runner).run
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
github.com/geoberg/geoberg/internal/geometry.Encoding.Decode
10 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
2 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/geometry.ISO
7 1
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
runtime.memequal
12 1
github.com/geoberg/geoberg/internal/spillsort.(*Input).Lock
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/spillsort.record.row
2 1
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.fetching.func1.func1
3 1
github.com/geoberg/geoberg/internal/spillsort.record.tag
encoding/binary.littleEndian.Uint64
0 1
github.com/geoberg/geoberg/internal/storage.(*eagerWriter).Write
os.(*File).Write
2 1
github.com/geoberg/geoberg/internal/storage.routedReader.ReadAt.func1
os.(*File).ReadAt
1 1
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 1
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Read
1 1
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
runtime.asyncPreempt
10 1
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
github.com/geoberg/geoberg/internal/notation.Trim
4 1
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
github.com/geoberg/geoberg/internal/notation.Number.Whole
8 1
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
github.com/geoberg/geoberg/internal/notation.Number.Whole
7 1
github.com/geoberg/geoberg/internal/wkt.(*parser).body
github.com/geoberg/geoberg/internal/wkt.(*parser).list
6 1
github.com/geoberg/geoberg/internal/wkt.(*parser).body.func1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
0 1
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).body
15 1
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
1 1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).empty
2 1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).need
5 1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).need
10 1
github.com/geoberg/geoberg/internal/wkt.(*parser).need
github.com/geoberg/geoberg/internal/wkt.(*parser).take
1 1
github.com/geoberg/geoberg/internal/wkt.(*parser).point
github.com/geoberg/geoberg/internal/wkt.(*parser).empty
2 1
github.com/geoberg/geoberg/internal/wkt.(*parser).position
encoding/binary.littleEndian.AppendUint64
13 1
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
15 1
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
github.com/geoberg/geoberg/internal/wkt.cutWord
3 1
github.com/geoberg/geoberg/internal/wkt.Append
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
11 1
github.com/geoberg/geoberg/internal/wkt.cutWord
runtime.slicebytetostring
1 1
github.com/geoberg/geoberg/sortkeys.Order.Arrange
github.com/geoberg/geoberg/sortkeys.cutInOrder
15 1
github.com/geoberg/geoberg/sortkeys.Order.Arrange
github.com/geoberg/geoberg/sortkeys.isPlaced
4 1
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
github.com/geoberg/geoberg/sortkeys.Windows.Meeting
4 1
github.com/geoberg/geoberg/sortkeys.gridLine
math.Copysign
7 1
github.com/geoberg/geoberg/sortkeys.isPlaced
github.com/geoberg/geoberg/internal/geometry.Box.IsEmpty
2 1
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.removeOutliers
17 1
github.com/geoberg/geoberg/sortkeys.packNoWorse
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
12 1
github.com/geoberg/geoberg/sortkeys.radixSort
github.com/geoberg/geoberg/sortkeys.Key.Compare
4 1
github.com/geoberg/geoberg/sortkeys.selectNth
github.com/geoberg/geoberg/sortkeys.partition
19 1
github.com/geoberg/geoberg/sortkeys.selectNth
slices.Sort[go.shape.[]float32,go.shape.float32]
8 1
github.com/geoberg/geoberg/sortkeys.sortRows.func1
github.com/geoberg/geoberg/sortkeys.Order.Arrange.func1
2 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.accumAVX2
211 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.readU64
131 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.readU64
140 1
hash/crc32.archUpdateIEEE
hash/crc32.slicingUpdate
14 1
hash/crc32.slicingUpdate
hash/crc32.simpleUpdate
15 1
internal/abi.Name.Name
internal/abi.Name.ReadVarint
4 1
internal/poll.(*FD).Write
internal/poll.ignoringEINTRIO
14 1
internal/poll.(*FD).decref
runtime.asyncPreempt
0 1
internal/poll.ignoringEINTRIO
syscall.Write
2 1
internal/runtime/maps.StrHash
internal/runtime/maps.MemHash
1 1
internal/strconv.AppendUint
internal/strconv.formatBase10
7 1
internal/strconv.AppendUint
internal/strconv.numDigits
6 1
internal/strconv.AppendUint
internal/strconv.small
3 1
internal/strconv.numDigits
internal/strconv.log10Pow2
1 1
internal/sync.runtime_doSpin
runtime.procyield
1 1
io.(*SectionReader).ReadAt
github.com/geoberg/geoberg/internal/feature.(*Source).ReadAt
13 1
math.Copysign
math.Float64frombits
1 1
math.Float64frombits
runtime.asyncPreempt
0 1
math.Nextafter32
math.IsNaN
2 1
mime/multipart.scanUntilBoundary
bytes.Index
19 1
modernc.org/libc.Xmemcpy
runtime.memmove
6 1
modernc.org/libc.Xpthread_mutex_unlock
sync.(*Mutex).Unlock
3 1
modernc.org/libc.Xstrlen
modernc.org/libc.strlen
5 1
modernc.org/libc.strlen
modernc.org/libc.strlenIndexByte
6 1
modernc.org/sqlite/lib.Xsqlite3_value_bytes
modernc.org/sqlite/lib._sqlite3ValueBytes
1 1
modernc.org/sqlite/lib.Xsqlite3_value_text
modernc.org/sqlite/lib._sqlite3ValueText
1 1
modernc.org/sqlite/lib.Xsqlite3_vmprintf
modernc.org/sqlite/lib.Xsqlite3_str_vappendf
11 1
modernc.org/sqlite/lib._btreeInitPage
modernc.org/sqlite/lib._btreeCellSizeCheck
30 1
modernc.org/sqlite/lib._btreeParseCellPtr
modernc.org/sqlite/lib.__ccgo_ptr
35 1
modernc.org/sqlite/lib._columnMallocFailure
modernc.org/sqlite/lib.Xsqlite3_mutex_leave
11 1
modernc.org/sqlite/lib._columnMallocFailure
modernc.org/sqlite/lib._sqlite3ApiExit
10 1
modernc.org/sqlite/lib._getCellInfo
modernc.org/sqlite/lib._btreeParseCell
6 1
modernc.org/sqlite/lib._getPageNormal
modernc.org/sqlite/lib._sqlite3PcacheFetch
9 1
modernc.org/sqlite/lib._lockBtree
modernc.org/sqlite/lib._sqlite3PagerSharedLock
6 1
modernc.org/sqlite/lib._moveToChild
modernc.org/sqlite/lib._getAndInitPage
15 1
modernc.org/sqlite/lib._pcache1FetchStage2
modernc.org/sqlite/lib._pcache1AllocPage
31 1
modernc.org/sqlite/lib._pcache1FetchStage2
modernc.org/sqlite/lib._pcache1PinPage
18 1
modernc.org/sqlite/lib._pcache1FetchStage2
modernc.org/sqlite/lib._pcache1RemoveFromHash
17 1
modernc.org/sqlite/lib._pcache1FetchWithMutex
modernc.org/sqlite/lib._pcache1FetchNoMutex
5 1
modernc.org/sqlite/lib._pthreadMutexLeave
modernc.org/libc.Xpthread_mutex_unlock
1 1
modernc.org/sqlite/lib._resolveFromTermToCte
runtime.(*_panic).nextDefer
179 1
modernc.org/sqlite/lib._sqlite3AddColumn
modernc.org/sqlite/lib._sqlite3ColumnIndex
75 1
modernc.org/sqlite/lib._sqlite3BtreeCursorHasMoved
modernc.org/sqlite/lib.__ccgo_ptr
1 1
modernc.org/sqlite/lib._sqlite3ColumnIndex
modernc.org/sqlite/lib._sqlite3StrIHash
5 1
modernc.org/sqlite/lib._sqlite3ExprCodeTemp
modernc.org/sqlite/lib._sqlite3ExprCodeRunJustOnce
6 1
modernc.org/sqlite/lib._sqlite3GetVdbe
modernc.org/sqlite/lib._sqlite3VdbeCreate
7 1
modernc.org/sqlite/lib._sqlite3Malloc
modernc.org/sqlite/lib._sqlite3MemMalloc
11 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/libc.(*TLS).Alloc
1 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib.__ccgo_ptr
2332 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._out2Prerelease
4948 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreeCursorHasMoved
2256 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreeCursorHasMoved
2315 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreeNext
5237 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3GetVarint32
2363 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3VdbeOneByteSerialTypeLen
2361 1
modernc.org/sqlite/lib._sqlite3VdbeMemSetText
modernc.org/libc.Xstrlen
12 1
modernc.org/sqlite/lib._unixRead
modernc.org/sqlite/lib._seekAndRead
21 1
os.(*File).write
internal/poll.(*FD).Write
1 1
reflect.(*structType).Field
internal/abi.Name.Name
6 1
reflect.TypeAssert[go.shape.interface { UnmarshalJSON([]uint8) error }]
reflect.flag.kind
36 1
regexp.(*Regexp).backtrack
regexp.(*Regexp).tryBacktrack
46 1
regexp.(*Regexp).tryBacktrack
regexp.(*bitState).push
3 1
runtime.(*atomicMSpanPointer).Load
internal/runtime/atomic.(*UnsafePointer).Load
1 1
runtime.(*atomicScavChunkData).load
runtime.unpackScavChunkData
1 1
runtime.(*inlineUnwinder).resolveInternal
runtime.pcdatavalue1
5 1
runtime.(*mcache).nextFree
runtime.(*mcache).refill
10 1
runtime.(*mcache).nextFree
runtime.(*mspan).nextFreeIndex
14 1
runtime.(*mcentral).uncacheSpan
runtime.(*spanSet).push
40 1
runtime.(*mheap).allocSpan
runtime.(*pageAlloc).alloc
72 1
runtime.(*mheap).nextSpanForSweep
runtime.(*spanSet).pop
7 1
runtime.(*mspan).nextFreeIndex
runtime.(*mspan).refillAllocCache
22 1
runtime.(*pageAlloc).alloc
runtime.(*pageAlloc).find
29 1
runtime.(*pageAlloc).alloc
runtime.pallocSum.max
15 1
runtime.(*pageAlloc).allocRange
runtime.(*pageAlloc).update
31 1
runtime.(*pageAlloc).allocRange
runtime.(*pageBits).popcntRange
11 1
runtime.(*pageAlloc).allocRange
runtime.(*scavengeIndex).alloc
13 1
runtime.(*pageAlloc).allocToCache
runtime.(*pageAlloc).update
49 1
runtime.(*pageAlloc).find
runtime.(*pageAlloc).chunkOf
193 1
runtime.(*pageAlloc).free
runtime.(*scavengeIndex).free
14 1
runtime.(*pageAlloc).scavengeOne
runtime.sysUnused
46 1
runtime.(*pageAlloc).scavengeOne
runtime.unlock
71 1
runtime.(*pageAlloc).update
runtime.mergeSummaries
67 1
runtime.(*scavengeIndex).alloc
runtime.(*atomicScavChunkData).load
1 1
runtime.(*scavengeIndex).free
runtime.offAddr.lessThan
7 1
runtime.(*spanInlineMarkBits).tryAcquire
runtime.(*spanScanOwnership).or
4 1
runtime.(*spanSet).pop
internal/runtime/atomic.(*Uint32).Add
85 1
runtime.(*spanSet).pop
runtime.(*atomicMSpanPointer).Load
61 1
runtime.(*spanSet).push
runtime.unlock
57 1
runtime.(*sweepLocked).sweep
runtime.(*spanSet).push
335 1
runtime.(*unwinder).next
runtime.findfunc
10 1
runtime.adjustframe
runtime.(*stkframe).getStackMap
61 1
runtime.adjustframe
runtime.adjustpointers
74 1
runtime.bulkBarrierPreWrite
runtime.(*mspan).typePointersOfType
43 1
runtime.closechan
runtime.goready
70 1
runtime.copystack
runtime.adjustframe
77 1
runtime.entersyscall
runtime.reentersyscall
6 1
runtime.exitsyscallTryGetP
runtime.pidleget
14 1
runtime.findRunnable
runtime.stealWork
133 1
runtime.futexsleep
runtime.futex
13 1
runtime.gcDrainN
runtime.scanObject
47 1
runtime.getitab
runtime.(*itabTableType).find
21 1
runtime.goready
runtime.systemstack
1 1
runtime.growslice
runtime.mallocgc
87 1
runtime.growslice
runtime.roundupsize
36 1
runtime.inHeapOrStack
runtime.spanOf
1 1
runtime.mallocgc
runtime.mallocgcSmallNoScanSC3
15 1
runtime.mallocgc
runtime.mallocgcSmallNoScanSC4
15 1
runtime.mallocgc
runtime.mallocgcSmallNoScanSC6
15 1
runtime.mallocgc
runtime.mallocgcSmallNoscan
58 1
runtime.mallocgc
runtime.mallocgcSmallScanNoHeaderSC2
22 1
runtime.mallocgcSmallNoscan
runtime.nextFreeFast
37 1
runtime.mallocgcSmallScanNoHeader
runtime.memclrNoHeapPointers
30 1
runtime.mallocgcSmallScanNoHeader
runtime.nextFreeFast
24 1
runtime.mallocgcSmallScanNoHeaderSC2
runtime.acquirem
9 1
runtime.mallocgcTinySC2
runtime.acquirem
9 1
runtime.mapaccess1
runtime.mapaccess2
1 1
runtime.mapaccess2
internal/runtime/maps.ctrlGroup.matchH2
45 1
runtime.mapaccess2_faststr
internal/runtime/maps.ctrlGroup.matchEmpty
58 1
runtime.mapaccess2_faststr
internal/runtime/maps.h2
38 1
runtime.mapassign_fast64
internal/runtime/maps.(*Map).growToSmall
26 1
runtime.mergeSummaries
runtime.pallocSum.unpack
5 1
runtime.mput
runtime.(*listHeadManual).push
3 1
runtime.newInlineUnwinder
runtime.(*inlineUnwinder).resolveInternal
7 1
runtime.notetsleep
runtime.notetsleep_internal
6 1
runtime.notetsleep_internal
runtime.nanotime
23 1
runtime.pcdatavalue1
runtime.pcdatastart
4 1
runtime.preemptM
internal/runtime/atomic.(*Uint32).CompareAndSwap
7 1
runtime.profilealloc
runtime.mProf_Malloc
7 1
runtime.ready
runtime.wakep
18 1
runtime.roundupsize
runtime.divRoundUp
10 1
runtime.scanObject
runtime.findObject
82 1
runtime.scanObject
runtime.greyobject
83 1
runtime.scanObjectSmall
runtime.findObject
28 1
runtime.scanSpan
runtime.scanObjectSmall
25 1
runtime.schedule
runtime.findRunnable
29 1
runtime.selectgo
runtime.gopark
229 1
runtime.selectgo
runtime.releaseSudog
277 1
runtime.selectgo
runtime.sellock
130 1
runtime.selparkcommit
runtime.unlock
30 1
runtime.semrelease1
runtime.unlock
23 1
runtime.stealWork
runtime.cheaprand
9 1
runtime.strhash
internal/runtime/maps.StrHash
1 1
runtime.suspendG
runtime.nanotime
124 1
runtime.suspendG
runtime.preemptM
127 1
runtime.sweepone
runtime.(*mheap).nextSpanForSweep
19 1
runtime.sysUnused
runtime.sysUnusedOS
2 1
runtime.systemstack
runtime.(*mheap).alloc.func1
42 1
runtime.tryDeferToSpanScan
runtime.alignDown
17 1
runtime.tryDeferToSpanScan
runtime.heapArenaOf
6 1
runtime.tryDeferToSpanScan
runtime.spanInlineMarkBitsFromBase
18 1
runtime.typeAssert
runtime.cheaprand
16 1
runtime.typeAssert
runtime.getitab
7 1
runtime.typehash
runtime.strhash
22 1
runtime.unlock2
runtime.mutexSampleContention
6 1
runtime.wakep
internal/runtime/atomic.(*Int32).CompareAndSwap
3 1
runtime.wakep
runtime.pidlegetSpinning
16 1
runtime.wbBufFlush1
runtime.(*mspan).markBitsForIndex
54 1
runtime.wbBufFlush1
runtime.markBits.isMarked
55 1
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
cmp.Less[go.shape.uint32]
9 1
slices.Clone[go.shape.[]*github.com/geoberg/geoberg/internal/manifest.File,go.shape.*uint8]
runtime.growslice
7 1
slices.Clone[go.shape.[][]uint8,go.shape.[]uint8]
runtime.growslice
7 1
slices.Clone[go.shape.[]github.com/geoberg/geoberg/internal/parquetrow.leafSource,go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.column int; github.com/geoberg/geoberg/internal/parquetrow.missing bool; github.com/geoberg/geoberg/internal/parquetrow.constant []uint8; github.com/geoberg/geoberg/internal/parquetrow.defs []uint8; github.com/geoberg/geoberg/internal/parquetrow.maxRep uint8; github.com/geoberg/geoberg/internal/parquetrow.convert github.com/geoberg/geoberg/internal/parquetrow.converter }]
runtime.growslice
7 1
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
runtime.memmove
13 1
slices.ContainsFunc[go.shape.[]uint8,go.shape.uint8]
slices.IndexFunc[go.shape.[]uint8,go.shape.uint8]
1 1
slices.Contains[go.shape.[]github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.Encoding,go.shape.int64]
slices.Index[go.shape.[]github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.Encoding,go.shape.int64]
1 1
slices.Grow[go.shape.[]uint8,go.shape.uint8]
runtime.memclrNoHeapPointers
6 1
slices.Sort[go.shape.[]float32,go.shape.float32]
slices.pdqsortOrdered[go.shape.float32]
2 1
slices.partitionOrdered[go.shape.float32]
cmp.Less[go.shape.float32]
22 1
slices.pdqsortOrdered[go.shape.float32]
slices.insertionSortOrdered[go.shape.float32]
12 1
sync.(*Mutex).Unlock
internal/sync.(*Mutex).Unlock
1 1
sync.(*Once).Do
sync.(*Once).doSlow
17 1
sync.(*Pool).pin
sync.runtime_procPin
8 1
sync.runtime_Semrelease
runtime.semrelease1
1 1
