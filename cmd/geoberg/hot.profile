GO PREPROFILE V1
github.com/DataDog/zstd._Cfunc_ZSTD_compressCCtx
runtime.cgocall
1 780
github.com/DataDog/zstd._Cfunc_ZSTD_decompressDCtx
runtime.cgocall
1 315
syscall.RawSyscall6
internal/runtime/syscall/linux.Syscall6
2 207
github.com/geoberg/geoberg/internal/spillsort.appendRecord
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
2 78
bytes.growSlice
runtime.memclrNoHeapPointers
20 58
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
11 58
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
6 58
modernc.org/sqlite/lib._sqlite3Step
modernc.org/sqlite/lib._sqlite3VdbeExec
70 55
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
1 53
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).build
3 49
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
15 48
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.prefetch
3 46
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
15 45
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
github.com/geoberg/geoberg/internal/geojson.(*decoder).usualPositions
8 44
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
14 41
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
github.com/geoberg/geoberg/internal/parquetrow.appendShort
1 41
bytes.HasPrefix
bytes.Equal
1 40
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.memmove
8 40
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
10 40
bytes.Equal
memeqbody
2 38
github.com/geoberg/geoberg/internal/csv.indexFrom
bytes.IndexByte
1 34
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
github.com/geoberg/geoberg/internal/geometry.widenBox
2 34
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
13 33
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
11 33
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
19 33
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.plainSize
9 32
bytes.Index
indexbody
41 31
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
github.com/geoberg/geoberg/internal/parquetrow.plainSize
11 30
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
29 30
github.com/geoberg/geoberg/internal/parquetrow.appendShort
runtime.memmove
3 30
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
9 29
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
5 29
bytes.IndexByte
indexbytebody
1 28
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
29 28
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
1 28
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
12 28
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
4 28
github.com/geoberg/geoberg/export/internal/tabular.kindOf
github.com/geoberg/geoberg/export/internal/tabular.isShortFraction
9 27
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
2 27
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
github.com/geoberg/geoberg/export/internal/tabular.appendCell
1 26
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*mapEntries).add
22 26
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
unicode/utf8.Valid
4 26
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
github.com/geoberg/geoberg/internal/feature.PutFloat
4 26
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
6 26
github.com/geoberg/geoberg/sortkeys.selectNth
github.com/geoberg/geoberg/sortkeys.partition
10 26
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
27 25
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.selectNth
25 25
runtime.growslice
runtime.memmove
106 25
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetMapAgain
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
4 24
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 24
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
4 24
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
2 23
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
15 23
github.com/geoberg/geoberg/internal/wkt.cutOrdinate
github.com/geoberg/geoberg/internal/feature.CutFloat
1 23
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
14 21
github.com/geoberg/geoberg/internal/feature.AppendFloat
github.com/geoberg/geoberg/internal/feature.PutFloat
2 20
github.com/geoberg/geoberg/internal/geojson.(*decoder).usualPositions
github.com/geoberg/geoberg/internal/geojson.(*wholePart).with
18 20
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
37 20
github.com/geoberg/geoberg/export/internal/tabular.(*usage).note
github.com/geoberg/geoberg/export/internal/tabular.kindOf
4 19
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
15 19
hash/crc32.archUpdateIEEE
hash/crc32.ieeeCLMUL
8 19
bytes.IndexAny
indexbytebody
42 18
bytes.TrimPrefix
bytes.HasPrefix
1 18
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/ingest.(*rowMaker).setID
17 18
github.com/geoberg/geoberg/internal/geoparquet.(*scan).read
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
7 18
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
2 18
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
25 18
bytes.Replace
runtime.memmove
21 17
github.com/geoberg/geoberg/export/internal/tabular.isShortFraction
bytes.TrimPrefix
1 17
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
github.com/geoberg/geoberg/internal/csv.(*splitter).split
3 17
github.com/geoberg/geoberg/internal/geojson.(*lexer).text
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
1 17
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
20 17
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
3 17
github.com/geoberg/geoberg/internal/parquetrow.appendRun
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
4 17
runtime.memclrNoHeapPointersChunked
runtime.memclrNoHeapPointers
15 17
github.com/geoberg/geoberg/internal/notation.Options.Number
github.com/geoberg/geoberg/internal/notation.simpleNumber
2 16
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureArrays
12 16
internal/strconv.ParseInt
internal/strconv.ParseUint
19 16
github.com/geoberg/geoberg/export/internal/tabular.appendCell
runtime.memmove
1 15
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).place
1 15
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
9 15
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*decoder).key
17 15
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
runtime.memmove
16 15
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
9 15
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
2 15
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
7 14
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.appendPlaces
13 14
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
4 14
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
1 14
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
github.com/geoberg/geoberg/internal/notation.Options.Number
2 14
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.measure
1 14
runtime.growslice
runtime.memclrNoHeapPointers
92 14
runtime.sysUnusedOS
runtime.madvise
22 14
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
28 13
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
23 13
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*rowMaker).useOf
6 13
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
9 13
github.com/geoberg/geoberg/internal/geojson.(*decoder).key
bytes.HasPrefix
1 13
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).header
2 13
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
6 13
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
github.com/geoberg/geoberg/internal/parquetrow.BloomHash
4 13
github.com/geoberg/geoberg/internal/parquetrow.BloomHash
github.com/cespare/xxhash/v2.Sum64
0 13
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.memmove
4 13
github.com/geoberg/geoberg/internal/parquetrow.plainSize
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
5 13
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.err error }]).Of
5 13
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
3 13
github.com/geoberg/geoberg/internal/spatial.measure
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
2 13
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
10 12
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
3 12
github.com/geoberg/geoberg/sortkeys.Order.Key
github.com/geoberg/geoberg/sortkeys.hilbertKey
9 12
runtime.pcvalue
runtime.step
69 12
runtime.slicebytetostring
runtime.memmove
33 12
bytes.Compare
cmpbody
1 11
bytes.ContainsAny
bytes.IndexAny
1 11
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
github.com/geoberg/geoberg/export/internal/tabular.(*usage).note
13 11
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
memeqbody
6 11
github.com/geoberg/geoberg/export/internal/tabular.kindOf
bytes.ContainsAny
12 11
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
24 11
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
5 11
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
7 11
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.err error }]).Of
memeqbody
1 11
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
bytes.HasPrefix
21 11
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
7 11
github.com/geoberg/geoberg/internal/spatial.(*Profile).Box
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
5 11
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).position
7 11
github.com/geoberg/geoberg/sortkeys.removeOutliers.func2
github.com/geoberg/geoberg/sortkeys.bestCut
0 11
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.accumAVX2
211 11
bytes.growSlice
runtime.memmove
21 10
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
7 10
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func3
4 10
github.com/geoberg/geoberg/ingest.(*rowMaker).handOver
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
11 10
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
18 10
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
9 10
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
unicode/utf8.Valid
1 10
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
18 10
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
2 10
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.mapaccess2_faststr
4 10
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.memclrNoHeapPointers
21 10
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
encoding/binary.littleEndian.Uint32
0 10
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
25 10
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readMap
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
1 10
github.com/geoberg/geoberg/sortkeys.bestCut
slices.Chunk[go.shape.[]int32,go.shape.int32].func1
7 10
github.com/geoberg/geoberg/sortkeys.hilbertKey
github.com/geoberg/geoberg/sortkeys.hilbertDistance
0 10
github.com/geoberg/geoberg/sortkeys.radixSort
github.com/geoberg/geoberg/sortkeys.radixSort
48 10
runtime.signalM
runtime.tgkill
1 10
slices.Chunk[go.shape.[]int32,go.shape.int32].func1
github.com/geoberg/geoberg/sortkeys.bestCut-range1
7 10
github.com/geoberg/geoberg/internal/geojson.(*wholePart).places
github.com/geoberg/geoberg/internal/geojson.notDigits
2 9
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
10 9
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
github.com/geoberg/geoberg/internal/geometry.onlyPart
2 9
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
4 9
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
memeqbody
7 9
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
5 9
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.memmove
8 9
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/geojson.AppendString
21 9
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
4 9
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
github.com/geoberg/geoberg/internal/notation.Options.Number
2 9
runtime.mapaccess2_faststr
internal/runtime/maps.(*Map).getWithoutKeySmallFastStr
17 9
runtime.wbBufFlush1
runtime.tryDeferToSpanScan
45 9
github.com/geoberg/geoberg/audit.(*facts).load
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
4 8
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
29 8
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
7 8
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
2 8
github.com/geoberg/geoberg/export/internal/tabular.appendCell
encoding/binary.AppendUvarint
1 8
github.com/geoberg/geoberg/export/internal/tabular.integerOf
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
1 8
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).note
25 8
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
28 8
github.com/geoberg/geoberg/ingest.(*rowMaker).setID
github.com/geoberg/geoberg/internal/tabledef.Column.Set
28 8
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.(*splitter).add
28 8
github.com/geoberg/geoberg/internal/feature.PutFloat
github.com/geoberg/geoberg/internal/feature.eightDigits
12 8
github.com/geoberg/geoberg/internal/geojson.(*decoder).usualPositions
github.com/geoberg/geoberg/internal/geojson.(*wholePart).places
7 8
github.com/geoberg/geoberg/internal/geojson.(*decoder).usualPositions
github.com/geoberg/geoberg/internal/geojson.(*wholePart).places
13 8
github.com/geoberg/geoberg/internal/geojson.(*lexer).word
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
1 8
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/inspect.(*chunk).Add
29 8
github.com/geoberg/geoberg/internal/geopackage.(*scan).run.func2.1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
0 8
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Finish
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
9 8
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
6 8
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
github.com/geoberg/geoberg/internal/parquetrow.copyFixed
6 8
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.mapassign_faststr
15 8
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/geojson.(*Checker).AppendUnquoted
19 8
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
7 8
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
2 8
runtime.mallocgc
runtime.mallocgcTinySC2
17 8
bufio.(*Writer).Write
runtime.memmove
18 7
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*facts).load
11 7
github.com/geoberg/geoberg/export.(*export).scan.func1
github.com/geoberg/geoberg/export.(*export).addBatch
2 7
github.com/geoberg/geoberg/export.(*geoJSON).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Document).Add
1 7
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
3 7
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
2 7
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.slicebytetostring
1 7
github.com/geoberg/geoberg/ingest.(*rowMaker).checkCoordinates
github.com/geoberg/geoberg/internal/geometry.CheckCoordinates
1 7
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
18 7
github.com/geoberg/geoberg/internal/csv.(*scan).read.func1
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
0 7
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
2 7
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.appendDigits
9 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).key
github.com/geoberg/geoberg/internal/geojson.(*lexer).colon
2 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
31 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
5 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
github.com/geoberg/geoberg/internal/geojson.(*lexer).text
3 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
github.com/geoberg/geoberg/internal/geojson.(*lexer).word
10 7
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
15 7
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
github.com/geoberg/geoberg/internal/geojson.special
6 7
github.com/geoberg/geoberg/internal/geojson.AppendGeometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
2 7
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
github.com/geoberg/geoberg/internal/geometry.part.appendText
13 7
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
4 7
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
6 7
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
2 7
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
github.com/geoberg/geoberg/internal/parquetrow.appendShort
3 7
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
14 7
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
1 7
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 7
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
2 7
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
19 7
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).countOrdinates
4 7
modernc.org/libc.Xmemcpy
runtime.memmove
6 7
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/libc.Xmemcpy
2492 7
runtime.futexsleep
runtime.futex
7 7
runtime.gcDrain
runtime.scanObject
92 7
strconv.ParseInt
internal/strconv.ParseInt
1 7
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
runtime.memmove
20 6
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
4 6
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
1 6
github.com/geoberg/geoberg/export/internal/tabular.floatOf
github.com/geoberg/geoberg/internal/feature.CutFloat
1 6
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func3
github.com/geoberg/geoberg/internal/tabledef.Column.Set
1 6
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
8 6
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
24 6
github.com/geoberg/geoberg/internal/filter.(*term).stored
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
5 6
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
5 6
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
24 6
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
3 6
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.(*wholePart).with
11 6
github.com/geoberg/geoberg/internal/geopackage.statement.column
modernc.org/sqlite/lib.Xsqlite3_column_value
1 6
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
3 6
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.pack.func1
0 6
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
runtime.memmove
1 6
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
memeqbody
1 6
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.appendShort
4 6
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.splitRepeated
3 6
github.com/geoberg/geoberg/internal/rowfeature.(*Document).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
6 6
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
8 6
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.appendRecord
26 6
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
12 6
github.com/geoberg/geoberg/internal/wkt.cutWord
strings.EqualFold
1 6
github.com/geoberg/geoberg/sortkeys.Sort
github.com/geoberg/geoberg/sortkeys.radixSort
0 6
github.com/geoberg/geoberg/sortkeys.sortRows
github.com/geoberg/geoberg/sortkeys.Sort
7 6
github.com/zeebo/xxh3.Hash128
github.com/zeebo/xxh3.hashAny128
1 6
runtime.cgoIsGoPointer
runtime.inHeapOrStack
5 6
runtime.procyield
runtime.procyieldAsm
4 6
runtime.wbBufFlush.func1
runtime.wbBufFlush1
1 6
bytes.Count
countbody
6 5
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
24 5
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
3 5
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).add
5 5
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).link
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
4 5
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.slicebytetostring
18 5
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
1 5
github.com/geoberg/geoberg/ingest.(*digestSet).swap
sync/atomic.(*Uint64).CompareAndSwap
4 5
github.com/geoberg/geoberg/ingest.(*digestSet).take
github.com/geoberg/geoberg/ingest.(*digestSet).swap
1 5
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
4 5
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
runtime.memmove
17 5
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*digestSet).take
5 5
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).cell
19 5
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
github.com/geoberg/geoberg/internal/csv.indexFrom
2 5
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
2 5
github.com/geoberg/geoberg/internal/filter.(*Filter).Matches
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
0 5
github.com/geoberg/geoberg/internal/geojson.(*Checker).AppendUnquoted
github.com/geoberg/geoberg/internal/geojson.isPlainNumber
1 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
34 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
3 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).reset
1 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
17 5
github.com/geoberg/geoberg/internal/geojson.(*worker).guess
github.com/geoberg/geoberg/internal/geojson.(*worker).read
13 5
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
27 5
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).separators
4 5
github.com/geoberg/geoberg/internal/geojson.leadingDigits
github.com/geoberg/geoberg/internal/geojson.notDigits
0 5
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
17 5
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.Type.Kind
5 5
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
29 5
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
5 5
github.com/geoberg/geoberg/internal/geoparquet.(*scan).read
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
10 5
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
runtime.memmove
2 5
github.com/geoberg/geoberg/internal/parallel.Each.func1
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
13 5
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.memmove
6 5
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
runtime.memmove
4 5
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
bytes.Compare
37 5
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
9 5
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
runtime.memmove
2 5
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
runtime.memmove
15 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
30 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkNativeSRID
1 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
2 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/geometry.ISO
7 5
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
1 5
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/zeebo/xxh3.Hash128
15 5
github.com/geoberg/geoberg/internal/wkt.(*parser).body.func1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
0 5
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.measure
12 5
github.com/geoberg/geoberg/sortkeys.radixSort.func2
github.com/geoberg/geoberg/sortkeys.radixSort
0 5
modernc.org/sqlite/lib._btreeParseCell
modernc.org/sqlite/lib._btreeParseCellPtr
1 5
runtime.scanObjectsSmall
runtime.tryDeferToSpanScan
40 5
runtime.suspendG
runtime.procyield
143 5
runtime.tryDeferToSpanScan
runtime.spanClass.sizeclass
19 5
runtime.wbBufFlush1
runtime.findObject
48 5
slices.Insert[go.shape.[]uint8,go.shape.uint8]
runtime.memmove
42 5
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
1 4
github.com/geoberg/geoberg/audit.(*checker).scan.func1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
2 4
github.com/geoberg/geoberg/audit.(*facts).load
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
2 4
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Lock
5 4
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Unlock
7 4
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
1 4
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
6 4
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
2 4
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
17 4
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
github.com/geoberg/geoberg/export/internal/tabular.integerOf
0 4
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
github.com/geoberg/geoberg/export/internal/tabular.integerOf
1 4
github.com/geoberg/geoberg/ingest.(*digestSet).add
github.com/geoberg/geoberg/ingest.(*digestSet).warm
5 4
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkCoordinates
7 4
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkReach
17 4
github.com/geoberg/geoberg/ingest.(*sieve).addRows
github.com/geoberg/geoberg/ingest.(*digestSet).add
15 4
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
29 4
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.indexFrom
25 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
1 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
21 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
github.com/geoberg/geoberg/internal/geometry.Normalize
5 4
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
github.com/geoberg/geoberg/internal/geojson.appendList
9 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
25 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).id
27 4
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
github.com/geoberg/geoberg/internal/geojson.leadingDigits
8 4
github.com/geoberg/geoberg/internal/geojson.(*wholePart).with
github.com/geoberg/geoberg/internal/geojson.wordValue
1 4
github.com/geoberg/geoberg/internal/geojson.(*wholePart).with
math.Float64bits
1 4
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
29 4
github.com/geoberg/geoberg/internal/geojson.(*worker).separators
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
2 4
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
24 4
github.com/geoberg/geoberg/internal/geometry.CheckCoordinates
github.com/geoberg/geoberg/internal/geometry.Box.IsInWorld
1 4
github.com/geoberg/geoberg/internal/geometry.ISO
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
2 4
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.statement.column
13 4
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
11 4
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.removeOutliers.func1
0 4
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
17 4
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
4 4
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
13 4
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.appendShort
21 4
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
6 4
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
runtime.asyncPreempt
0 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
16 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
8 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
6 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
2 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/spatial.setRange
8 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/spatial.setRange
9 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
4 4
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/geometry.(*WrappingUnion).Add
16 4
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).noteType
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 4
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
4 4
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
2 4
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
strconv.ParseInt
15 4
github.com/geoberg/geoberg/internal/wkt.(*parser).position
github.com/geoberg/geoberg/internal/wkt.cutOrdinate
7 4
modernc.org/sqlite/lib.Xsqlite3_column_value
modernc.org/sqlite/lib._columnMallocFailure
10 4
modernc.org/sqlite/lib._sqlite3BtreeCursorHasMoved
modernc.org/sqlite/lib.__ccgo_ptr
1 4
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreeCursorHasMoved
2315 4
runtime.(*mheap).initSpan
runtime.(*mspan).init
3 4
runtime.futexwakeup
runtime.futex
1 4
runtime.heapSetTypeNoHeader
runtime.(*mspan).writeHeapBitsSmall
4 4
runtime.mallocgcSmallNoscan
runtime.memclrNoHeapPointers
43 4
runtime.mallocgcSmallScanNoHeader
runtime.heapSetTypeNoHeader
37 4
runtime.mapassign_faststr
internal/runtime/maps.memHashAES
16 4
runtime.memclrHasPointers
runtime.memclrNoHeapPointers
3 4
runtime.scanSpan
runtime.scanObjectsSmall
53 4
runtime.tryDeferToSpanScan
runtime.heapArenaOf
6 4
bytes.Index
bytes.IndexByte
57 3
bytes.IndexAny
internal/bytealg.IndexByteString
42 3
github.com/RoaringBitmap/roaring/v2.(*arrayContainer).contains
github.com/RoaringBitmap/roaring/v2.binarySearch
1 3
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnChunk).ReadField3
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
2 3
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
runtime.memmove
5 3
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
github.com/geoberg/geoberg/export/internal/btree.appendVarint
1 3
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
github.com/geoberg/geoberg/export/internal/btree.(*page).newCell
20 3
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
14 3
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1
github.com/geoberg/geoberg/sortkeys.Order.Arrange
6 3
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
6 3
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
bytes.IndexByte
5 3
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
runtime.memmove
7 3
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
10 3
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
github.com/geoberg/geoberg/export/internal/btree.(*Row).Blob
16 3
github.com/geoberg/geoberg/export/internal/tabular.(*group).each
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
3 3
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
encoding/binary.Uvarint
6 3
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
encoding/binary.Uvarint
7 3
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).addNode
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
1 3
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
2 3
github.com/geoberg/geoberg/export/internal/tabular.kindOf
strconv.ParseInt
18 3
github.com/geoberg/geoberg/export/internal/tabular.writeCSV.func2.1
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
0 3
github.com/geoberg/geoberg/ingest.(*batch).stage.func3
github.com/geoberg/geoberg/ingest.(*batch).isLoading
1 3
github.com/geoberg/geoberg/ingest.(*digestSet).add
github.com/geoberg/geoberg/ingest.(*digestSet).swap
7 3
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/geojson.(*Extra).Reset
12 3
github.com/geoberg/geoberg/ingest.(*sieve).addRows
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
11 3
github.com/geoberg/geoberg/ingest.(*sieve).digest
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
6 3
github.com/geoberg/geoberg/ingest.(*syncer).readTable.func1.func1
github.com/geoberg/geoberg/ingest.(*sieve).addRows
4 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.(*layout).ungrouped
3 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
6 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.(*census).note
12 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.classify
10 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
12 3
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.closingQuote
10 3
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.indexFrom
15 3
github.com/geoberg/geoberg/internal/csv.closingQuote
github.com/geoberg/geoberg/internal/csv.indexFrom
1 3
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
github.com/geoberg/geoberg/internal/csv.closingQuote
7 3
github.com/geoberg/geoberg/internal/datafile.(*Dataset).rewrite.func1
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
12 3
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
github.com/geoberg/geoberg/ingest.(*batch).stage.func3
1 3
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1
github.com/geoberg/geoberg/internal/datafile.(*Batch).keep
5 3
github.com/geoberg/geoberg/internal/feature.AppendReal
github.com/geoberg/geoberg/internal/feature.AppendFloat
10 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).header
4 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
cmp.Or[go.shape.string]
6 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).id
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
2 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
7 3
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
12 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).colon
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
1 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
2 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
5 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
10 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
github.com/geoberg/geoberg/internal/geojson.(*lexer).longSpace
4 3
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
21 3
github.com/geoberg/geoberg/internal/geojson.AppendString
github.com/geoberg/geoberg/internal/geojson.special
4 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
14 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
11 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
24 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.Normalize.func1
17 3
github.com/geoberg/geoberg/internal/geometry.(*walker).header
github.com/geoberg/geoberg/internal/geometry.Type.Kind
14 3
github.com/geoberg/geoberg/internal/geometry.onlyPart
github.com/geoberg/geoberg/internal/geometry.onlyPart.func1
7 3
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
18 3
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
14 3
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.statement.column
1 3
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.Options.CheckExpansion
26 3
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
8 3
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
21 3
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
github.com/geoberg/geoberg/internal/pairing.(*grouper).link
5 3
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.sortRows.func1
0 3
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
5 3
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 } }]).Of
2 3
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.parsed *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Of
memeqbody
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
26 3
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
9 3
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
3 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).keepValues
runtime.memmove
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).keepValues
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
runtime.memmove
27 3
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
9 3
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
8 3
github.com/geoberg/geoberg/internal/parquetrow.AppendValueToDigest
encoding/binary.littleEndian.AppendUint32
2 3
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
4 3
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readMap
16 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
github.com/geoberg/geoberg/internal/geometry.Encoding.Decode
10 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/geometry.Encoding.Decode
5 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkNativeSRID
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
1 3
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/spatial.measure
12 3
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).fits
4 3
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
memeqbody
12 3
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).fits
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).slabFits
1 3
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.parsed *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Of
6 3
github.com/geoberg/geoberg/internal/tabledef.(*Digester).appendEntries
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Read
1 3
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
github.com/geoberg/geoberg/internal/notation.Options.Number
2 3
github.com/geoberg/geoberg/internal/tabledef.stringCodec.format
runtime.memmove
0 3
github.com/geoberg/geoberg/sortkeys.Order.Arrange
github.com/geoberg/geoberg/sortkeys.sortRows
14 3
github.com/geoberg/geoberg/sortkeys.hilbertKey
github.com/geoberg/geoberg/sortkeys.gridLine
0 3
github.com/geoberg/geoberg/sortkeys.radixSort
runtime.memmove
39 3
internal/runtime/maps.(*Map).getWithoutKeySmallFastStr
internal/runtime/maps.memHashAES
54 3
modernc.org/sqlite/lib._btreeCellSizeCheck
modernc.org/sqlite/lib._cellSizePtrTableLeaf
21 3
modernc.org/sqlite/lib._columnMallocFailure
modernc.org/sqlite/lib._sqlite3ApiExit
10 3
runtime.(*mcentral).uncacheSpan
runtime.(*spanSet).push
40 3
runtime.inHeapOrStack
runtime.(*mspan).base
2 3
runtime.mallocgc
runtime.mallocgcSmallNoscan
58 3
runtime.mapaccess2_faststr
internal/runtime/maps.memHashAES
27 3
runtime.markroot.func1
runtime.suspendG
18 3
runtime.markrootBlock
runtime.scanblock
21 3
runtime.scanObject
runtime.typePointers.next
55 3
runtime.scanObject
runtime.typePointers.nextFast
54 3
runtime.scanObjectsSmall
runtime.extractHeapBitsSmall
14 3
runtime.scanblock
runtime.tryDeferToSpanScan
22 3
runtime.typedmemclr
runtime.memclrNoHeapPointers
7 3
sync.(*Mutex).Lock
internal/sync.(*Mutex).Lock
1 3
bufio.(*Reader).Read
runtime.memmove
42 2
bytes.IndexByte
internal/bytealg.IndexByte
1 2
encoding/binary.littleEndian.Uint32
runtime.asyncPreempt
2 2
github.com/RoaringBitmap/roaring/v2.(*Bitmap).Contains
github.com/RoaringBitmap/roaring/v2.(*arrayContainer).contains
3 2
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).GetDictionaryPageOffset
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).IsSetDictionaryPageOffset
1 2
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
15 2
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField2
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadListBegin
1 2
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Write
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).writeField13
17 2
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).getTType
23 2
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
bytes.(*Buffer).ReadByte
1 2
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).writeFieldBeginInternal
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).writeByteDirect
15 2
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
13 2
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
github.com/geoberg/geoberg/internal/geometry.AppendWKT
13 2
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
github.com/geoberg/geoberg/export/internal/tabular.isFormula
1 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
4 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
3 2
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
11 2
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
11 2
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
github.com/geoberg/geoberg/export/internal/tabular.kindOf
1 2
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/export/internal/tabular.(*summary).noteType
20 2
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
22 2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
github.com/geoberg/geoberg/export/internal/tabular.roundDown
5 2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
github.com/geoberg/geoberg/internal/geometry.Box.Union
4 2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).link
github.com/geoberg/geoberg/export/internal/btree.(*Row).Int
2 2
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
1 2
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Int
0 2
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).notePlace
24 2
github.com/geoberg/geoberg/ingest.(*rowMaker).Deliver
github.com/geoberg/geoberg/ingest.(*rowMaker).handOver
17 2
github.com/geoberg/geoberg/ingest.(*rowMaker).Deliver
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
2 2
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
24 2
github.com/geoberg/geoberg/ingest.(*rowMaker).place
cmp.Or[go.shape.int]
1 2
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkExtent
22 2
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetMapAgain
4 2
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*digestSet).warm
2 2
github.com/geoberg/geoberg/inspect.(*chunk).Deliver
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
3 2
github.com/geoberg/geoberg/inspect.(*chunk).addShape
github.com/geoberg/geoberg/inspect.(*shapes).systemOf
9 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.trim
10 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
github.com/geoberg/geoberg/internal/wkt.Append
6 2
github.com/geoberg/geoberg/internal/csv.(*scan).nextPiece
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
8 2
github.com/geoberg/geoberg/internal/csv.(*scan).read
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
9 2
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.(*splitter).unquote
16 2
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/datafile.(*Partitioner).Of
4 2
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/datafile.AppendPartition
9 2
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
8 2
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeRange
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure
6 2
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).clear
24 2
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
20 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
21 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
24 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.usualMember
1 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).usePlace
46 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
16 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
16 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
17 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
22 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
6 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
1 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
github.com/geoberg/geoberg/internal/geojson.leadingDigits
2 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
encoding/binary.littleEndian.Uint64
0 2
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*worker).checkLineEnd
31 2
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.catch
35 2
github.com/geoberg/geoberg/internal/geometry.(*walker).header
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
10 2
github.com/geoberg/geoberg/internal/geometry.Normalize
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
3 2
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/feature.AppendFloat
4 2
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/geometry.part.ordinate
4 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.value.class
1 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.value.text
16 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
strconv.AppendInt
6 2
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.setGeometry
17 2
github.com/geoberg/geoberg/internal/geopackage.value.class
modernc.org/sqlite/lib.Xsqlite3_value_type
0 2
github.com/geoberg/geoberg/internal/geopackage.value.text
modernc.org/sqlite/lib.Xsqlite3_value_text
0 2
github.com/geoberg/geoberg/internal/geoparquet.physicalSpeller.func3
github.com/geoberg/geoberg/internal/feature.AppendReal
1 2
github.com/geoberg/geoberg/internal/notation.Options.Number
github.com/geoberg/geoberg/internal/notation.Trim
1 2
github.com/geoberg/geoberg/internal/notation.simpleNumber
github.com/geoberg/geoberg/internal/notation.isDigit
6 2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
encoding/binary.littleEndian.PutUint64
5 2
github.com/geoberg/geoberg/internal/parquetrow.(*File).chunkRange
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).GetDictionaryPageOffset
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
runtime.asyncPreempt
5 2
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
runtime.memequal
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.sorted []int; github.com/geoberg/geoberg/internal/tabledef.hash uint64 } }]).Of
memeqbody
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).fill
6 2
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).fill
10 2
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).share
slices.IndexFunc[go.shape.[][]uint8,go.shape.[]uint8]
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
encoding/binary.littleEndian.PutUint32
12 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.splitRepeated
7 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
encoding/binary.littleEndian.PutUint64
7 2
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).fppIfHalved
13 2
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
runtime.asyncPreempt
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
runtime.asyncPreempt
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
bytes.Compare
35 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
35 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).widen
43 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
math.IsNaN
16 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
runtime.asyncPreempt
8 2
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
memeqbody
10 2
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.memmove
14 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
5 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
encoding/binary.littleEndian.PutUint64
8 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
github.com/geoberg/geoberg/internal/parquetrow.copyFixed
13 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).isFixed
36 2
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
runtime.asyncPreempt
5 2
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
0 2
github.com/geoberg/geoberg/internal/parquetrow.plainSize
runtime.asyncPreempt
5 2
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint8]
10 2
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
runtime.asyncPreempt
16 2
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_load
runtime.cgocall
1 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/geojson.AppendGeometry
25 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
6 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
1 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
errors.Is
5 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
github.com/geoberg/geoberg/internal/geojson.AppendString
6 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
1 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).hides
12 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).IsNative
1 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/geometry.Encoding.Encode
10 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
19 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
3 2
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).Bins
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
26 2
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/spillsort.record.row
2 2
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 2
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
13 2
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
10 2
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
github.com/geoberg/geoberg/internal/tabledef.Column.value
1 2
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
github.com/geoberg/geoberg/internal/tabledef.stringCodec.format
5 2
github.com/geoberg/geoberg/internal/tabledef.Column.Set
github.com/geoberg/geoberg/internal/tabledef.Column.SetValue
1 2
github.com/geoberg/geoberg/internal/tabledef.Column.value
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 2
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
github.com/geoberg/geoberg/internal/tabledef.codecOf
1 2
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).body
15 2
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
1 2
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).need
10 2
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).take
6 2
github.com/geoberg/geoberg/internal/wkt.(*parser).take
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
1 2
github.com/geoberg/geoberg/internal/wkt.Append
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
11 2
github.com/geoberg/geoberg/sortkeys.Order.Arrange
github.com/geoberg/geoberg/sortkeys.cutInOrder
15 2
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
github.com/geoberg/geoberg/sortkeys.Windows.Meeting
4 2
github.com/geoberg/geoberg/sortkeys.bestCut-range1
github.com/geoberg/geoberg/sortkeys.sizeClass
6 2
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.inInputOrder
16 2
github.com/geoberg/geoberg/sortkeys.removeOutliers.func1
github.com/geoberg/geoberg/sortkeys.sizeClass
2 2
github.com/geoberg/geoberg/sortkeys.sortRows.func1
github.com/geoberg/geoberg/sortkeys.Order.Arrange.func1
2 2
internal/strconv.AppendUint
runtime.memmove
8 2
internal/sync.(*Mutex).Lock
internal/sync.(*Mutex).lockSlow
9 2
modernc.org/sqlite/lib.Xsqlite3_column_value
modernc.org/sqlite/lib._columnMem
3 2
modernc.org/sqlite/lib._moveToChild
modernc.org/sqlite/lib._getAndInitPage
15 2
modernc.org/sqlite/lib._pcache1FetchNoMutex
modernc.org/sqlite/lib._pcache1FetchStage2
25 2
modernc.org/sqlite/lib._pthreadMutexEnter
modernc.org/libc.Xpthread_mutex_lock
3 2
modernc.org/sqlite/lib._readDbPage
modernc.org/sqlite/lib._sqlite3OsRead
21 2
modernc.org/sqlite/lib._sqlite3OsRead
modernc.org/sqlite/vfs.vfsRead
1 2
runtime.(*mcentral).cacheSpan
runtime.(*spanSet).pop
32 2
runtime.(*mheap).allocSpan
runtime.(*mheap).initSpan
169 2
runtime.(*sweepLocked).sweep
runtime.(*mspan).moveInlineMarks
151 2
runtime.(*timers).check
runtime.nanotime
11 2
runtime.bgsweep
runtime.sweepone
28 2
runtime.cgocall
runtime.exitsyscall
64 2
runtime.copystack
runtime.adjustframe
77 2
runtime.execute
runtime.casgstatus
14 2
runtime.futexsleep
runtime.futex
13 2
runtime.getitab
runtime.(*itabTableType).find
21 2
runtime.greyobject
runtime.(*gcWork).putObjFast
50 2
runtime.mallocgc
runtime.mallocgcSmallScanHeader
66 2
runtime.mallocgc
runtime.mallocgcSmallScanNoHeader
64 2
runtime.mallocgcTinySC2
runtime.acquirem
9 2
runtime.mapaccess2_faststr
internal/runtime/maps.ctrlGroup.matchEmpty
58 2
runtime.mapaccess2_faststr
internal/runtime/maps.ctrlGroup.matchH2
42 2
runtime.mapassign_faststr
internal/runtime/maps.(*Map).putSlotSmallFastStr
30 2
runtime.scanObject
runtime.tryDeferToSpanScan
81 2
runtime.scanObjectsSmall
runtime.greyobject
42 2
runtime.suspendG
runtime.nanotime
142 2
runtime.suspendG
runtime.osyield
145 2
runtime.wbBufFlush1
runtime.(*mspan).markBitsForIndex
54 2
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
runtime.memclrNoHeapPointers
6 2
strconv.AppendInt
internal/strconv.AppendInt
1 2
syscall.Syscall
runtime.exitsyscall
15 2
bufio.(*Writer).Write
runtime.memmove
8 1
bytes.(*Buffer).WriteByte
bytes.(*Buffer).tryGrowByReslice
2 1
bytes.Clone
runtime.growslice
4 1
bytes.Compare
internal/bytealg.Compare
1 1
bytes.LastIndexByte
internal/bytealg.LastIndexByte
1 1
encoding/binary.littleEndian.PutUint32
runtime.asyncPreempt
2 1
encoding/json/jsontext.(*decoderState).reset
encoding/json/internal/jsonopts.(*Struct).Join
5 1
encoding/json/jsontext.(*encoderState).WriteValue
encoding/json/jsontext.(*encoderState).reformatValue
16 1
encoding/json/jsontext.(*encoderState).reformatValue
encoding/json/jsontext.(*encoderState).reformatObject
37 1
encoding/json/v2.UnmarshalDecode
encoding/json/v2.unmarshalDecode
23 1
encoding/json/v2.lookupArshaler
sync.(*Map).Load
1 1
encoding/json/v2.makeMapArshaler.func3
reflect.MakeMap
26 1
encoding/json/v2.makeSliceArshaler.func3
encoding/json/v2.makeFloatArshaler.func2
48 1
encoding/json/v2.makeStringArshaler.func1
encoding/json/internal/jsonwire.AppendQuote
18 1
encoding/json/v2.makeStructArshaler.func3
encoding/json/v2.makePointerArshaler.func3
116 1
github.com/DataDog/zstd._Cfunc_ZSTD_createCCtx
runtime.cgocall
1 1
github.com/DataDog/zstd._Cfunc_ZSTD_decompressStream_wrapper
runtime.cgocall
1 1
github.com/DataDog/zstd._Cfunc_ZSTD_freeDCtx
runtime.cgocall
1 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnChunk).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnChunk).ReadField2
28 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField1
25 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField12
143 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField13
153 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField5
69 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField13
runtime.mallocgcSmallNoScanSC3
8 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadString
9 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*PageEncodingStats).Read
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
10 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).ReadField1
20 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).ReadField1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnChunk).Read
9 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*Statistics).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*Statistics).ReadField3
37 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*Statistics).Read
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
7 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*Statistics).Read
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldEnd
110 1
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).Finish
runtime.makeslice
26 1
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).init
github.com/apache/arrow-go/v18/parquet/schema.(*Column).PhysicalType
5 1
github.com/apache/arrow-go/v18/parquet/metadata.(*KeyValueMetadata).Append
runtime.growslice
4 1
github.com/apache/arrow-go/v18/parquet/metadata.(*RowGroupMetaDataBuilder).NextColumnChunk
github.com/apache/arrow-go/v18/parquet/metadata.NewColumnChunkMetaDataBuilderWithContents
9 1
github.com/apache/arrow-go/v18/parquet/metadata.NewColumnChunkMetaDataBuilderWithContents
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).init
6 1
github.com/apache/arrow-go/v18/parquet/schema.(*Column).PhysicalType
github.com/apache/arrow-go/v18/parquet/schema.(*PrimitiveNode).PhysicalType
0 1
github.com/apache/arrow-go/v18/parquet/schema.(*Schema).buildTree
github.com/apache/arrow-go/v18/parquet/schema.strIntMultimap.Add
18 1
github.com/apache/arrow-go/v18/parquet/schema.GroupNodeFromThrift
github.com/apache/arrow-go/v18/parquet/schema.NewGroupNodeConverted
14 1
github.com/apache/arrow-go/v18/parquet/schema.NewSchema
github.com/apache/arrow-go/v18/parquet/schema.(*Schema).buildTree
10 1
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
github.com/RoaringBitmap/roaring/v2.(*Bitmap).Contains
8 1
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
runtime.asyncPreempt
0 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadBinary
github.com/apache/thrift/lib/go/thrift.checkSizeForProtocol
5 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadBinary
github.com/apache/thrift/lib/go/thrift.safeReadBytes
13 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadI32
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint32
1 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadI64
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
1 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadString
runtime.slicebytetostring
16 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).WriteFieldBegin
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).writeFieldBeginInternal
6 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint32
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
3 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
4 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).writeByteDirect
bytes.(*Buffer).WriteByte
1 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).writeByteDirect
github.com/apache/thrift/lib/go/thrift.(*TMemoryBuffer).WriteByte
1 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).writeVarint32
github.com/apache/thrift/lib/go/thrift.(*TMemoryBuffer).Write
18 1
github.com/apache/thrift/lib/go/thrift.(*TSerializer).Write
runtime.memmove
18 1
github.com/geoberg/geoberg/audit.(*facts).isUsual
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
1 1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*facts).isUsual
12 1
github.com/geoberg/geoberg/compaction.(*compaction).progressOf.1
github.com/geoberg/geoberg/compaction.(*compaction).advance
6 1
github.com/geoberg/geoberg/compaction.(*unit).add
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
6 1
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export.(*geoJSON).Add
24 1
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export.(*place).admit
13 1
github.com/geoberg/geoberg/export/internal/btree.(*File).append
bufio.(*Writer).Write
4 1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Int
gcWriteBarrier
5 1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
runtime.memmove
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
7 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func3
7 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
3 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
16 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
17 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.writeCSV.func2.1
11 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
runtime.memclrHasPointers
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
runtime.memequal
6 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/export/internal/tabular.sameSRID
8 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/geometry.Box.Union
21 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetNull
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
runtime.asyncPreempt
28 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).addNode
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
5 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).link
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
3 1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
3 1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
4 1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*summary).noteType
slices.Contains[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 1
github.com/geoberg/geoberg/export/internal/tabular.New
github.com/geoberg/geoberg/export/internal/tabular.formatNamed
1 1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func3
github.com/geoberg/geoberg/export/internal/btree.(*Row).Float
0 1
github.com/geoberg/geoberg/export/internal/tabular.formatNamed
runtime.mallocgcSmallScanNoHeaderSC7
2 1
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/export/internal/tabular.roundDown
math.Nextafter32
2 1
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/export/internal/tabular.writeCSV.func2
runtime.mallocgcSmallScanNoHeaderSC3
4 1
github.com/geoberg/geoberg/ingest.(*batch).isLoading
github.com/geoberg/geoberg/ingest.(*batch).contentOf
1 1
github.com/geoberg/geoberg/ingest.(*batch).scan
github.com/geoberg/geoberg/internal/geojson.(*scanner).Scan
10 1
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*sieve).note
22 1
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
7 1
github.com/geoberg/geoberg/ingest.(*rowMaker).checkExtent
github.com/geoberg/geoberg/internal/geometry.Box.IsEmpty
1 1
github.com/geoberg/geoberg/ingest.(*rowMaker).notePlace
github.com/geoberg/geoberg/ingest.(*tally).noteSRID
1 1
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/ingest.(*sieve).addRows
github.com/geoberg/geoberg/ingest.(*sieve).key
11 1
github.com/geoberg/geoberg/ingest.(*sieve).key
github.com/zeebo/xxh3.Hash128
5 1
github.com/geoberg/geoberg/ingest.(*sieve).note
github.com/geoberg/geoberg/ingest.(*sieve).digest
1 1
github.com/geoberg/geoberg/ingest.(*sieve).note
github.com/geoberg/geoberg/ingest.(*sieve).key
2 1
github.com/geoberg/geoberg/ingest.newDigestSet
runtime.memclrNoHeapPointers
2 1
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/inspect.(*chunk).addShape
2 1
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/inspect.(*slot).addID
7 1
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/inspect.(*slot).addID
21 1
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/internal/tabledef.(*Examples).Add
19 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.trim
3 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.withoutFormula
16 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
bytes.Equal
7 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
github.com/geoberg/geoberg/internal/csv.place.isPair
2 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).survey
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
7 1
github.com/geoberg/geoberg/internal/csv.(*splitter).lineEnd
github.com/geoberg/geoberg/internal/csv.indexFrom
1 1
github.com/geoberg/geoberg/internal/csv.checkText
bytes.IndexByte
1 1
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
bytes.LastIndexByte
3 1
github.com/geoberg/geoberg/internal/datafile.(*Batch).keep
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1.2
3 1
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
encoding/binary.littleEndian.AppendUint32
9 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode.func1
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
1 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeGroups.func1
github.com/geoberg/geoberg/internal/scratch.(*Allowance).Claim.func1
34 1
github.com/geoberg/geoberg/internal/datafile.(*fileDeletes).inGroups.func2
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
0 1
github.com/geoberg/geoberg/internal/datafile.(*fileSeries).append
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
17 1
github.com/geoberg/geoberg/internal/datafile.(*scan).choose
github.com/geoberg/geoberg/internal/datafile.(*scan).chooseGroups
4 1
github.com/geoberg/geoberg/internal/datafile.(*scan).chooseGroups
github.com/geoberg/geoberg/internal/parquetrow.(*File).GroupOffset
3 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).Read
16 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups
github.com/geoberg/geoberg/internal/scratch.(*Allowance).Claim
3 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1.2
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.Value.CanIdentify
15 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).flush
github.com/geoberg/geoberg/ingest.(*rowMaker).Accept
6 1
github.com/geoberg/geoberg/internal/feature.(*Pieces).Go
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func1
7 1
github.com/geoberg/geoberg/internal/feature.(*Pieces).Go
runtime.mallocgcSmallScanNoHeaderSC5
9 1
github.com/geoberg/geoberg/internal/feature.AppendFloat
slices.Grow[go.shape.[]uint8,go.shape.uint8]
1 1
github.com/geoberg/geoberg/internal/feature.AppendReal
math.IsInf
5 1
github.com/geoberg/geoberg/internal/feature.AppendReal
math.IsInf
7 1
github.com/geoberg/geoberg/internal/feature.PutFloat
encoding/binary.littleEndian.PutUint64
22 1
github.com/geoberg/geoberg/internal/feature.PutFloat
runtime.asyncPreempt
5 1
github.com/geoberg/geoberg/internal/feature.appendPlaces
encoding/binary.littleEndian.Uint64
2 1
github.com/geoberg/geoberg/internal/feature.appendPlaces
github.com/geoberg/geoberg/internal/feature.appendDigits
11 1
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
github.com/geoberg/geoberg/internal/filter.(*scale).valueIn
1 1
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
github.com/geoberg/geoberg/internal/filter.signOf
2 1
github.com/geoberg/geoberg/internal/filter.readNumber
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
1 1
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
github.com/geoberg/geoberg/internal/geojson.CloseList
25 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
13 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).kind
28 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
runtime.asyncPreempt
27 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
strconv.AppendInt
43 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).header
encoding/binary.littleEndian.AppendUint32
5 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
cmp.Or[go.shape.string]
50 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).kind
21 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
runtime.asyncPreempt
28 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
6 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
github.com/geoberg/geoberg/internal/geojson.floatAt
16 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).position
github.com/geoberg/geoberg/internal/geojson.(*decoder).appendXY
9 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
runtime.asyncPreempt
19 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
runtime.asyncPreempt
20 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
4 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
2 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
math/bits.OnesCount8
12 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).usualPositions
encoding/binary.littleEndian.AppendUint64
18 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).value
runtime.asyncPreempt
11 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).count
10 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.CloseList
12 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.CloseList
24 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).count
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).take
1 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
8 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).take
1 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
github.com/geoberg/geoberg/internal/geometry.Type.Kind
2 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.floatAt
15 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.widthOf
1 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
github.com/geoberg/geoberg/internal/geojson.(*wholePart).places
7 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).decimal
math.Float64frombits
11 1
github.com/geoberg/geoberg/internal/geojson.(*scan).accept
github.com/geoberg/geoberg/inspect.(*chunk).Accept
18 1
github.com/geoberg/geoberg/internal/geojson.(*wholePart).places
encoding/binary.littleEndian.Uint64
1 1
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
encoding/binary.littleEndian.Uint64
15 1
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
github.com/geoberg/geoberg/internal/geojson.digitsValue
9 1
github.com/geoberg/geoberg/internal/geojson.(*wholePart).read
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
11 1
github.com/geoberg/geoberg/internal/geojson.(*worker).nearEnd
github.com/geoberg/geoberg/internal/geojson.(*worker).size
0 1
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).nearEnd
6 1
github.com/geoberg/geoberg/internal/geojson.(*worker).read
runtime.asyncPreempt
5 1
github.com/geoberg/geoberg/internal/geojson.(*worker).work
github.com/geoberg/geoberg/inspect.(*chunk).Deliver
40 1
github.com/geoberg/geoberg/internal/geojson.AppendString
github.com/geoberg/geoberg/internal/geojson.paddedWord
3 1
github.com/geoberg/geoberg/internal/geojson.AppendString
runtime.asyncPreempt
9 1
github.com/geoberg/geoberg/internal/geojson.AppendString
runtime.memmove
12 1
github.com/geoberg/geoberg/internal/geojson.appendList
github.com/geoberg/geoberg/internal/geojson.CloseList
4 1
github.com/geoberg/geoberg/internal/geojson.appendList
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geojson.catch
runtime.gorecover
1 1
github.com/geoberg/geoberg/internal/geojson.digitsValue
github.com/geoberg/geoberg/internal/geojson.wordValue
0 1
github.com/geoberg/geoberg/internal/geojson.floatAt
encoding/binary.littleEndian.Uint64
0 1
github.com/geoberg/geoberg/internal/geojson.kindNamed
strings.EqualFold
3 1
github.com/geoberg/geoberg/internal/geojson.referenceParse
strings.EqualFold
10 1
github.com/geoberg/geoberg/internal/geojson.widthOf
github.com/geoberg/geoberg/internal/geometry.Type.HasZ
2 1
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/geometry.(*WrappingUnion).Add
github.com/geoberg/geoberg/internal/geometry.Box.Union
6 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
27 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.ISO.func1
27 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
runtime.asyncPreempt
22 1
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
github.com/geoberg/geoberg/internal/geometry.Type.stride
1 1
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
math.IsNaN
2 1
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geometry.Box.Unwrapped
github.com/geoberg/geoberg/internal/geometry.Box.Wraps
1 1
github.com/geoberg/geoberg/internal/geometry.Encoding.Decode
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/internal/geometry.ISO
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/geometry.Type.Kind
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/internal/geometry.onlyPart.func1
encoding/binary.littleEndian.Uint32
0 1
github.com/geoberg/geoberg/internal/geometry.part.ordinate
math.Float64frombits
4 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
6 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.AppendReal
13 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/geopackage.value.float
9 1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.piece.mayHave
13 1
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.value.integer
13 1
github.com/geoberg/geoberg/internal/geopackage.setGeometry
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geopackage.statement.step
modernc.org/sqlite/lib.Xsqlite3_step
1 1
github.com/geoberg/geoberg/internal/geopackage.value.blob
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
0 1
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
modernc.org/libc.GoBytes
1 1
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
modernc.org/sqlite/lib.Xsqlite3_value_bytes
1 1
github.com/geoberg/geoberg/internal/geopackage.value.float
modernc.org/sqlite/lib.Xsqlite3_value_double
0 1
github.com/geoberg/geoberg/internal/geopackage.value.integer
modernc.org/sqlite/lib.Xsqlite3_value_int64
0 1
github.com/geoberg/geoberg/internal/geopackage.value.text
github.com/geoberg/geoberg/internal/geopackage.value.bytesAt
0 1
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.physicalSpeller.func2
10 1
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func1
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func2
github.com/geoberg/geoberg/internal/geoparquet.(*scan).read
0 1
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 1
github.com/geoberg/geoberg/internal/lake.totalsOf
runtime.mapaccess1_faststr
7 1
github.com/geoberg/geoberg/internal/manifest.Columns.Of
github.com/geoberg/geoberg/internal/manifest.unpackField
4 1
github.com/geoberg/geoberg/internal/manifest.entrySchema
github.com/geoberg/geoberg/internal/manifest.record
10 1
github.com/geoberg/geoberg/internal/notation.simpleNumber
runtime.asyncPreempt
14 1
github.com/geoberg/geoberg/internal/notation.simpleNumber
runtime.asyncPreempt
15 1
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
runtime.asyncPreempt
15 1
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
github.com/geoberg/geoberg/ingest.(*syncer).pair.func1
14 1
github.com/geoberg/geoberg/internal/pairing.(*grouper).load
runtime.memmove
14 1
github.com/geoberg/geoberg/internal/parallel.Each.func1
github.com/geoberg/geoberg/internal/datafile.(*Dataset).Scan.func2
13 1
github.com/geoberg/geoberg/internal/parallel.For.func1
github.com/geoberg/geoberg/sortkeys.inInputOrder.func1
1 1
github.com/geoberg/geoberg/internal/parallel.Turns.Await
runtime.selectgo
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).alignStruct
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.asyncPreempt
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).of
11 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
github.com/geoberg/geoberg/internal/parquetrow.compressPage
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.appendLevels
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).GroupOffset
github.com/geoberg/geoberg/internal/parquetrow.(*File).chunkRange
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).prefetch
github.com/geoberg/geoberg/internal/parquetrow.(*File).chunkRange
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).project
slices.Clone[go.shape.[]github.com/geoberg/geoberg/internal/parquetrow.leafSource,go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.column int; github.com/geoberg/geoberg/internal/parquetrow.missing bool; github.com/geoberg/geoberg/internal/parquetrow.constant []uint8; github.com/geoberg/geoberg/internal/parquetrow.defs []uint8; github.com/geoberg/geoberg/internal/parquetrow.maxRep uint8; github.com/geoberg/geoberg/internal/parquetrow.convert github.com/geoberg/geoberg/internal/parquetrow.converter }]
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).readFooter
github.com/geoberg/geoberg/internal/parquetrow.readSeal
15 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).readRange
github.com/geoberg/geoberg/internal/parquetrow.(*File).chunkRange
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).forFooter
9 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
runtime.memmove
30 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
github.com/geoberg/geoberg/internal/parquetrow.storedInt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).Read
github.com/geoberg/geoberg/internal/parquetrow.(*File).prefetch
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).verifyGroup
github.com/geoberg/geoberg/internal/parquetrow.(*prefetched).bloomFilter
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).of
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).share
sync.(*Mutex).Lock
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).share.func1
memeqbody
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memequal
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).find
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).share
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).find
runtime.mapaccess2_faststr
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
memeqbody
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
encoding/binary.littleEndian.Uint32
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
runtime.asyncPreempt
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
runtime.asyncPreempt
37 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
slices.Grow[go.shape.[]uint8,go.shape.uint8]
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
runtime.asyncPreempt
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).fppIfHalved
math.Pow
9 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
gcWriteBarrier
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
runtime.asyncPreempt
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
github.com/geoberg/geoberg/internal/parquetrow.extend
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
runtime.asyncPreempt
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).close
github.com/geoberg/geoberg/internal/parquetrow.(*pageMemory).Free
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).open
github.com/geoberg/geoberg/internal/parquetrow.(*File).readRange
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readPage
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readHeader
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readPage
slices.Chunk[go.shape.[]uint8,go.shape.uint8].func1
18 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readPage-range1
hash/crc32.Update
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).close
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).close
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
27 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureArrays
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
github.com/geoberg/geoberg/internal/parquetrow.beforeZero
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).open
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).open
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).read
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
github.com/geoberg/geoberg/internal/parquetrow.extend
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
runtime.asyncPreempt
16 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
runtime.asyncPreempt
22 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
runtime.asyncPreempt
33 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).widen
bytes.Clone
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).widen
bytes.Clone
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
runtime.asyncPreempt
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
runtime.asyncPreempt
27 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
runtime.memequal
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
runtime.memmove
22 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.slicebytetostring
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).readStruct
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageMemory).isMapped
runtime.mapaccess1_fast64
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageMemory).use
github.com/geoberg/geoberg/internal/parquetrow.(*pageMemory).isMapped
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.copyFixed
12 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).nextPage
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
encoding/binary.littleEndian.PutUint32
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
runtime.asyncPreempt
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
encoding/binary.littleEndian.PutUint32
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.asyncPreempt
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.asyncPreempt
23 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.asyncPreempt
33 1
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
encoding/binary.littleEndian.AppendUint32
1 1
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
runtime.asyncPreempt
9 1
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
encoding/binary.littleEndian.AppendUint64
7 1
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
github.com/geoberg/geoberg/internal/parquetrow.wordAt
3 1
github.com/geoberg/geoberg/internal/parquetrow.appendShort
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/internal/parquetrow.compressPage
github.com/DataDog/zstd.(*ctx).CompressLevel
8 1
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/parquetrow.decompressZstd
github.com/DataDog/zstd.(*ctx).DecompressInto
6 1
github.com/geoberg/geoberg/internal/parquetrow.pagePool.Allocate
sync.(*Pool).Get
5 1
github.com/geoberg/geoberg/internal/parquetrow.pagePool.Free
sync.(*Pool).Put
2 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
runtime.asyncPreempt
16 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
runtime.asyncPreempt
23 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
runtime.asyncPreempt
14 1
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
encoding/binary.littleEndian.Uint64
4 1
github.com/geoberg/geoberg/internal/parquetrow.storedFloat
math.Float64frombits
4 1
github.com/geoberg/geoberg/internal/parquetrow.storedInt
encoding/binary.littleEndian.Uint32
2 1
github.com/geoberg/geoberg/internal/parquetrow.wordAt
encoding/binary.littleEndian.Uint64
6 1
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_context_get_database_path
runtime.cgocall
1 1
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_context_set_enable_network
runtime.cgocall
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).hides
18 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
5 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readMap
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
runtime.asyncPreempt
9 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
github.com/geoberg/geoberg/internal/geojson.CloseList
30 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
3 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).BoxLeaves
github.com/geoberg/geoberg/internal/spatial.present
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
github.com/geoberg/geoberg/internal/spatial.measure
12 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
runtime.asyncPreempt
14 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/geometry.Box.Unwrapped
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).CheckNativeRange
7 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
runtime.asyncPreempt
-44 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
runtime.asyncPreempt
1 1
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
6 1
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
runtime.asyncPreempt
20 1
github.com/geoberg/geoberg/internal/spatial.present
slices.DeleteFunc[go.shape.[]*github.com/geoberg/geoberg/internal/parquetrow.Leaf,go.shape.*uint8]
1 1
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
30 1
github.com/geoberg/geoberg/internal/spillsort.(*Input).Lock
sync.(*Mutex).Lock
0 1
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
github.com/geoberg/geoberg/internal/spillsort.record.row
2 1
github.com/geoberg/geoberg/internal/spillsort.appendRecord
encoding/binary.littleEndian.PutUint64
4 1
github.com/geoberg/geoberg/internal/storage.(*eagerWriter).Write
os.(*File).Write
2 1
github.com/geoberg/geoberg/internal/storage.localWriter.Close
github.com/geoberg/geoberg/internal/storage.localDisk.Create.func1
0 1
github.com/geoberg/geoberg/internal/storage.routedWriter.Write.func1
github.com/geoberg/geoberg/internal/storage.(*localWriter).Write
1 1
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
github.com/geoberg/geoberg/internal/notation.Trim
4 1
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
bytes.TrimPrefix
13 1
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
1 1
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/tabledef.codecOf
runtime.asyncPreempt
0 1
github.com/geoberg/geoberg/internal/tabledef.codecOf
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
github.com/geoberg/geoberg/internal/feature.CutFloat
7 1
github.com/geoberg/geoberg/internal/tablemeta.object.without.func1
slices.Contains[go.shape.[]string,go.shape.string]
0 1
github.com/geoberg/geoberg/internal/wkt.(*parser).body
github.com/geoberg/geoberg/internal/geometry.AppendHeader
1 1
github.com/geoberg/geoberg/internal/wkt.(*parser).body
github.com/geoberg/geoberg/internal/wkt.(*parser).list
8 1
github.com/geoberg/geoberg/internal/wkt.(*parser).countOrdinates
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
1 1
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
10 1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).need
5 1
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
github.com/geoberg/geoberg/internal/wkt.isSpace
2 1
github.com/geoberg/geoberg/internal/wkt.(*parser).position
encoding/binary.littleEndian.AppendUint64
13 1
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
15 1
github.com/geoberg/geoberg/internal/wkt.cutSRID
github.com/geoberg/geoberg/internal/wkt.cutWord
1 1
github.com/geoberg/geoberg/sortkeys.Order.Arrange.func1
github.com/geoberg/geoberg/sortkeys.Order.Key
0 1
github.com/geoberg/geoberg/sortkeys.Order.Key
github.com/geoberg/geoberg/sortkeys.isPlaced
2 1
github.com/geoberg/geoberg/sortkeys.Windows.Meeting
github.com/geoberg/geoberg/internal/geometry.Box.Meets
3 1
github.com/geoberg/geoberg/sortkeys.hilbertDistance
runtime.asyncPreempt
3 1
github.com/geoberg/geoberg/sortkeys.inInputOrder
runtime.growslice
16 1
github.com/geoberg/geoberg/sortkeys.isPlaced
github.com/geoberg/geoberg/internal/geometry.Box.IsEmpty
2 1
github.com/geoberg/geoberg/sortkeys.measure
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/sortkeys.packNoWorse
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
12 1
github.com/geoberg/geoberg/sortkeys.partition
runtime.asyncPreempt
4 1
github.com/geoberg/geoberg/sortkeys.radixSort
github.com/geoberg/geoberg/sortkeys.radixSort.func1
25 1
github.com/geoberg/geoberg/sortkeys.selectNth
slices.Sort[go.shape.[]float32,go.shape.float32]
8 1
github.com/geoberg/geoberg/sortkeys.split
runtime.mallocgcSmallScanNoHeaderSC5
4 1
github.com/spf13/cobra.(*Command).Name
strings.Index
2 1
github.com/spf13/cobra.(*Command).ValidateFlagGroups.func1
github.com/spf13/cobra.processFlagForGroupAnnotation
2 1
github.com/spf13/pflag.(*FlagSet).AddFlag
runtime.mapassign_faststr
17 1
github.com/twmb/avro.(*serItems).array
github.com/twmb/avro.(*serItems).elem
17 1
github.com/twpayne/go-geom/encoding/wkb.Read
github.com/twpayne/go-geom/encoding/wkbcommon.ReadFlatCoords2
59 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.readU64
174 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.readU64
184 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.xxh3Avalanche
167 1
github.com/zeebo/xxh3.readU64
encoding/binary.littleEndian.Uint64
2 1
hash/crc32.Update
hash/crc32.update
3 1
hash/crc32.archUpdateIEEE
hash/crc32.slicingUpdate
14 1
internal/poll.(*FD).Read
internal/poll.ignoringEINTRIO
25 1
internal/poll.ignoringEINTRIO
runtime.ifaceeq
3 1
internal/runtime/maps.(*Map).Clear
internal/runtime/maps.(*table).Clear
19 1
internal/runtime/maps.(*Map).growToSmall
internal/runtime/maps.(*ctrlGroup).setEmpty
7 1
internal/runtime/maps.(*table).Clear
internal/runtime/maps.(*table).maxGrowthLeft
1 1
internal/runtime/maps.(*table).grow
internal/runtime/maps.(*table).uncheckedPutSlot
24 1
internal/runtime/maps.(*table).rehash
internal/runtime/maps.(*table).grow
18 1
internal/runtime/maps.newarray
runtime.newarray
1 1
internal/strconv.AppendInt
internal/strconv.AppendUint
6 1
internal/strconv.AppendUint
internal/strconv.formatBase10
7 1
internal/strconv.atof64
internal/strconv.readFloat
5 1
io.(*pipe).read
runtime.memmove
9 1
io.ReadFull
io.ReadAtLeast
1 1
maps.Keys[go.shape.map[github.com/apache/arrow-go/v18/parquet.Encoding]int32,go.shape.int64,go.shape.int32].func1
slices.AppendSeq[go.shape.[]go.shape.int64,go.shape.int64]-range1
2 1
math.Float64frombits
runtime.asyncPreempt
0 1
math.IsNaN
runtime.asyncPreempt
5 1
math.Pow
math.pow
4 1
mime/multipart.(*Part).Read
mime/multipart.partReader.Read
1 1
mime/multipart.partReader.Read
bufio.(*Reader).Read
26 1
mime/multipart.scanUntilBoundary
bytes.Index
19 1
modernc.org/libc.Xpthread_mutex_lock
sync.(*Mutex).Lock
3 1
modernc.org/libc.Xpthread_mutex_unlock
sync.(*Mutex).Unlock
3 1
modernc.org/sqlite/lib.Xsqlite3_step
modernc.org/sqlite/lib._vdbeSafetyNotNull
8 1
modernc.org/sqlite/lib.Xsqlite3_value_bytes
modernc.org/sqlite/lib._sqlite3ValueBytes
1 1
modernc.org/sqlite/lib.Xsqlite3_value_double
modernc.org/sqlite/lib._sqlite3VdbeRealValue
1 1
modernc.org/sqlite/lib.Xsqlite3_value_text
modernc.org/sqlite/lib._sqlite3ValueText
1 1
modernc.org/sqlite/lib._btreeParseCellPtr
modernc.org/libc.(*TLS).Alloc
1 1
modernc.org/sqlite/lib._btreeParseCellPtr
runtime.asyncPreempt
0 1
modernc.org/sqlite/lib._cellSizePtrTableLeaf
runtime.asyncPreempt
11 1
modernc.org/sqlite/lib._columnMallocFailure
modernc.org/sqlite/lib.Xsqlite3_mutex_leave
11 1
modernc.org/sqlite/lib._columnMem
modernc.org/sqlite/lib.Xsqlite3_mutex_enter
7 1
modernc.org/sqlite/lib._getAndInitPage
modernc.org/sqlite/lib._btreeInitPage
19 1
modernc.org/sqlite/lib._getAndInitPage
modernc.org/sqlite/lib._sqlite3PagerGetExtra
16 1
modernc.org/sqlite/lib._getCellInfo
modernc.org/sqlite/lib._btreeParseCell
6 1
modernc.org/sqlite/lib._pcache1FetchStage2
modernc.org/sqlite/lib._pcache1AllocPage
31 1
modernc.org/sqlite/lib._pcache1FetchStage2
modernc.org/sqlite/lib._pcache1RemoveFromHash
17 1
modernc.org/sqlite/lib._pthreadMutexLeave
modernc.org/libc.Xpthread_mutex_unlock
1 1
modernc.org/sqlite/lib._sqlite3BtreeCount
modernc.org/sqlite/lib._moveToParent
40 1
modernc.org/sqlite/lib._sqlite3BtreePayloadSize
modernc.org/sqlite/lib._getCellInfo
1 1
modernc.org/sqlite/lib._sqlite3Parser
modernc.org/sqlite/lib._yy_find_shift_action
10 1
modernc.org/sqlite/lib._sqlite3PcacheFetchFinish
modernc.org/sqlite/lib._pcacheFetchFinishWithInit
5 1
modernc.org/sqlite/lib._sqlite3RunParser
modernc.org/sqlite/lib._sqlite3GetToken
25 1
modernc.org/sqlite/lib._sqlite3Select
modernc.org/sqlite/lib._updateAccumulator
1155 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/libc.(*TLS).Alloc
1 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/libc.(*TLS).Free
7510 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreeCursorHasMoved
2256 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreeIntegerKey
4974 1
modernc.org/sqlite/lib._sqlite3VdbeExec
modernc.org/sqlite/lib._sqlite3BtreePayloadFetch
2265 1
modernc.org/sqlite/lib._sqlite3VdbeExec
runtime.asyncPreempt
2425 1
modernc.org/sqlite/lib._sqlite3VdbeMemCopy
modernc.org/libc.Xmemcpy
8 1
modernc.org/sqlite/lib._sqlite3WalkExprNN
modernc.org/sqlite/lib._fixExprCb
4 1
modernc.org/sqlite/lib._sqlite3WhereBegin
modernc.org/sqlite/lib._sqlite3VdbeAddOp4
344 1
modernc.org/sqlite/lib._vdbeSafetyNotNull
modernc.org/sqlite/lib._vdbeSafety
5 1
modernc.org/sqlite/vfs.vfsRead
io.ReadFull
13 1
os.readFileContents
os.(*File).Read
22 1
reflect.MakeMap
reflect.MakeMapWithSize
1 1
reflect.MakeMapWithSize
reflect.(*rtype).common
1 1
runtime.(*activeSweep).end
internal/runtime/atomic.(*Uint32).CompareAndSwap
9 1
runtime.(*atomicHeadTailIndex).cas
internal/runtime/atomic.(*Uint64).CompareAndSwap
1 1
runtime.(*mcache).refill
runtime.(*gcControllerState).update
75 1
runtime.(*mcache).refill
runtime.(*mcentral).cacheSpan
45 1
runtime.(*mcentral).cacheSpan
runtime.(*mspan).refillAllocCache
110 1
runtime.(*mheap).alloc.func1
runtime.(*mheap).allocSpan
6 1
runtime.(*mheap).allocSpan
runtime.(*pageAlloc).allocToCache
21 1
runtime.(*mheap).initSpan
runtime.(*mheap).setSpans
85 1
runtime.(*mheap).nextSpanForSweep
runtime.(*spanSet).pop
7 1
runtime.(*mheap).nextSpanForSweep
runtime.(*spanSet).pop
9 1
runtime.(*mspan).initHeapBits
runtime.(*mspan).initInlineMarkBits
11 1
runtime.(*mspan).initInlineMarkBits
runtime.(*spanInlineMarkBits).init
5 1
runtime.(*mspan).markBitsForIndex
runtime.gcUsesSpanInlineMarkBits
1 1
runtime.(*mspan).writeHeapBitsSmall
runtime.spanHeapBitsRange
31 1
runtime.(*pageAlloc).allocRange
runtime.(*pageAlloc).update
31 1
runtime.(*spanSet).pop
runtime.(*atomicHeadTailIndex).cas
32 1
runtime.(*spanSet).push
runtime.(*atomicHeadTailIndex).incTail
2 1
runtime.(*stkframe).getStackMap
runtime.funcdata
88 1
runtime.(*unwinder).init
runtime.(*unwinder).initAt
7 1
runtime.(*unwinder).next
runtime.(*unwinder).resolveInternal
74 1
runtime.(*unwinder).next
runtime.findfunc
10 1
runtime.adjustframe
runtime.(*stkframe).getStackMap
61 1
runtime.bulkBarrierPreWrite
runtime.typePointers.next
60 1
runtime.cgoCheckPointer
runtime.cgoCheckArg
54 1
runtime.copystack
runtime.(*unwinder).init
76 1
runtime.copystack
runtime.stackfree
102 1
runtime.exitsyscall
internal/runtime/atomic.(*Uint32).CompareAndSwap
30 1
runtime.exitsyscallNoP
runtime.traceAcquire
2 1
runtime.findObject
runtime.spanOf
1 1
runtime.findRunnable
runtime.(*gcControllerState).findRunnableGCWorker
44 1
runtime.findRunnable
runtime.(*m).clearAllpSnapshot
11 1
runtime.findRunnable
runtime.(*timers).check
26 1
runtime.funcMaxSPDelta
runtime.step
8 1
runtime.gcBgMarkWorker.func2
runtime.gcDrainMarkWorkerIdle
34 1
runtime.gcControllerCommit
runtime.(*gcControllerState).commit
3 1
runtime.gcDrain
runtime.scanSpan
94 1
runtime.gcDrainMarkWorkerIdle
runtime.gcDrain
1 1
runtime.gcDrainN
runtime.scanObject
47 1
runtime.goschedImpl
runtime.schedule
38 1
runtime.growslice
runtime.mallocgc
87 1
runtime.growslice
runtime.mallocgc
95 1
runtime.growslice
runtime.roundupsize
63 1
runtime.heapArenaOf
runtime.arenaIndex
1 1
runtime.isSystemGoroutine
runtime.findfunc
2 1
runtime.lock
runtime.lockWithRank
1 1
runtime.lock2
runtime.procyield
61 1
runtime.lockWithRank
runtime.lock2
1 1
runtime.mProf_Malloc
runtime.stkbucket
13 1
runtime.mallocgc
internal/abi.(*Type).Pointers
13 1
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
runtime.mallocgcSmallScanNoHeaderSC3
22 1
runtime.mallocgc
runtime.mallocgcSmallScanNoHeaderSC4
22 1
runtime.mallocgcSmallNoscan
runtime.nextFreeFast
37 1
runtime.mallocgcSmallScanHeader
runtime.heapSetTypeSmallHeader
41 1
runtime.mallocgcSmallScanHeader
runtime.nextFreeFast
31 1
runtime.mallocgcSmallScanNoHeader
runtime.(*mcache).nextFree
26 1
runtime.mallocgcSmallScanNoHeader
runtime.gcmarknewobject
54 1
runtime.mallocgcSmallScanNoHeader
runtime.memclrNoHeapPointers
30 1
runtime.mallocgcSmallScanNoHeader
runtime.nextFreeFast
24 1
runtime.mallocgcSmallScanNoHeaderSC4
runtime.getMCache
35 1
runtime.mallocgcSmallScanNoHeaderSC5
runtime.getMCache
35 1
runtime.mallocgcSmallScanSlowPath
runtime.gcmarknewobject
140 1
runtime.mallocgcTinySC2
runtime.alignUp
33 1
runtime.mallocgcTinySC2
runtime.getMCache
29 1
runtime.mapaccess1_faststr
runtime.mapaccess2_faststr
1 1
runtime.mapaccess2_faststr
internal/runtime/maps.(*Map).directoryIndex
33 1
runtime.mapassign_fast64
internal/runtime/maps.memHash64AES
16 1
runtime.mapassign_faststr
internal/runtime/maps.(*Map).growToSmall
26 1
runtime.mapassign_faststr
internal/runtime/maps.(*groupReference).key
73 1
runtime.mapassign_faststr
internal/runtime/maps.ctrlGroup.matchH2
67 1
runtime.mapassign_faststr
internal/runtime/maps.probeSeq.next
65 1
runtime.markroot
runtime.markrootSpans
38 1
runtime.mcall
runtime.exitsyscallNoP
38 1
runtime.memhash
internal/runtime/maps.MemHash
1 1
runtime.memhash8
runtime.memhash
1 1
runtime.pcdatavalue
runtime.pcvalue
4 1
runtime.releasepNoTrace
runtime.(*gcControllerState).releaseNextGCMarkWorker
13 1
runtime.resetspinning
runtime.wakep
13 1
runtime.runqgrab
runtime.usleep
33 1
runtime.scanObject
runtime.greyobject
83 1
runtime.scanObject
runtime.spanOfUnchecked
12 1
runtime.scanObjectSmall
runtime.extractHeapBitsSmall
3 1
runtime.scanObjectSmall
runtime.tryDeferToSpanScan
27 1
runtime.scanSpan
runtime.(*spanInlineMarkBits).release
10 1
runtime.scanblock
runtime.findObject
23 1
runtime.schedule
runtime.execute
95 1
runtime.schedule
runtime.findRunnable
29 1
runtime.selectgo
runtime.acquireSudog
196 1
runtime.selectgo
runtime.sellock
130 1
runtime.sendDirect
runtime.memmove
10 1
runtime.slicebytetostring
runtime.mallocgc
31 1
runtime.spanHeapBitsRange
runtime.gcUsesSpanInlineMarkBits
3 1
runtime.startm
runtime.unlock
72 1
runtime.stealWork
runtime.(*timers).check
33 1
runtime.suspendG
runtime.nanotime
146 1
runtime.sweepone
runtime.(*activeSweep).end
51 1
runtime.traceAcquire
runtime.traceEnabled
1 1
runtime.typePointers.next
runtime.getGCMask
25 1
runtime.typePointers.next
runtime.typePointers.nextFast
3 1
runtime.unlock
runtime.unlockWithRank
1 1
runtime.unlock2
runtime.(*mLockProfile).store
50 1
runtime.unlockWithRank
runtime.unlock2
1 1
runtime.wakep
runtime.lock
15 1
runtime.wbBufFlush1
runtime.(*gcWork).putObjBatch
75 1
slices.AppendSeq[go.shape.[]go.shape.int64,go.shape.int64]-range1
runtime.growslice
1 1
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
cmp.Less[go.shape.uint32]
9 1
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
runtime.asyncPreempt
9 1
slices.Chunk[go.shape.[]uint8,go.shape.uint8].func1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readPage-range1
7 1
slices.Clone[go.shape.[]github.com/geoberg/geoberg/internal/parquetrow.leafSource,go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.column int; github.com/geoberg/geoberg/internal/parquetrow.missing bool; github.com/geoberg/geoberg/internal/parquetrow.constant []uint8; github.com/geoberg/geoberg/internal/parquetrow.defs []uint8; github.com/geoberg/geoberg/internal/parquetrow.maxRep uint8; github.com/geoberg/geoberg/internal/parquetrow.convert github.com/geoberg/geoberg/internal/parquetrow.converter }]
runtime.growslice
7 1
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
runtime.memmove
13 1
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
11 1
slices.Contains[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
slices.Index[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 1
slices.Contains[go.shape.[]string,go.shape.string]
slices.Index[go.shape.[]string,go.shape.string]
1 1
slices.DeleteFunc[go.shape.[]github.com/geoberg/geoberg/internal/tablemeta.member,go.shape.struct { github.com/geoberg/geoberg/internal/tablemeta.name string; github.com/geoberg/geoberg/internal/tablemeta.text encoding/json/jsontext.Value }]
slices.IndexFunc[go.shape.[]github.com/geoberg/geoberg/internal/tablemeta.member,go.shape.struct { github.com/geoberg/geoberg/internal/tablemeta.name string; github.com/geoberg/geoberg/internal/tablemeta.text encoding/json/jsontext.Value }]
1 1
slices.IndexFunc[go.shape.[][]uint8,go.shape.[]uint8]
github.com/geoberg/geoberg/internal/parquetrow.(*SharedCells).share.func1
2 1
slices.IndexFunc[go.shape.[]github.com/geoberg/geoberg/internal/tablemeta.member,go.shape.struct { github.com/geoberg/geoberg/internal/tablemeta.name string; github.com/geoberg/geoberg/internal/tablemeta.text encoding/json/jsontext.Value }]
github.com/geoberg/geoberg/internal/tablemeta.object.without.func1
2 1
slices.Sort[go.shape.[]float32,go.shape.float32]
slices.pdqsortOrdered[go.shape.float32]
2 1
slices.choosePivotOrdered[go.shape.float32]
slices.medianOrdered[go.shape.float32]
23 1
slices.medianOrdered[go.shape.float32]
slices.order2Ordered[go.shape.float32]
1 1
slices.pdqsortOrdered[go.shape.float32]
cmp.Less[go.shape.float32]
47 1
slices.pdqsortOrdered[go.shape.float32]
slices.insertionSortOrdered[go.shape.float32]
12 1
slices.pdqsortOrdered[go.shape.float32]
slices.partitionOrdered[go.shape.float32]
53 1
strconv.ParseInt
runtime.asyncPreempt
5 1
strings.Index
internal/stringslite.Index
1 1
sync.(*Map).Load
internal/sync.(*HashTrieMap[go.shape.interface {},go.shape.interface {}]).Load
1 1
sync.(*Mutex).Unlock
internal/sync.(*Mutex).Unlock
1 1
sync.(*Pool).Get
sync.(*Pool).pin
4 1
sync.(*Pool).Get
sync.(*poolChain).popHead
11 1
sync.(*Pool).Put
sync.(*poolChain).pushHead
16 1
sync/atomic.(*Uint64).CompareAndSwap
runtime.asyncPreempt
1 1
syscall.BytePtrFromString
syscall.ByteSliceFromString
1 1
syscall.ByteSliceFromString
indexbytebody
1 1
syscall.Renameat
syscall.BytePtrFromString
7 1
syscall.Syscall6
runtime.exitsyscall
3 1
syscall.Syscall6
syscall.RawSyscall6
2 1
