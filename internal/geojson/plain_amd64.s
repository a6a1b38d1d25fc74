#include "go_asm.h"
#include "textflag.h"

// SI is the place in the text, DI that in the WKB, and R8 has the tables.

#define EXPECT(char) CMPB (SI), $char; JNE done; INCQ SI

// The usual text has no spaces, so one is skipped out of line.
#define SKIP_SPACE(aside, back) CMPB (SI), $' '; JEQ aside; back:
#define SPACE(aside, back) aside: INCQ SI; JMP back

// NUMBER leaves four groups of four digits in a vector, and the offset of their divisor in a register. A minus
// counts as a leading zero. BX is the length of the whole part, and CX that of the number. The caller checks what follows.
#define NUMBER(digits, divisor, back) \
	XORL       divisor, divisor                             \
	CMPB       (SI), $'-'                                   \
	SETEQ      divisor                                      \
	VMOVDQU    (SI), digits                                 \
	VPSUBB     digitTables_zeros(R8), digits, X2            \
	VPADDUSB   digitTables_overNine(R8), X2, X2             \
	VPMOVMSKB  X2, AX                                       \
	LEAL       0x10000(divisor), BX                         \
	XORL       BX, AX                                       \
	TZCNTL     AX, BX                                       \
	MOVL       BX, CX                                       \
	ANDL       $15, CX                                      \
	CMPL       CX, divisor                                  \
	JLS        done                                         \
	CMPB       (SI)(BX*1), $'.'                             \
	JNE        back                                         \
	BLSRL      AX, AX                                       \
	TZCNTL     AX, CX                                       \
back:                                                       \
	ADDQ       CX, SI                                       \
	SHLL       $4, CX                                       \
	ADDL       BX, CX                                       \
	IMUL3L     $numberShape__size, CX, CX                   \
	LEAQ       numberShape_divisors(CX)(divisor*8), divisor \
	VPSUBUSB   digitTables_zeros(R8), digits, digits        \
	VPSHUFB    digitTables_shapes(R8)(CX*1), digits, digits \
	VPMADDUBSW digitTables_tens(R8), digits, digits         \
	VPMADDWD   digitTables_hundreds(R8), digits, digits

// func readPlainWith(tables *digitTables, wkb, text []byte) (written, end int)
TEXT ·readPlainWith(SB), NOSPLIT, $0-72
	MOVQ tables+0(FP), R8
	MOVQ wkb_base+8(FP), DI
	MOVQ wkb_len+16(FP), DX
	MOVQ text_base+32(FP), SI
	MOVQ SI, R9 // The end of the last whole position.

	PCALIGN $32

position:
	SUBQ $16, DX
	JLT  done
	EXPECT('[')
	SKIP_SPACE(beforeX, x)
	NUMBER(X0, R10, xEnd)
	EXPECT(',')
	SKIP_SPACE(beforeY, y)
	NUMBER(X1, R11, yEnd)
	SKIP_SPACE(afterY, closer)
	EXPECT(']')

	VPACKUSDW X1, X0, X0
	VPMADDWD  digitTables_tenThousands(R8), X0, X0
	VPMULUDQ  digitTables_hundredMillions(R8), X0, X1
	VPSRLQ    $32, X0, X0
	VPADDQ    X1, X0, X0
	VPOR      digitTables_twoTo52(R8), X0, X0
	VSUBPD    digitTables_twoTo52(R8), X0, X0
	VMOVSD    digitTables_shapes(R8)(R10*1), X1
	VMOVHPD   digitTables_shapes(R8)(R11*1), X1, X1
	VDIVPD    X1, X0, X0
	VMOVUPD   X0, (DI)
	ADDQ      $16, DI
	MOVQ      SI, R9

	EXPECT(',')
	CMPB (SI), $' '
	JNE  position
	INCQ SI
	JMP  position

	SPACE(beforeX, x)
	SPACE(beforeY, y)
	SPACE(afterY, closer)

done:
	SUBQ wkb_base+8(FP), DI
	MOVQ DI, written+56(FP)
	SUBQ text_base+32(FP), R9
	MOVQ R9, end+64(FP)
	RET
