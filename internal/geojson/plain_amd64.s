#include "go_asm.h"
#include "textflag.h"

// SI is the place in the text, DI that in the WKB, and R8 has the tables.

#define EXPECT(char) CMPB (SI), $char; JNE done; INCQ SI
#define SKIP_SPACE CMPB (SI), $' '; JNE 2(PC); INCQ SI

// NUMBER leaves four groups of four digits in a vector, and the offset of their divisor in a register.
// BX is the length of the whole part, from 1 to 15, and CX that of the number. The caller checks what follows.
#define NUMBER(digits, divisor) \
	XORL       divisor, divisor                               \
	CMPB       (SI), $'-'                                     \
	JNE        3(PC)                                          \
	INCQ       SI                                             \
	INCL       divisor                                        \
	VMOVDQU    (SI), digits                                   \
	VPSUBB     digitTables_zeros(R8), digits, digits          \
	VPADDUSB   digitTables_overNine(R8), digits, X2           \
	VPMOVMSKB  X2, AX                                         \
	ORL        $0x10000, AX                                   \
	TZCNTL     AX, BX                                         \
	TESTL      $15, BX                                        \
	JEQ        done                                           \
	MOVL       BX, CX                                         \
	CMPB       (SI)(BX*1), $'.'                               \
	JNE        3(PC)                                          \
	BLSRL      AX, AX                                         \
	TZCNTL     AX, CX                                         \
	ADDQ       CX, SI                                         \
	SHLL       $4, CX                                         \
	ADDL       BX, CX                                         \
	IMUL3L     $numberShape__size, CX, CX                     \
	LEAQ       numberShape_divisors(CX)(divisor*8), divisor   \
	VPSHUFB    digitTables_shapes(R8)(CX*1), digits, digits   \
	VPMADDUBSW digitTables_tens(R8), digits, digits           \
	VPMADDWD   digitTables_hundreds(R8), digits, digits

// func readPlainWith(tables *digitTables, wkb, text []byte) (written, end int)
TEXT ·readPlainWith(SB), NOSPLIT, $0-72
	MOVQ tables+0(FP), R8
	MOVQ wkb_base+8(FP), DI
	MOVQ wkb_len+16(FP), DX
	MOVQ text_base+32(FP), SI
	MOVQ SI, R9 // The end of the last whole position.

position:
	SUBQ $16, DX
	JLT  done
	EXPECT('[')
	SKIP_SPACE
	NUMBER(X0, R10)
	EXPECT(',')
	SKIP_SPACE
	NUMBER(X1, R11)
	SKIP_SPACE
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
	SKIP_SPACE
	JMP position

done:
	SUBQ wkb_base+8(FP), DI
	MOVQ DI, written+56(FP)
	SUBQ text_base+32(FP), R9
	MOVQ R9, end+64(FP)
	RET
