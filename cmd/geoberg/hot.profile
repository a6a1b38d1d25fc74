GO PREPROFILE V1
github.com/DataDog/zstd._Cfunc_ZSTD_compressCCtx
runtime.cgocall
1 547
github.com/DataDog/zstd._Cfunc_ZSTD_decompressDCtx
runtime.cgocall
1 259
syscall.RawSyscall6
internal/runtime/syscall/linux.Syscall6
2 247
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
6 52
bytes.growSlice
runtime.memclrNoHeapPointers
20 48
github.com/geoberg/geoberg/internal/spillsort.appendRecord
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
2 43
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
1 42
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.prefetch
3 40
bytes.Index
indexbody
41 35
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
14 34
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.memmove
10 32
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
11 31
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
10 31
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).build
3 30
runtime.growslice
runtime.memmove
106 30
github.com/geoberg/geoberg/internal/geojson.(*decoder).positions
github.com/geoberg/geoberg/internal/geojson.readPlain
3 29
github.com/geoberg/geoberg/internal/geojson.readPlain
github.com/geoberg/geoberg/internal/geojson.readPlainWith
0 29
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
4 29
bytes.IndexByte
indexbytebody
1 28
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
9 27
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
4 26
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
15 25
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.memmove
4 25
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
29 23
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
2 23
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
11 23
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.plainSize
9 22
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 22
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
12 21
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
19 21
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.selectNth
25 21
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
7 20
github.com/geoberg/geoberg/internal/feature.AppendFloat
github.com/geoberg/geoberg/internal/feature.PutFloat
2 20
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetMapAgain
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
4 20
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
6 20
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
29 20
github.com/geoberg/geoberg/internal/csv.indexFrom
bytes.IndexByte
1 19
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
unicode/utf8.Valid
4 19
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.measure
1 18
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
18 17
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
github.com/geoberg/geoberg/internal/parquetrow.plainSize
11 17
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
25 17
github.com/geoberg/geoberg/sortkeys.selectNth
github.com/geoberg/geoberg/sortkeys.partition
10 17
hash/crc32.archUpdateIEEE
hash/crc32.ieeeCLMUL
8 17
internal/strconv.ParseInt
internal/strconv.ParseUint
19 17
github.com/geoberg/geoberg/export/internal/tabular.(*usage).note
github.com/geoberg/geoberg/export/internal/tabular.kindOf
4 16
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
13 16
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
2 16
github.com/geoberg/geoberg/internal/parquetrow.appendShort
github.com/geoberg/geoberg/internal/parquetrow.copyShort
5 16
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
encoding/binary.littleEndian.Uint32
0 16
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
github.com/geoberg/geoberg/export/internal/tabular.appendCell
1 15
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
github.com/geoberg/geoberg/internal/feature.PutFloat
4 15
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
5 15
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
27 15
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
10 14
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
github.com/geoberg/geoberg/internal/geometry.widenBox
2 14
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
1 14
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
7 14
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
25 14
bytes.HasPrefix
bytes.Equal
1 13
bytes.Replace
runtime.memmove
21 13
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
github.com/geoberg/geoberg/export/internal/tabular.(*usage).note
13 13
github.com/geoberg/geoberg/internal/geoparquet.(*scan).read
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
7 13
runtime.memclrNoHeapPointersChunked
runtime.memclrNoHeapPointers
15 13
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
14 12
github.com/geoberg/geoberg/internal/notation.Options.Number
github.com/geoberg/geoberg/internal/notation.simpleNumber
2 12
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
memeqbody
7 12
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.mapaccess2_faststr
4 12
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
2 12
runtime.sysUnusedOS
runtime.madvise
22 12
bytes.Equal
memeqbody
2 11
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
9 11
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
9 11
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
runtime.memmove
15 11
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.memmove
8 11
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.memclrNoHeapPointers
21 11
github.com/geoberg/geoberg/sortkeys.radixSort
github.com/geoberg/geoberg/sortkeys.radixSort
48 11
github.com/geoberg/geoberg/sortkeys.removeOutliers.func2
github.com/geoberg/geoberg/sortkeys.bestCut
0 11
runtime.markroot.func1
runtime.suspendG
18 11
bytes.Compare
cmpbody
1 10
bytes.growSlice
runtime.memmove
21 10
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Unlock
7 10
github.com/geoberg/geoberg/export/internal/tabular.kindOf
github.com/geoberg/geoberg/export/internal/tabular.isShortFraction
9 10
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*mapEntries).repeat
3 10
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
24 10
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
9 10
github.com/geoberg/geoberg/internal/feature.PutFloat
github.com/geoberg/geoberg/internal/feature.eightDigits
12 10
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*decoder).valueInto
30 10
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).setCells
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).split
1 10
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.copyShort
13 10
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
10 10
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cellSpan
1 10
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendArrays
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
3 10
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
9 10
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureArrays
12 10
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
37 10
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/geojson.AppendString
21 10
github.com/geoberg/geoberg/internal/spatial.measure
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
2 10
github.com/geoberg/geoberg/internal/tabledef.(*Column).Set
github.com/geoberg/geoberg/internal/tabledef.(*Column).SetValue
1 10
github.com/geoberg/geoberg/sortkeys.bestCut
slices.Chunk[go.shape.[]int32,go.shape.int32].func1
7 10
runtime.growslice
runtime.memclrNoHeapPointers
92 10
runtime.typedslicecopy
runtime.memmove
50 10
slices.Chunk[go.shape.[]int32,go.shape.int32].func1
github.com/geoberg/geoberg/sortkeys.bestCut-range1
7 10
bytes.IndexAny
indexbytebody
42 9
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
memeqbody
6 9
github.com/geoberg/geoberg/export/internal/tabular.appendCell
runtime.memmove
1 9
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
23 9
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
24 9
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
5 9
github.com/geoberg/geoberg/internal/geojson.(*decoder).valueInto
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
3 9
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
github.com/geoberg/geoberg/internal/geometry.onlyPart
2 9
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendFixed
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 9
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
runtime.memmove
13 9
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
bytes.HasPrefix
21 9
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
github.com/geoberg/geoberg/internal/parquetrow.appendShort
1 9
github.com/geoberg/geoberg/sortkeys.Order.Key
github.com/geoberg/geoberg/sortkeys.hilbertKey
9 9
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
24 8
github.com/geoberg/geoberg/export/internal/tabular.kindOf
bytes.ContainsAny
12 8
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
github.com/geoberg/geoberg/internal/csv.(*splitter).split
3 8
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.appendPlaces
13 8
github.com/geoberg/geoberg/internal/geojson.(*decoder).valueInto
github.com/geoberg/geoberg/internal/geojson.(*lexer).word
14 8
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).split
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).decode
18 8
github.com/geoberg/geoberg/internal/geopackage.(*scan).share.func1.2
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
0 8
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cellSpan
1 8
github.com/geoberg/geoberg/internal/parquetrow.(*MapDigester).Append
bytes.IndexByte
13 8
github.com/geoberg/geoberg/internal/parquetrow.appendRun
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
4 8
github.com/geoberg/geoberg/internal/parquetrow.plainSize
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
5 8
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
13 8
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
2 8
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
github.com/geoberg/geoberg/internal/notation.Options.Number
2 8
runtime.mallocgc
runtime.mallocgcTinySC2
17 8
runtime.pcvalue
runtime.step
69 8
bytes.ContainsAny
bytes.IndexAny
1 7
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
29 7
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
7 7
github.com/geoberg/geoberg/export/internal/tabular.integerOf
github.com/geoberg/geoberg/internal/tabledef.ParseInteger
1 7
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/ingest.(*rowMaker).setID
17 7
github.com/geoberg/geoberg/ingest.(*rowMaker).setID
github.com/geoberg/geoberg/internal/tabledef.(*Column).Set
28 7
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
9 7
github.com/geoberg/geoberg/internal/csv.(*scan).nextPiece
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
8 7
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.Decimal
25 7
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
18 7
github.com/geoberg/geoberg/internal/geojson.(*lexer).word
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
1 7
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
github.com/geoberg/geoberg/internal/geometry.part.appendText
13 7
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.removeOutliers.func1
0 7
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
github.com/geoberg/geoberg/internal/parquetrow.BloomHash
4 7
github.com/geoberg/geoberg/internal/parquetrow.BloomHash
github.com/cespare/xxhash/v2.Sum64
0 7
github.com/geoberg/geoberg/internal/wkt.(*parser).list
github.com/geoberg/geoberg/internal/wkt.(*parser).position
7 7
github.com/geoberg/geoberg/internal/wkt.cutOrdinate
github.com/geoberg/geoberg/internal/feature.CutFloat
1 7
github.com/geoberg/geoberg/sortkeys.hilbertKey
github.com/geoberg/geoberg/sortkeys.hilbertDistance
0 7
github.com/geoberg/geoberg/sortkeys.radixSort.func2
github.com/geoberg/geoberg/sortkeys.radixSort
0 7
runtime.findObject
runtime.spanOf
1 7
runtime.futexwakeup
runtime.futex
1 7
runtime.scanSpan
runtime.scanObjectsSmall
53 7
runtime.signalM
runtime.tgkill
1 7
runtime.wbBufFlush1
runtime.findObject
48 7
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
runtime.memclrNoHeapPointers
6 7
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
7 6
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
encoding/binary.Uvarint
7 6
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
github.com/geoberg/geoberg/export/internal/tabular.integerOf
1 6
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
28 6
github.com/geoberg/geoberg/ingest.(*rowMaker).handOver
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
11 6
github.com/geoberg/geoberg/internal/feature.(*Emitter).checkTexts
unicode/utf8.Valid
1 6
github.com/geoberg/geoberg/internal/geojson.(*Extra).AppendTo
github.com/geoberg/geoberg/internal/geojson.appendList
9 6
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
memeqbody
16 6
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).separators
4 6
github.com/geoberg/geoberg/internal/geojson.(*worker).separators
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
2 6
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).header
2 6
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
24 6
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
14 6
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
runtime.memmove
8 6
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cellSpan
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
5 6
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
11 6
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
13 6
github.com/geoberg/geoberg/internal/parquetrow.appendToDigest
github.com/geoberg/geoberg/internal/parquetrow.copyShort
11 6
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
0 6
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint8]
10 6
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
runtime.memmove
2 6
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.err error }]).Of
5 6
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readMap
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
1 6
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
10 6
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
3 6
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 6
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/zeebo/xxh3.Hash128
14 6
github.com/zeebo/xxh3.Hash128
github.com/zeebo/xxh3.hashAny128
1 6
runtime.futexsleep
runtime.futex
7 6
runtime.procyield
runtime.procyieldAsm
4 6
runtime.suspendG
runtime.nanotime
142 6
runtime.suspendG
runtime.procyield
143 6
runtime.wbBufFlush1
runtime.tryDeferToSpanScan
45 6
slices.Insert[go.shape.[]uint8,go.shape.uint8]
runtime.memmove
42 6
strconv.ParseInt
internal/strconv.ParseInt
1 6
bufio.(*Writer).Write
runtime.memmove
18 5
bytes.Count
countbody
6 5
bytes.LastIndexByte
internal/bytealg.LastIndexByte
1 5
bytes.TrimPrefix
bytes.HasPrefix
1 5
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
bytes.(*Buffer).ReadByte
1 5
github.com/geoberg/geoberg/export.(*geoJSON).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Document).Add
1 5
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
14 5
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Drain
github.com/geoberg/geoberg/internal/spillsort.(*Input).Lock
5 5
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
github.com/geoberg/geoberg/export/internal/btree.(*Row).Blob
16 5
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/export/internal/tabular.(*summary).noteType
20 5
github.com/geoberg/geoberg/ingest.(*digestSet).take
github.com/geoberg/geoberg/ingest.(*digestSet).swap
1 5
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).place
1 5
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/geojson.(*Extra).Reset
12 5
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
2 5
github.com/geoberg/geoberg/ingest.(*rowMaker).checkCoordinates
github.com/geoberg/geoberg/internal/geometry.CheckCoordinates
1 5
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*digestSet).take
5 5
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
16 5
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
bytes.LastIndexByte
3 5
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
18 5
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
21 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
5 5
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
34 5
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
15 5
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
10 5
github.com/geoberg/geoberg/internal/parallel.Each.func1
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
13 5
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.pack.func1
0 5
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.parsed *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Of
memeqbody
1 5
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.mapassign_faststr
15 5
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).decode
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
7 5
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
26 5
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/geometry.(*WrappingUnion).Add
16 5
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).noteType
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 5
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
30 5
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/tabledef.parsed *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/tabledef.hash uint64 }]).Of
5 5
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.accumAVX2
211 5
runtime.markrootBlock
runtime.scanblock
21 5
runtime.slicebytetostring
runtime.memmove
33 5
runtime.spanOf
runtime.arenaIndex
6 5
runtime.suspendG
runtime.osyield
145 5
slices.pdqsortOrdered[go.shape.float32]
slices.partitionOrdered[go.shape.float32]
53 5
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
1 4
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*facts).isUsual
12 4
github.com/geoberg/geoberg/export/internal/btree.(*Row).Blob
runtime.memmove
1 4
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
github.com/geoberg/geoberg/export/internal/btree.(*page).newCell
20 4
github.com/geoberg/geoberg/export/internal/tabular.(*group).each
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
3 4
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
2 4
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
17 4
github.com/geoberg/geoberg/export/internal/tabular.appendCell
encoding/binary.AppendUvarint
1 4
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func3
github.com/geoberg/geoberg/internal/tabledef.(*Column).Set
1 4
github.com/geoberg/geoberg/export/internal/tabular.writeCSV.func2.1
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
0 4
github.com/geoberg/geoberg/ingest.(*digestSet).swap
sync/atomic.(*Uint64).CompareAndSwap
4 4
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/ingest.(*rowMaker).setProperties
15 4
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkCoordinates
7 4
github.com/geoberg/geoberg/ingest.(*sieve).digest
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
6 4
github.com/geoberg/geoberg/ingest.(*syncer).readTable.func1.func1
github.com/geoberg/geoberg/ingest.(*sieve).addRows
4 4
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
18 4
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).cell
19 4
github.com/geoberg/geoberg/internal/csv.(*scan).read.func1
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
0 4
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.(*splitter).add
28 4
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.closingQuote
10 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
1 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
github.com/geoberg/geoberg/internal/geometry.(*Extent).Measure
20 4
github.com/geoberg/geoberg/internal/feature.(*Emitter).setGeometry
github.com/geoberg/geoberg/internal/geometry.Normalize
5 4
github.com/geoberg/geoberg/internal/filter.(*term).stored
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
5 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.usualMember
1 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).id
27 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).reset
1 4
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
17 4
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
github.com/geoberg/geoberg/internal/geojson.(*lexer).longSpace
4 4
github.com/geoberg/geoberg/internal/geojson.appendList
runtime.memmove
4 4
github.com/geoberg/geoberg/internal/geometry.CheckCoordinates
github.com/geoberg/geoberg/internal/geometry.Box.IsInWorld
1 4
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).split
github.com/geoberg/geoberg/internal/geopackage.cutVarint
9 4
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
5 4
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
4 4
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit
github.com/geoberg/geoberg/internal/pairing.(*Input).flush
3 4
github.com/geoberg/geoberg/internal/parallel.Each.func1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeGroups.func1
13 4
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
runtime.memmove
16 4
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
20 4
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
2 4
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.entries []github.com/geoberg/geoberg/internal/parquetrow.Entry; github.com/geoberg/geoberg/internal/parquetrow.about go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 } }]).Of
memeqbody
1 4
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
6 4
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
3 4
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.floatAt
9 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
1 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).hides
18 4
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
3 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/spatial.setRange
8 4
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 4
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
2 4
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*MapDigester).Append
11 4
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
github.com/geoberg/geoberg/internal/tabledef.Column.value
1 4
github.com/geoberg/geoberg/internal/wkt.cutWord
strings.EqualFold
1 4
runtime.(*mcentral).uncacheSpan
runtime.(*spanSet).push
40 4
runtime.gcDrain
runtime.scanObject
92 4
runtime.mapaccess2_faststr
internal/runtime/maps.(*Map).getWithoutKeySmallFastStr
17 4
runtime.mapaccess2_faststr
internal/runtime/maps.ctrlGroup.matchH2
42 4
runtime.wbBufFlush.func1
runtime.wbBufFlush1
1 4
slices.pdqsortOrdered[go.shape.float32]
slices.insertionSortOrdered[go.shape.float32]
12 4
bytes.(*Buffer).ReadByte
bytes.(*Buffer).empty
1 3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadI32
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint32
1 3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint32
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
3 3
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readByteDirect
4 3
github.com/geoberg/geoberg/audit.(*checker).scan.func1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
2 3
github.com/geoberg/geoberg/audit.(*facts).isUsual
github.com/geoberg/geoberg/internal/geometry.Box.IsInWorld
3 3
github.com/geoberg/geoberg/audit.(*facts).load
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
2 3
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*facts).load
11 3
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export.(*place).admit
13 3
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
github.com/geoberg/geoberg/export/internal/btree.appendVarint
1 3
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1
github.com/geoberg/geoberg/sortkeys.Order.Arrange
6 3
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).eachGroup.func1.1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
1 3
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
6 3
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
bytes.IndexByte
5 3
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
3 3
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
4 3
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetNull
2 3
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).link
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
4 3
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.slicebytetostring
1 3
github.com/geoberg/geoberg/ingest.(*mapEntries).repeat
github.com/geoberg/geoberg/ingest.keyOf
7 3
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
4 3
github.com/geoberg/geoberg/ingest.(*rowMaker).checkReach
github.com/geoberg/geoberg/internal/crs.(*Reaches).Hold
1 3
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
8 3
github.com/geoberg/geoberg/inspect.(*chunk).Deliver
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
3 3
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
6 3
github.com/geoberg/geoberg/internal/csv.closingQuote
github.com/geoberg/geoberg/internal/csv.indexFrom
1 3
github.com/geoberg/geoberg/internal/csv.dialect.lastEnd
github.com/geoberg/geoberg/internal/csv.indexFrom
2 3
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/datafile.(*Partitioner).Of
4 3
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
8 3
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read
2 3
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
2 3
github.com/geoberg/geoberg/internal/filter.(*term).scaleFor.func1
github.com/geoberg/geoberg/internal/filter.readText
0 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).header
4 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
25 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).featureGeometry
31 3
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
github.com/geoberg/geoberg/internal/geojson.(*decoder).nextKey
18 3
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).count
10 3
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
6 3
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
12 3
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).count
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).take
1 3
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
4 3
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
29 3
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
github.com/geoberg/geoberg/inspect.(*chunk).Add
29 3
github.com/geoberg/geoberg/internal/geojson.AppendString
runtime.memmove
12 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
14 3
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
17 3
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/feature.AppendFloat
4 3
github.com/geoberg/geoberg/internal/geopackage.(*tree).walk
github.com/geoberg/geoberg/internal/geopackage.(*tree).readRow
20 3
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
8 3
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).alignStruct
7 3
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetInt
4 3
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
1 3
github.com/geoberg/geoberg/internal/parquetrow.(*MapDigester).Append
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.keySet; github.com/geoberg/geoberg/internal/parquetrow.order []int32; github.com/geoberg/geoberg/internal/parquetrow.settled bool }]).Of
2 3
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
10 3
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_load
runtime.cgocall
1 3
github.com/geoberg/geoberg/internal/rowfeature.(*Document).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
9 3
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
github.com/geoberg/geoberg/internal/geojson.AppendString
6 3
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
runtime.memmove
15 3
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
4 3
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkHolds
2 3
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).add
github.com/geoberg/geoberg/internal/spatial.(*geoColumn).noteType
21 3
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
memeqbody
12 3
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).Bins
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
26 3
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
2 3
github.com/geoberg/geoberg/internal/spillsort.fetching.func1
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
4 3
github.com/geoberg/geoberg/internal/tabledef.(*Column).SetValue
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
3 3
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
github.com/geoberg/geoberg/internal/notation.Options.Number
2 3
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
strconv.ParseInt
15 3
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
github.com/geoberg/geoberg/internal/wkt.isSpace
2 3
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).countOrdinates
4 3
github.com/geoberg/geoberg/sortkeys.Order.Arrange.func1
github.com/geoberg/geoberg/sortkeys.Order.Key
0 3
github.com/geoberg/geoberg/sortkeys.bestCut-range1
github.com/geoberg/geoberg/sortkeys.sizeClass
6 3
runtime.(*unwinder).next
runtime.findfunc
10 3
runtime.scanObjectsSmall
runtime.tryDeferToSpanScan
40 3
runtime.typedmemmove
runtime.memmove
17 3
bytes.IndexByte
internal/bytealg.IndexByte
1 2
github.com/geoberg/geoberg/audit.(*facts).load
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
4 2
github.com/geoberg/geoberg/export.(*export).scan.func1
github.com/geoberg/geoberg/export.(*export).addBatch
2 2
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
runtime.memmove
20 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
2 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
7 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
github.com/geoberg/geoberg/export/internal/btree.(*Table).Add
4 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.2
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).add
5 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
2 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func1
4 2
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func3
4 2
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
11 2
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
11 2
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
5 2
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/geometry.Box.Union
21 2
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
28 2
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
1 2
github.com/geoberg/geoberg/export/internal/tabular.(*recordShape).box
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
3 2
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
github.com/geoberg/geoberg/export/internal/tabular.integerOf
0 2
github.com/geoberg/geoberg/export/internal/tabular.floatOf
github.com/geoberg/geoberg/internal/feature.CutFloat
1 2
github.com/geoberg/geoberg/export/internal/tabular.isShortFraction
bytes.TrimPrefix
1 2
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*rowMaker).note
25 2
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkExtent
22 2
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
runtime.memmove
18 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.(*census).note
12 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).classOf
github.com/geoberg/geoberg/internal/csv.classify
10 2
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
29 2
github.com/geoberg/geoberg/internal/csv.(*scan).read
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
9 2
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.indexFrom
15 2
github.com/geoberg/geoberg/internal/csv.(*splitter).split
github.com/geoberg/geoberg/internal/csv.indexFrom
25 2
github.com/geoberg/geoberg/internal/csv.classify
github.com/geoberg/geoberg/internal/csv.isNumber
2 2
github.com/geoberg/geoberg/internal/datafile.(*Dataset).profileOf
sync.(*Map).Load
1 2
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
github.com/geoberg/geoberg/ingest.(*batch).stage.func3
1 2
github.com/geoberg/geoberg/internal/datafile.(*fileDeletes).inGroups.func2
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
0 2
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.(*Emitter).clear
24 2
github.com/geoberg/geoberg/internal/feature.PutFloat
math/bits.LeadingZeros64
26 2
github.com/geoberg/geoberg/internal/filter.(*Filter).Matches
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
0 2
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
github.com/geoberg/geoberg/internal/filter.signOf
2 2
github.com/geoberg/geoberg/internal/filter.readText
github.com/geoberg/geoberg/internal/filter.readNumber
3 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
22 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.(*lexer).ahead
1 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
17 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
github.com/geoberg/geoberg/internal/geojson.(*decoder).positions
6 2
github.com/geoberg/geoberg/internal/geojson.(*decoder).rings
github.com/geoberg/geoberg/internal/geojson.(*decoder).path
3 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
8 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
runtime.memmove
2 2
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
bytes.IndexByte
24 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
github.com/geoberg/geoberg/internal/geojson.leadingDigits
2 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
10 2
github.com/geoberg/geoberg/internal/geojson.(*lexer).stringEnd
github.com/geoberg/geoberg/internal/geojson.special
6 2
github.com/geoberg/geoberg/internal/geojson.(*worker).guess
github.com/geoberg/geoberg/internal/geojson.(*worker).read
13 2
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/internal/geojson.(*worker).emit
27 2
github.com/geoberg/geoberg/internal/geojson.(*worker).work
github.com/geoberg/geoberg/inspect.(*chunk).Deliver
40 2
github.com/geoberg/geoberg/internal/geojson.AppendGeometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
2 2
github.com/geoberg/geoberg/internal/geojson.AppendString
github.com/geoberg/geoberg/internal/geojson.paddedWord
3 2
github.com/geoberg/geoberg/internal/geojson.AppendString
github.com/geoberg/geoberg/internal/geojson.special
4 2
github.com/geoberg/geoberg/internal/geojson.catch
runtime.gorecover
1 2
github.com/geoberg/geoberg/internal/geojson.leadingDigits
github.com/geoberg/geoberg/internal/geojson.notDigits
0 2
github.com/geoberg/geoberg/internal/geometry.ISO
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
2 2
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/geometry.part.ordinate
4 2
github.com/geoberg/geoberg/internal/geometry.part.ordinate
math.Float64frombits
4 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).Add
20 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
9 2
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
17 2
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
23 2
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/feature.Options.CheckExpansion
20 2
github.com/geoberg/geoberg/internal/geopackage.(*scan).read
github.com/geoberg/geoberg/internal/geopackage.setGeometry
11 2
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
11 2
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
21 2
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func1
runtime.memmove
4 2
github.com/geoberg/geoberg/internal/notation.Options.Number
github.com/geoberg/geoberg/internal/notation.Trim
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
runtime.memmove
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
github.com/geoberg/geoberg/internal/parquetrow.extend
7 2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
5 2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).setMapValues
github.com/geoberg/geoberg/internal/parquetrow.putSize
12 2
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Finish
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
9 2
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
github.com/geoberg/geoberg/internal/parquetrow.floatAt
4 2
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cellSpan
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
3 2
github.com/geoberg/geoberg/internal/parquetrow.(*MapDigester).Append
github.com/geoberg/geoberg/internal/parquetrow.appendToDigest
16 2
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/parquetrow.keySet; github.com/geoberg/geoberg/internal/parquetrow.order []int32; github.com/geoberg/geoberg/internal/parquetrow.settled bool }]).Of
memeqbody
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
26 2
github.com/geoberg/geoberg/internal/parquetrow.(*Sharer).AppendRow
encoding/binary.littleEndian.AppendUint16
9 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).Get
github.com/geoberg/geoberg/internal/parquetrow.cutPlain
13 2
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).setValues
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
12 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).keepValues
runtime.memmove
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).keepValues
1 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).read
runtime.memmove
27 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
bytes.Compare
38 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
bytes.Compare
40 2
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
38 2
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint8]
8 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addArrays
github.com/geoberg/geoberg/internal/parquetrow.sizeAt
5 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
runtime.memmove
4 2
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
encoding/binary.littleEndian.PutUint64
8 2
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
github.com/geoberg/geoberg/internal/parquetrow.appendToDigest
9 2
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.asyncPreempt
4 2
github.com/geoberg/geoberg/internal/parquetrow.putSize
encoding/binary.littleEndian.PutUint32
0 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/geojson.AppendGeometry
25 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
7 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).extraOf
1 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
errors.Is
5 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Split
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
5 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).readID
1 2
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/geojson.(*Checker).AppendUnquoted
19 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).Box
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
5 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).SRIDOf
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Int
2 2
github.com/geoberg/geoberg/internal/spatial.(*Profile).StoredBox
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Float
1 2
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
8 2
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).fits
4 2
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
github.com/geoberg/geoberg/internal/spillsort.appendRecord
26 2
github.com/geoberg/geoberg/internal/spillsort.(*Range).Read-range1
github.com/geoberg/geoberg/internal/spillsort.record.row
2 2
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/spillsort.record.tag
2 2
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).fits
github.com/geoberg/geoberg/internal/spillsort.(*rowBuffer).slabFits
1 2
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
3 2
github.com/geoberg/geoberg/internal/tabledef.(*Digester).Of
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
1 2
github.com/geoberg/geoberg/internal/tabledef.(*Fit).Add
github.com/geoberg/geoberg/internal/notation.Trim
4 2
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOf
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
10 2
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
bytes.TrimPrefix
13 2
github.com/geoberg/geoberg/internal/tabledef.Column.AppendText
github.com/geoberg/geoberg/internal/tabledef.stringCodec.format
5 2
github.com/geoberg/geoberg/internal/wkt.(*parser).body
github.com/geoberg/geoberg/internal/wkt.(*parser).list
8 2
github.com/geoberg/geoberg/internal/wkt.(*parser).body.func1
github.com/geoberg/geoberg/internal/wkt.(*parser).list
0 2
github.com/geoberg/geoberg/internal/wkt.(*parser).countOrdinates
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
1 2
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
10 2
github.com/geoberg/geoberg/internal/wkt.(*parser).point
github.com/geoberg/geoberg/internal/wkt.(*parser).position
10 2
github.com/geoberg/geoberg/sortkeys.Order.Key
github.com/geoberg/geoberg/sortkeys.isPlaced
2 2
github.com/geoberg/geoberg/sortkeys.Sort
github.com/geoberg/geoberg/sortkeys.radixSort
0 2
github.com/geoberg/geoberg/sortkeys.hilbertKey
github.com/geoberg/geoberg/sortkeys.gridLine
0 2
github.com/geoberg/geoberg/sortkeys.isPlaced
github.com/geoberg/geoberg/internal/geometry.Box.Centre
1 2
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.measure
12 2
github.com/geoberg/geoberg/sortkeys.pack.func1
github.com/geoberg/geoberg/internal/geometry.Box.Centre
2 2
github.com/geoberg/geoberg/sortkeys.radixSort
runtime.memmove
39 2
github.com/geoberg/geoberg/sortkeys.removeOutliers.func1
github.com/geoberg/geoberg/sortkeys.sizeClass
2 2
github.com/geoberg/geoberg/sortkeys.sortRows
github.com/geoberg/geoberg/sortkeys.Sort
7 2
internal/strconv.AppendInt
internal/strconv.AppendUint
6 2
internal/strconv.AppendUint
internal/strconv.formatBase10
7 2
modernc.org/libc.CString
runtime.memmove
7 2
runtime.(*atomicHeadTailIndex).incTail
internal/runtime/atomic.(*Uint64).Add
1 2
runtime.(*mcentral).cacheSpan
runtime.(*mspan).refillAllocCache
110 2
runtime.(*spanSet).push
runtime.(*atomicHeadTailIndex).incTail
2 2
runtime.(*sweepLocked).sweep
runtime.(*mspan).moveInlineMarks
151 2
runtime.(*unwinder).next
runtime.(*unwinder).resolveInternal
74 2
runtime.(*unwinder).resolveInternal
runtime.funcspdelta
74 2
runtime.adjustframe
runtime.(*stkframe).getStackMap
61 2
runtime.cgoIsGoPointer
runtime.inHeapOrStack
5 2
runtime.findObject
runtime.(*mspan).objIndex
30 2
runtime.funcspdelta
runtime.pcvalue
1 2
runtime.mallocgc
runtime.mallocgcSmallNoscan
58 2
runtime.mallocgcSmallNoscan
runtime.memclrNoHeapPointers
43 2
runtime.mapIterStart
internal/runtime/maps.(*Iter).Next
7 2
runtime.mapaccess2_faststr
internal/runtime/maps.(*Map).directoryIndex
33 2
runtime.mapaccess2_faststr
internal/runtime/maps.ctrlGroup.matchEmpty
58 2
runtime.mapaccess2_faststr
memeqbody
48 2
runtime.memclrHasPointers
runtime.memclrNoHeapPointers
3 2
runtime.pcdatavalue1
runtime.pcvalue
4 2
runtime.pcvalue
runtime.funcInfo.entry
69 2
runtime.preemptM
internal/runtime/atomic.(*Uint32).CompareAndSwap
7 2
runtime.scanObject
runtime.findObject
82 2
runtime.scanObject
runtime.tryDeferToSpanScan
81 2
runtime.scanObject
runtime.typePointers.next
55 2
runtime.signalM
runtime.getpid
1 2
runtime.suspendG
runtime.preemptM
127 2
runtime.tryDeferToSpanScan
runtime.heapArenaOf
6 2
runtime.tryDeferToSpanScan
runtime.spanClass.sizeclass
19 2
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
slices.Grow[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
11 2
sync.(*Map).Load
internal/sync.(*HashTrieMap[go.shape.interface {},go.shape.interface {}]).Load
1 2
bufio.(*Reader).Read
runtime.memmove
42 1
bufio.(*Writer).Write
bufio.(*Writer).Flush
10 1
bufio.(*Writer).Write
runtime.memmove
8 1
bytes.(*Buffer).Write
runtime.memmove
6 1
bytes.Compare
internal/bytealg.Compare
1 1
bytes.Equal
runtime.memequal
2 1
bytes.Index
bytes.IndexByte
28 1
bytes.Index
bytes.IndexByte
57 1
bytes.IndexAny
internal/bytealg.IndexByteString
42 1
bytes.Replace
bytes.Index
20 1
encoding/binary.littleEndian.Uint64
runtime.asyncPreempt
2 1
encoding/json/jsontext.getBufferedEncoder
encoding/json/jsontext.(*encoderState).reset
9 1
encoding/json/v2.newAddressableValue
reflect.Value.Elem
1 1
encoding/json/v2.unmarshalDecode
encoding/json/v2.makeIntArshaler.func2
25 1
encoding/json/v2.unmarshalDecode
encoding/json/v2.makeStructArshaler.func3
25 1
fmt.(*buffer).writeString
runtime.memmove
1 1
fmt.(*fmt).padString
fmt.(*buffer).writeString
2 1
github.com/DataDog/zstd.(*ctx).CompressLevel
github.com/DataDog/zstd.(*ctx).CompressLevel.func2
27 1
github.com/DataDog/zstd.(*ctx).CompressLevel.func2
runtime.cgoCheckPointer
6 1
github.com/RoaringBitmap/roaring/v2.(*Bitmap).Contains
github.com/RoaringBitmap/roaring/v2.(*roaringArray).getContainer
2 1
github.com/RoaringBitmap/roaring/v2.(*arrayContainer).contains
github.com/RoaringBitmap/roaring/v2.binarySearch
1 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).GetDictionaryPageOffset
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).IsSetDictionaryPageOffset
1 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Read
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadFieldBegin
15 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField12
runtime.newobject
1 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).ReadField13
runtime.mallocgcSmallNoScanSC3
8 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).Write
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).writeField1
5 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).writeField2
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).WriteListBegin
4 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).writeField9
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).WriteFieldBegin
1 1
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).Read
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*RowGroup).ReadField1
20 1
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).Finish
runtime.makeslice
26 1
github.com/apache/arrow-go/v18/parquet/metadata.(*RowGroupMetaDataBuilder).NextColumnChunk
github.com/apache/arrow-go/v18/parquet/metadata.NewColumnChunkMetaDataBuilderWithContents
9 1
github.com/apache/arrow-go/v18/parquet/metadata.NewColumnChunkMetaDataBuilderWithContents
github.com/apache/arrow-go/v18/parquet/metadata.(*ColumnChunkMetaDataBuilder).init
6 1
github.com/apache/arrow-go/v18/parquet/schema.(*Column).PhysicalType
github.com/apache/arrow-go/v18/parquet/schema.(*PrimitiveNode).PhysicalType
0 1
github.com/apache/arrow-go/v18/parquet/schema.(*PrimitiveNode).Visit
github.com/apache/arrow-go/v18/parquet/schema.(*schemaColumnOrderUpdater).VisitPre
1 1
github.com/apache/iceberg-go/table/dv.(*RoaringPositionBitmap).Contains
github.com/RoaringBitmap/roaring/v2.(*Bitmap).Contains
8 1
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).readVarint64
runtime.asyncPreempt
3 1
github.com/geoberg/geoberg/audit.(*groupCheck).checkBatch
github.com/geoberg/geoberg/audit.(*groupCheck).start
7 1
github.com/geoberg/geoberg/audit.(*groupCheck).start
github.com/geoberg/geoberg/audit.newClaim
7 1
github.com/geoberg/geoberg/audit.newClaim
math.Inf
3 1
github.com/geoberg/geoberg/cmd/geoberg.newRootCommand
github.com/geoberg/geoberg/cmd/geoberg.addJobCommands
27 1
github.com/geoberg/geoberg/compaction.(*compaction).rowsRead
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
1 1
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export.(*geoJSON).Add
24 1
github.com/geoberg/geoberg/export.(*export).addBatch
github.com/geoberg/geoberg/export.(*geoJSON).Drain
29 1
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
github.com/geoberg/geoberg/export/internal/btree.appendVarint
5 1
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
runtime.memmove
5 1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Blob
github.com/geoberg/geoberg/export/internal/btree.appendVarint
1 1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Text
runtime.memmove
1 1
github.com/geoberg/geoberg/export/internal/btree.(*page).newCell
encoding/binary.bigEndian.PutUint16
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
13 1
github.com/geoberg/geoberg/export/internal/tabular.(*Sheet).Add
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).GeometryOf
3 1
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
github.com/geoberg/geoberg/internal/geometry.AppendWKT
13 1
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).add
runtime.memmove
8 1
github.com/geoberg/geoberg/export/internal/tabular.(*csvLines).appendText
github.com/geoberg/geoberg/export/internal/tabular.isFormula
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/btree.(*Row).AppendTo
10 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addFeatures.func1.1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func3
7 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoPackage).addGeometry
github.com/geoberg/geoberg/internal/geometry.Type.Kind
10 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func1
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).encode.func2
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).AppendTo
3 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/export/internal/tabular.setterOf.func2
4 1
github.com/geoberg/geoberg/export/internal/tabular.(*geoParquet).set
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
encoding/binary.Uvarint
6 1
github.com/geoberg/geoberg/export/internal/tabular.(*group).each.func1
runtime.memclrHasPointers
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
runtime.asyncPreempt
13 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).Entry
runtime.memequal
6 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).ID
github.com/geoberg/geoberg/export/internal/tabular.kindOf
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).addCell
runtime.gcWriteBarrier2
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
github.com/geoberg/geoberg/export/internal/tabular.sameSRID
8 1
github.com/geoberg/geoberg/export/internal/tabular.(*input).setGeometry
runtime.asyncPreempt
27 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).add
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).endLeaf
6 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).addNode
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
1 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
github.com/geoberg/geoberg/export/internal/tabular.roundDown
5 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).encode
github.com/geoberg/geoberg/internal/geometry.Box.Union
4 1
github.com/geoberg/geoberg/export/internal/tabular.(*packedIndex).link
github.com/geoberg/geoberg/export/internal/btree.(*Row).Int
2 1
github.com/geoberg/geoberg/export/internal/tabular.(*summary).noteType
slices.Contains[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 1
github.com/geoberg/geoberg/export/internal/tabular.adderOf.func1
github.com/geoberg/geoberg/export/internal/btree.(*Row).Int
0 1
github.com/geoberg/geoberg/export/internal/tabular.kindOf
runtime.slicebytetostring
18 1
github.com/geoberg/geoberg/export/internal/tabular.kindOf
strconv.ParseInt
18 1
github.com/geoberg/geoberg/ingest.(*batch).stage.func3
github.com/geoberg/geoberg/ingest.(*batch).isLoading
1 1
github.com/geoberg/geoberg/ingest.(*digestSet).add
github.com/geoberg/geoberg/ingest.(*digestSet).swap
7 1
github.com/geoberg/geoberg/ingest.(*rowMaker).Add
github.com/geoberg/geoberg/ingest.(*sieve).note
22 1
github.com/geoberg/geoberg/ingest.(*rowMaker).Deliver
github.com/geoberg/geoberg/ingest.(*rowMaker).handOver
17 1
github.com/geoberg/geoberg/ingest.(*rowMaker).Deliver
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
2 1
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
7 1
github.com/geoberg/geoberg/ingest.(*rowMaker).build
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetBytes
24 1
github.com/geoberg/geoberg/ingest.(*rowMaker).place
cmp.Or[go.shape.int]
1 1
github.com/geoberg/geoberg/ingest.(*rowMaker).place
github.com/geoberg/geoberg/ingest.(*rowMaker).checkReach
17 1
github.com/geoberg/geoberg/ingest.(*rowMaker).setMap
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetMapAgain
4 1
github.com/geoberg/geoberg/ingest.(*sieve).addFeatures
github.com/geoberg/geoberg/ingest.(*digestSet).warm
2 1
github.com/geoberg/geoberg/ingest.(*sieve).addRows
github.com/geoberg/geoberg/ingest.(*target).filled
5 1
github.com/geoberg/geoberg/ingest.(*sieve).note
github.com/geoberg/geoberg/ingest.(*sieve).key
2 1
github.com/geoberg/geoberg/ingest.newDigestSet
runtime.memclrNoHeapPointers
2 1
github.com/geoberg/geoberg/inspect.(*chunk).Add
github.com/geoberg/geoberg/inspect.(*slot).addID
7 1
github.com/geoberg/geoberg/inspect.(*slot).addID
github.com/zeebo/xxh3.Hash128Seed
8 1
github.com/geoberg/geoberg/internal/catalog.(*pointerCatalog).Create
github.com/geoberg/geoberg/internal/tablemeta.New
12 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).addValue
github.com/geoberg/geoberg/internal/csv.withoutFormula
16 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
bytes.TrimPrefix
7 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).each
github.com/geoberg/geoberg/internal/csv.(*splitter).isEmpty
7 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).emit
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
12 1
github.com/geoberg/geoberg/internal/csv.(*recordReader).setGeometry
github.com/geoberg/geoberg/internal/wkt.Append
6 1
github.com/geoberg/geoberg/internal/csv.checkText
bytes.IndexByte
1 1
github.com/geoberg/geoberg/internal/csv.checkText
unicode/utf8.Valid
4 1
github.com/geoberg/geoberg/internal/csv.isNumber
github.com/geoberg/geoberg/internal/csv.digitsEnd
4 1
github.com/geoberg/geoberg/internal/datafile.(*Dataset).rewrite.func1
github.com/geoberg/geoberg/internal/datafile.(*Input).Add
12 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).encode.func1
github.com/geoberg/geoberg/internal/spatial.(*Stats).Add
1 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure.func1
github.com/geoberg/geoberg/internal/spatial.(*Profile).Box
2 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).seriesFor
github.com/geoberg/geoberg/internal/datafile.(*fileSeries).size
8 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeGroups.func1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).seriesFor
24 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeGroups.func1
github.com/geoberg/geoberg/internal/parallel.Turns.Pass
32 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeGroups.func1
runtime.asyncPreempt
3 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeRange
github.com/geoberg/geoberg/internal/datafile.(*binWriter).measure
6 1
github.com/geoberg/geoberg/internal/datafile.(*binWriter).writeRange
github.com/geoberg/geoberg/sortkeys.Order.Arrange
25 1
github.com/geoberg/geoberg/internal/datafile.(*fileSeries).append
runtime.growslice
15 1
github.com/geoberg/geoberg/internal/datafile.(*scan).choose
github.com/geoberg/geoberg/internal/datafile.(*scan).chooseGroups
4 1
github.com/geoberg/geoberg/internal/datafile.(*scan).chooseGroups
github.com/geoberg/geoberg/internal/parquetrow.(*File).GroupOffset
3 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups
github.com/geoberg/geoberg/internal/scratch.(*Allowance).Claim.func1
16 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1
github.com/geoberg/geoberg/internal/datafile.(*Batch).keep
5 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1
github.com/geoberg/geoberg/internal/datafile.(*Batch).keep
9 1
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1.1
github.com/geoberg/geoberg/internal/datafile.(*fileDeletes).inGroups.func2
0 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).AddSpelled
runtime.gcWriteBarrier2
2 1
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
github.com/geoberg/geoberg/internal/feature.Value.CanIdentify
15 1
github.com/geoberg/geoberg/internal/feature.(*Pieces).Go
github.com/geoberg/geoberg/internal/geoparquet.(*scan).share.func1
7 1
github.com/geoberg/geoberg/internal/feature.AppendFloat
slices.Grow[go.shape.[]uint8,go.shape.uint8]
1 1
github.com/geoberg/geoberg/internal/feature.AppendReal
github.com/geoberg/geoberg/internal/feature.AppendFloat
10 1
github.com/geoberg/geoberg/internal/feature.CutFloat
github.com/geoberg/geoberg/internal/feature.appendDigits
9 1
github.com/geoberg/geoberg/internal/filter.(*comparison).matches
github.com/geoberg/geoberg/internal/filter.(*scale).valueIn
1 1
github.com/geoberg/geoberg/internal/filter.compare
cmp.Compare[go.shape.float64]
3 1
github.com/geoberg/geoberg/internal/filter.readNumber
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
1 1
github.com/geoberg/geoberg/internal/filter.signOf
github.com/geoberg/geoberg/internal/filter.compare
0 1
github.com/geoberg/geoberg/internal/geojson.(*Checker).AppendUnquoted
github.com/geoberg/geoberg/internal/geojson.isPlainNumber
1 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*decoder).positions
13 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*decoder).kind
28 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*lexer).next
24 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
24 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).header
encoding/binary.littleEndian.AppendUint32
5 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).member
github.com/geoberg/geoberg/internal/geojson.(*lexer).space
3 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).kind
21 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).object
github.com/geoberg/geoberg/internal/geojson.(*decoder).usePlace
46 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).properties
runtime.memequal
16 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/geojson.(*decoder).rootGeometry
math/bits.OnesCount8
12 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).coordinates
22 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).geometry
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
1 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).header
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).take
1 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).ordinate
runtime.asyncPreempt
6 1
github.com/geoberg/geoberg/internal/geojson.(*geometryEncoder).positions
slices.Grow[go.shape.[]uint8,go.shape.uint8]
12 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
2 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).numberEnd
github.com/geoberg/geoberg/internal/geojson.(*lexer).digitsEnd
5 1
github.com/geoberg/geoberg/internal/geojson.(*lexer).word64
encoding/binary.littleEndian.Uint64
0 1
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*decoder).record
21 1
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.(*worker).checkLineEnd
31 1
github.com/geoberg/geoberg/internal/geojson.(*worker).advance
github.com/geoberg/geoberg/internal/geojson.catch
35 1
github.com/geoberg/geoberg/internal/geojson.(*worker).read
github.com/geoberg/geoberg/ingest.(*batch).scan.func1
1 1
github.com/geoberg/geoberg/internal/geojson.appendList
github.com/geoberg/geoberg/internal/geojson.CloseList
4 1
github.com/geoberg/geoberg/internal/geojson.kindNamed
strings.TrimSpace
1 1
github.com/geoberg/geoberg/internal/geojson.referenceParse
strings.EqualFold
10 1
github.com/geoberg/geoberg/internal/geometry.(*WrappingUnion).Add
github.com/geoberg/geoberg/internal/geometry.Box.Union
6 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.ISO.func1
17 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.Normalize.func1
17 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.Normalize.func1
27 1
github.com/geoberg/geoberg/internal/geometry.(*walker).geometry
github.com/geoberg/geoberg/internal/geometry.Type.Kind
5 1
github.com/geoberg/geoberg/internal/geometry.(*walker).header
github.com/geoberg/geoberg/internal/geometry.(*walker).uint32
10 1
github.com/geoberg/geoberg/internal/geometry.(*walker).positions
github.com/geoberg/geoberg/internal/geometry.Type.stride
1 1
github.com/geoberg/geoberg/internal/geometry.AppendWKT
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
6 1
github.com/geoberg/geoberg/internal/geometry.AppendWKT.func1
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geometry.Box.Unwrapped
github.com/geoberg/geoberg/internal/geometry.Box.Wraps
1 1
github.com/geoberg/geoberg/internal/geometry.Normalize
github.com/geoberg/geoberg/internal/geometry.(*walker).walk
3 1
github.com/geoberg/geoberg/internal/geometry.Normalize.func1
github.com/geoberg/geoberg/internal/geometry.part.isOpenRing
1 1
github.com/geoberg/geoberg/internal/geometry.onlyPart
github.com/geoberg/geoberg/internal/geometry.onlyPart.func1
6 1
github.com/geoberg/geoberg/internal/geometry.onlyPart
github.com/geoberg/geoberg/internal/geometry.onlyPart.func1
7 1
github.com/geoberg/geoberg/internal/geometry.part.appendText
github.com/geoberg/geoberg/internal/geometry.Type.stride
2 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).add
github.com/geoberg/geoberg/internal/feature.AppendReal
16 1
github.com/geoberg/geoberg/internal/geopackage.(*rowReader).decode
encoding/binary.bigEndian.Uint64
13 1
github.com/geoberg/geoberg/internal/geopackage.(*tree).descend
github.com/geoberg/geoberg/internal/geopackage.(*tree).walk
1 1
github.com/geoberg/geoberg/internal/geopackage.(*tree).readRow
github.com/geoberg/geoberg/internal/geopackage.cutVarint
2 1
github.com/geoberg/geoberg/internal/geopackage.(*tree).readRow
runtime.memmove
18 1
github.com/geoberg/geoberg/internal/geopackage.(*tree).walk
encoding/binary.bigEndian.Uint16
16 1
github.com/geoberg/geoberg/internal/geopackage.setGeometry
runtime.memmove
4 1
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.physicalSpeller.func2
10 1
github.com/geoberg/geoberg/internal/geoparquet.(*rowReader).fill
github.com/geoberg/geoberg/internal/geoparquet.physicalSpeller.func3
10 1
github.com/geoberg/geoberg/internal/geoparquet.(*scan).read
github.com/geoberg/geoberg/internal/feature.(*Emitter).Emit
10 1
github.com/geoberg/geoberg/internal/geoparquet.setterOf.func1
runtime.memmove
2 1
github.com/geoberg/geoberg/internal/notation.(*cursor).sign
github.com/geoberg/geoberg/internal/notation.(*cursor).skip
2 1
github.com/geoberg/geoberg/internal/notation.Options.styledNumber
github.com/geoberg/geoberg/internal/notation.(*cursor).sign
6 1
github.com/geoberg/geoberg/internal/notation.simpleNumber
github.com/geoberg/geoberg/internal/notation.isDigit
6 1
github.com/geoberg/geoberg/internal/pairing.(*Input).Add
runtime.growslice
1 1
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
github.com/geoberg/geoberg/ingest.(*syncer).pair.func1
14 1
github.com/geoberg/geoberg/internal/pairing.(*Pairer).Visit.func1
github.com/geoberg/geoberg/internal/pairing.(*grouper).link
5 1
github.com/geoberg/geoberg/internal/pairing.(*grouper).load
runtime.memmove
14 1
github.com/geoberg/geoberg/internal/parallel.Each
github.com/geoberg/geoberg/internal/parallel.Each.func1
29 1
github.com/geoberg/geoberg/internal/parallel.Each.func2
github.com/geoberg/geoberg/internal/parallel.Each.func1
0 1
github.com/geoberg/geoberg/internal/parallel.For.func1
github.com/geoberg/geoberg/sortkeys.inInputOrder.func1
1 1
github.com/geoberg/geoberg/internal/parallel.Ranges.func1
github.com/geoberg/geoberg/sortkeys.sortRows.func1
0 1
github.com/geoberg/geoberg/internal/parallel.Turns.Await
runtime.selectgo
1 1
github.com/geoberg/geoberg/internal/parallel.Turns.Pass
runtime.closechan
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).Reset
runtime.typedslicecopy
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetNull
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).isFixed
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).appendRow
github.com/geoberg/geoberg/internal/parquetrow.putSize
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).Add
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).writePage
18 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
github.com/geoberg/geoberg/internal/parquetrow.appendPageHeader
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
github.com/geoberg/geoberg/internal/parquetrow.compressPage
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Encoder).store
slices.Grow[go.shape.[]uint8,go.shape.uint8]
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).GroupOffset
github.com/geoberg/geoberg/internal/parquetrow.(*File).chunkRange
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).chunkRange
github.com/apache/arrow-go/v18/parquet/internal/gen-go/parquet.(*ColumnMetaData).GetDictionaryPageOffset
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*File).readFooter
github.com/geoberg/geoberg/internal/parquetrow.(*footer).index
22 1
github.com/geoberg/geoberg/internal/parquetrow.(*FileWriter).Append
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).merge
32 1
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).levelAndCell
encoding/binary.littleEndian.Uint16
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
bytes.Clone
4 1
github.com/geoberg/geoberg/internal/parquetrow.(*MapReader[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.keys []github.com/geoberg/geoberg/internal/rowfeature.mapKey; github.com/geoberg/geoberg/internal/rowfeature.openings []uint8 }]).Read
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).cell
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Memo[go.shape.struct { github.com/geoberg/geoberg/internal/rowfeature.extra *github.com/geoberg/geoberg/internal/geojson.ParsedExtra; github.com/geoberg/geoberg/internal/rowfeature.err error }]).Of
runtime.memequal
1 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).fill
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).fill
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/datafile.(*scan).readGroups.func1
26 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).readGroup
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).fill
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*Reader).release
github.com/geoberg/geoberg/internal/parquetrow.(*pageMemory).release
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*StringMap).startCell
runtime.newstack
0 1
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).add
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).nextValue
3 1
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).finish
github.com/geoberg/geoberg/internal/parquetrow.(*bloomBuilder).fppIfHalved
13 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkEncoder).appendRepeated
slices.Grow[go.shape.[]uint8,go.shape.uint8]
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).readHeader
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).parse
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnReader).measureRepeated
runtime.asyncPreempt
12 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
math.IsNaN
16 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).addValues
runtime.asyncPreempt
16 1
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).merge
github.com/geoberg/geoberg/internal/parquetrow.(*columnStats).widen
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).encode
memeqbody
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*dictionary).find
runtime.slicebytetostring
14 1
github.com/geoberg/geoberg/internal/parquetrow.(*footer).index
github.com/apache/arrow-go/v18/parquet/schema.(*Column).PhysicalType
12 1
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).parse
bytes.(*Buffer).Len
7 1
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).parse
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).readStruct
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*headerParser).readStruct
github.com/apache/thrift/lib/go/thrift.(*TCompactProtocol).ReadStructBegin
2 1
github.com/geoberg/geoberg/internal/parquetrow.(*pageReader).lookUp
github.com/geoberg/geoberg/internal/parquetrow.appendShort
21 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addBlank
github.com/geoberg/geoberg/internal/parquetrow.putSize
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
encoding/binary.littleEndian.Uint64
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addFixed
github.com/geoberg/geoberg/internal/parquetrow.copyFixed
13 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
5 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.copyShort
6 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
github.com/geoberg/geoberg/internal/parquetrow.putSize
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.asyncPreempt
8 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).addRepeated
runtime.asyncPreempt
10 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).isFixed
36 1
github.com/geoberg/geoberg/internal/parquetrow.(*rowAssembler).assemble
runtime.asyncPreempt
33 1
github.com/geoberg/geoberg/internal/parquetrow.(*runReader).nextRun
encoding/binary.Uvarint
1 1
github.com/geoberg/geoberg/internal/parquetrow.AppendByteArray
encoding/binary.littleEndian.AppendUint32
1 1
github.com/geoberg/geoberg/internal/parquetrow.AppendToDigest
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).isFixed
6 1
github.com/geoberg/geoberg/internal/parquetrow.InLibrary
github.com/geoberg/geoberg/internal/parquetrow.(*chunkReader).decompress.func1
6 1
github.com/geoberg/geoberg/internal/parquetrow.NewEncoder
sync.(*Pool).Get
1 1
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
encoding/binary.littleEndian.AppendUint64
7 1
github.com/geoberg/geoberg/internal/parquetrow.appendPacked
github.com/geoberg/geoberg/internal/parquetrow.wordAt
3 1
github.com/geoberg/geoberg/internal/parquetrow.appendPageHeader
github.com/geoberg/geoberg/internal/parquetrow.appendThriftInts
1 1
github.com/geoberg/geoberg/internal/parquetrow.appendShort
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/parquetrow.appendShort
runtime.memmove
3 1
github.com/geoberg/geoberg/internal/parquetrow.appendThriftInts
encoding/binary.AppendVarint
2 1
github.com/geoberg/geoberg/internal/parquetrow.copyShort
runtime.asyncPreempt
2 1
github.com/geoberg/geoberg/internal/parquetrow.extend
slices.Grow[go.shape.[]uint8,go.shape.uint8]
2 1
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint32]
github.com/geoberg/geoberg/internal/parquetrow.repeat[go.shape.uint32]
0 1
github.com/geoberg/geoberg/internal/parquetrow.floatAt
encoding/binary.littleEndian.Uint64
4 1
github.com/geoberg/geoberg/internal/parquetrow.floatAt
math.Float64frombits
4 1
github.com/geoberg/geoberg/internal/parquetrow.plainSize
runtime.asyncPreempt
5 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint32]
github.com/geoberg/geoberg/internal/parquetrow.fill[go.shape.uint32]
10 1
github.com/geoberg/geoberg/internal/parquetrow.readRuns[go.shape.uint8]
github.com/geoberg/geoberg/internal/parquetrow.(*runReader).nextRun
3 1
github.com/geoberg/geoberg/internal/proj._Cfunc_dl_context_get_database_path
runtime.cgocall
1 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendID
6 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendProperties
16 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
runtime.memmove
5 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).Append
runtime.memmove
6 1
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).appendMap
github.com/geoberg/geoberg/internal/rowfeature.(*Encoder).hides
12 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).CheckNativeRange
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).FooterBox.func1
github.com/geoberg/geoberg/internal/parquetrow.(*File).Stats
0 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).MeasureRow
github.com/geoberg/geoberg/internal/geometry.Encoding.Decode
10 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).Native
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).IsNative
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/geometry.Box.IsEmpty
2 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/geometry.Box.Unwrapped
1 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetBox
github.com/geoberg/geoberg/internal/spatial.setRange
9 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).SetGeometry
github.com/geoberg/geoberg/internal/geometry.Encoding.Encode
6 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/geometry.Encoding.Decode
5 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).WKB
github.com/geoberg/geoberg/internal/geometry.ISO
7 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkHolds
github.com/geoberg/geoberg/internal/spatial.(*Profile).CheckNativeRange
7 1
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkHolds
github.com/geoberg/geoberg/internal/spatial.(*Profile).checkNativeSRID
1 1
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Builder).SetFloat
7 1
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Width
1 1
github.com/geoberg/geoberg/internal/spatial.setRange
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Width
4 1
github.com/geoberg/geoberg/internal/spillsort.(*Input).Add
runtime.memequal
12 1
github.com/geoberg/geoberg/internal/spillsort.(*Sorter).eachHead.func1-range1
github.com/geoberg/geoberg/internal/spillsort.record.row
2 1
github.com/geoberg/geoberg/internal/spillsort.record.row
github.com/geoberg/geoberg/internal/spillsort.record.bytes
0 1
github.com/geoberg/geoberg/internal/spillsort.record.tag
encoding/binary.littleEndian.Uint64
0 1
github.com/geoberg/geoberg/internal/storage.classify
github.com/geoberg/geoberg/internal/storage.IsTransient
2 1
github.com/geoberg/geoberg/internal/storage.routedReader.ReadAt.func1
github.com/geoberg/geoberg/internal/storage.(*localReader).ReadAt
1 1
github.com/geoberg/geoberg/internal/tabledef.(*Fit).noteDoubt
errors.AsType[go.shape.*uint8]
1 1
github.com/geoberg/geoberg/internal/tabledef.(*Fit).typesOfNumber
github.com/geoberg/geoberg/internal/notation.Number.Whole
8 1
github.com/geoberg/geoberg/internal/tabledef.Column.value
github.com/geoberg/geoberg/internal/parquetrow.(*Leaf).Bytes
1 1
github.com/geoberg/geoberg/internal/tabledef.ParseFloat
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
1 1
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
github.com/geoberg/geoberg/internal/feature.CutFloat
7 1
github.com/geoberg/geoberg/internal/tabledef.floatCodec.parse
github.com/geoberg/geoberg/internal/notation.Options.Number
2 1
github.com/geoberg/geoberg/internal/tabledef.integerCodec.parse
runtime.slicebytetostring
15 1
github.com/geoberg/geoberg/internal/wkt.(*parser).geometry
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
1 1
github.com/geoberg/geoberg/internal/wkt.(*parser).position
github.com/geoberg/geoberg/internal/wkt.cutOrdinate
7 1
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
2 1
github.com/geoberg/geoberg/internal/wkt.(*parser).settleDimensions
github.com/geoberg/geoberg/internal/wkt.(*parser).peek
3 1
github.com/geoberg/geoberg/internal/wkt.(*parser).tag
github.com/geoberg/geoberg/internal/wkt.cutWord
3 1
github.com/geoberg/geoberg/internal/wkt.Append
bytes.TrimSpace
1 1
github.com/geoberg/geoberg/internal/wkt.Append
github.com/geoberg/geoberg/internal/wkt.cutSRID
10 1
github.com/geoberg/geoberg/internal/wkt.cutWord
runtime.slicebytetostring
1 1
github.com/geoberg/geoberg/sortkeys.Order.Arrange
github.com/geoberg/geoberg/sortkeys.sortRows
14 1
github.com/geoberg/geoberg/sortkeys.Windows.Meeting
github.com/geoberg/geoberg/internal/geometry.Box.Meets
3 1
github.com/geoberg/geoberg/sortkeys.Windows.RowsRead
github.com/geoberg/geoberg/sortkeys.Windows.Meeting
4 1
github.com/geoberg/geoberg/sortkeys.gridLine
math.Abs
2 1
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.inInputOrder
16 1
github.com/geoberg/geoberg/sortkeys.pack
github.com/geoberg/geoberg/sortkeys.removeOutliers
17 1
github.com/geoberg/geoberg/sortkeys.radixSort
github.com/geoberg/geoberg/sortkeys.radixSort.func1
25 1
github.com/geoberg/geoberg/sortkeys.selectNth
slices.Sort[go.shape.[]float32,go.shape.float32]
8 1
github.com/geoberg/geoberg/sortkeys.split
github.com/geoberg/geoberg/sortkeys.split.func1
34 1
github.com/geoberg/geoberg/sortkeys.split.func1
github.com/geoberg/geoberg/sortkeys.split
0 1
github.com/spf13/pflag.(*FlagSet).VarPF
runtime.newobject
2 1
github.com/twmb/avro.(*unionShape).decode
github.com/twmb/avro.(*deserUnion).branch.func1
15 1
github.com/zeebo/xxh3.Hash128Seed
github.com/zeebo/xxh3.hashAny128Seed
1 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.mulFold64
186 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.readU64
173 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.xxh3Avalanche
168 1
github.com/zeebo/xxh3.hashAny128
github.com/zeebo/xxh3.xxh3Avalanche
194 1
github.com/zeebo/xxh3.readU64
encoding/binary.littleEndian.Uint64
2 1
golang.org/x/sys/unix.(*mmapper).Mmap
runtime.mapassign_fast64ptr
18 1
hash/crc32.archUpdateIEEE
hash/crc32.slicingUpdate
14 1
hash/crc32.slicingUpdate
hash/crc32.simpleUpdate
15 1
internal/runtime/maps.(*Map).Clear
internal/runtime/maps.(*table).Clear
19 1
internal/runtime/maps.(*table).rehash
internal/runtime/maps.(*table).grow
18 1
internal/runtime/maps.MemHash
internal/runtime/maps.memHashAES
2 1
internal/runtime/maps.newarray
runtime.newarray
1 1
internal/strconv.AppendUint
internal/strconv.numDigits
6 1
internal/strconv.AppendUint
internal/strconv.small
3 1
internal/stringslite.Index
internal/stringslite.IndexByte
6 1
internal/stringslite.IndexByte
indexbytebody
1 1
internal/sync.(*HashTrieMap[go.shape.interface {},go.shape.interface {}]).Load
internal/sync.(*HashTrieMap[go.shape.interface {},go.shape.interface {}]).init
1 1
io.(*pipe).read
runtime.memmove
9 1
math.Abs
math.Float64bits
1 1
modernc.org/sqlite/lib._innerLoopLoadRow
modernc.org/sqlite/lib._sqlite3ExprCodeExprList
1 1
modernc.org/sqlite/lib._selectInnerLoop
modernc.org/sqlite/lib._innerLoopLoadRow
117 1
modernc.org/sqlite/lib._sqlite3DeleteColumnNames
modernc.org/sqlite/lib._sqlite3DbNNFreeNN
19 1
modernc.org/sqlite/lib._sqlite3PagerCommitPhaseOne
modernc.org/sqlite/lib._sqlite3PcacheDirtyList
76 1
modernc.org/sqlite/lib._sqlite3Step
modernc.org/sqlite/lib._sqlite3VdbeExec
70 1
modernc.org/sqlite/lib._whereLoopInsert
modernc.org/sqlite/lib._sqlite3DbMallocRawNN
40 1
os.Stat
os.statNolog
2 1
os.ignoringEINTR
os.statNolog.func1
2 1
os.statNolog
os.ignoringEINTR
2 1
os.statNolog.func1
syscall.Stat
1 1
runtime.(*atomicMSpanPointer).Load
internal/runtime/atomic.(*UnsafePointer).Load
1 1
runtime.(*atomicMSpanPointer).StoreNoWB
internal/runtime/atomic.(*UnsafePointer).StoreNoWB
1 1
runtime.(*consistentHeapStats).release
internal/runtime/atomic.(*Uint32).Add
2 1
runtime.(*gcControllerState).update
internal/runtime/atomic.(*Uint64).Add
3 1
runtime.(*mcache).allocLarge
runtime.(*spanSet).push
34 1
runtime.(*mcache).refill
runtime.(*consistentHeapStats).acquire
25 1
runtime.(*mcache).refill
runtime.(*gcControllerState).update
75 1
runtime.(*mcache).refill
runtime.(*mcentral).cacheSpan
45 1
runtime.(*mcache).refill
runtime.(*mcentral).uncacheSpan
22 1
runtime.(*mcache).releaseAll
runtime.(*consistentHeapStats).release
16 1
runtime.(*mcentral).uncacheSpan
runtime.(*mcentral).partialSwept
36 1
runtime.(*mheap).alloc
runtime.systemstack
5 1
runtime.(*mheap).alloc.func1
runtime.(*mheap).allocSpan
6 1
runtime.(*mheap).allocSpan
runtime.(*mheap).allocMSpanLocked
89 1
runtime.(*mheap).allocSpan
runtime.(*mheap).initSpan
169 1
runtime.(*mheap).initSpan
runtime.(*mspan).init
3 1
runtime.(*mheap).initSpan
runtime.newAllocBits
55 1
runtime.(*mheap).nextSpanForSweep
runtime.(*spanSet).pop
7 1
runtime.(*mheap).reclaimChunk
runtime.(*sweepLocker).tryAcquire
38 1
runtime.(*mspan).initHeapBits
runtime.(*mspan).initInlineMarkBits
11 1
runtime.(*mspan).initHeapBits
runtime.memclrNoHeapPointers
8 1
runtime.(*mspan).initInlineMarkBits
runtime.(*spanInlineMarkBits).init
5 1
runtime.(*mspan).inlineMarkBits
runtime.spanInlineMarkBitsFromBase
4 1
runtime.(*mspan).moveInlineMarks
runtime.(*mspan).inlineMarkBits
5 1
runtime.(*mspan).objIndex
runtime.(*mspan).divideByElemSize
1 1
runtime.(*pageAlloc).allocRange
runtime.(*pageAlloc).update
31 1
runtime.(*spanInlineMarkBits).tryAcquire
runtime.(*spanScanOwnership).or
14 1
runtime.(*spanSet).pop
runtime.(*atomicMSpanPointer).Load
61 1
runtime.(*spanSet).push
runtime.(*atomicMSpanPointer).StoreNoWB
62 1
runtime.(*timers).check
runtime.nanotime
11 1
runtime.(*timers).run
runtime.(*timer).updateHeap
19 1
runtime.callers.func1
runtime.tracebackPCs
3 1
runtime.cgoCheckPointer
runtime.cgoCheckArg
54 1
runtime.cgoCheckPointer
runtime.cgoIsGoPointer
14 1
runtime.closechan
runtime.(*waitq).dequeue
26 1
runtime.entersyscall
runtime.getcallerfp
5 1
runtime.findRunnable
runtime.(*cleanupQueue).needsWake
71 1
runtime.findRunnable
runtime.lock
86 1
runtime.findRunnable
runtime.pidleput
230 1
runtime.findRunnable
runtime.stealWork
133 1
runtime.findnull
indexbytebody
35 1
runtime.finishsweep_m
runtime.(*spanSet).reset
27 1
runtime.gcAssistAlloc1
runtime.gcDrainN
34 1
runtime.gcDrainN
runtime.(*gcWork).tryGetObjFast
21 1
runtime.heapSetTypeNoHeader
runtime.(*mspan).writeHeapBitsSmall
4 1
runtime.lock
runtime.lockWithRank
1 1
runtime.lock2
runtime.osyield
65 1
runtime.lockWithRank
runtime.lock2
1 1
runtime.mProf_Malloc
runtime.stkbucket
13 1
runtime.mallocgc
runtime.mallocgcSmallScanHeader
66 1
runtime.mallocgcSmallNoScanSlowPath
runtime.memclrNoHeapPointers
81 1
runtime.mallocgcSmallNoscan
runtime.nextFreeFast
37 1
runtime.mallocgcSmallScanHeader
runtime.heapSetTypeSmallHeader
41 1
runtime.mallocgcSmallScanHeader
runtime.memclrNoHeapPointers
37 1
runtime.mallocgcSmallScanNoHeader
runtime.heapSetTypeNoHeader
37 1
runtime.mallocgcTinySC2
runtime.getMCache
29 1
runtime.mapaccess1
runtime.mapaccess2
1 1
runtime.mapaccess1_faststr
runtime.mapaccess2_faststr
1 1
runtime.mapaccess2
internal/runtime/maps.ctrlGroup.matchH2
45 1
runtime.mapaccess2_faststr
internal/runtime/maps.(*groupReference).ctrls
58 1
runtime.mapassign_fast64ptr
internal/runtime/maps.ctrlGroup.matchH2
67 1
runtime.mapassign_faststr
internal/runtime/maps.ctrlGroup.matchH2
67 1
runtime.newAllocBits
runtime.newMarkBits
1 1
runtime.newMarkBits
runtime.(*gcBitsArena).tryAlloc
6 1
runtime.park_m
runtime.schedule
51 1
runtime.pidleget
runtime.(*limiterEvent).stop
13 1
runtime.pidleput
runtime.pMask.set
12 1
runtime.ready
runtime.runqput
17 1
runtime.scanObject
runtime.(*mspan).typePointersOfUnchecked
48 1
runtime.scanObjectsSmall
runtime.findObject
41 1
runtime.scanblock
runtime.findObject
23 1
runtime.scanblock
runtime.tryDeferToSpanScan
22 1
runtime.scanframeworker
runtime.scanblock
68 1
runtime.schedule
runtime.findRunnable
29 1
runtime.selectgo
runtime.acquireSudog
196 1
runtime.selectgo
runtime.releaseSudog
277 1
runtime.slicebytetostring
runtime.mallocgc
31 1
runtime.stealWork
runtime.(*timers).check
33 1
runtime.stkbucket
internal/runtime/atomic.(*UnsafePointer).StoreNoWB
70 1
runtime.sweepone
runtime.(*sweepLocked).sweep
37 1
runtime.tracebackPCs
runtime.(*inlineUnwinder).srcFunc
9 1
runtime.tryDeferToSpanScan
runtime.(*spanInlineMarkBits).tryAcquire
35 1
runtime.typePointers.next
runtime.getGCMask
25 1
runtime.typedmemclr
runtime.memclrNoHeapPointers
7 1
slices.BinarySearch[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
runtime.asyncPreempt
9 1
slices.Concat[go.shape.[]github.com/geoberg/geoberg/internal/spillsort.record,go.shape.uintptr]
runtime.memmove
13 1
slices.Contains[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
slices.Index[go.shape.[]github.com/geoberg/geoberg/internal/geometry.Type,go.shape.uint32]
1 1
slices.Grow[go.shape.[]uint8,go.shape.uint8]
runtime.memclrNoHeapPointers
6 1
slices.Sort[go.shape.[]float32,go.shape.float32]
slices.pdqsortOrdered[go.shape.float32]
2 1
slices.insertionSortOrdered[go.shape.float32]
cmp.Less[go.shape.float32]
2 1
slices.partitionOrdered[go.shape.float32]
cmp.Less[go.shape.float32]
19 1
slices.pdqsortCmpFunc[go.shape.struct { github.com/geoberg/geoberg/internal/layout.position int64; github.com/geoberg/geoberg/internal/layout.index int }]
slices.partitionCmpFunc[go.shape.struct { github.com/geoberg/geoberg/internal/layout.position int64; github.com/geoberg/geoberg/internal/layout.index int }]
53 1
slices.pdqsortOrdered[go.shape.float32]
slices.partitionEqualOrdered[go.shape.float32]
48 1
sync.(*Once).Do
sync/atomic.(*Bool).Load
15 1
sync.(*Pool).pinSlow
runtime.growslice
14 1
sync.(*poolChain).popTail
sync.(*poolDequeue).popTail
15 1
sync.OnceFunc.func1
sync.(*Once).Do
1 1
syscall.Syscall6
runtime.exitsyscall
3 1
