#include "textflag.h"

// func widenBox(box *Box, coords []byte) (ok bool)
TEXT ·widenBox(SB), NOSPLIT, $0-33
	MOVQ   box+0(FP), DI
	MOVQ   coords_base+8(FP), SI
	MOVQ   coords_len+16(FP), CX
	MOVUPD (DI), X0
	MOVUPD 16(DI), X1
	XORPD  X3, X3

position:
	SUBQ   $16, CX
	JLT    done
	MOVUPD (SI), X2
	ADDQ   $16, SI
	MINPD  X2, X0
	MAXPD  X2, X1
	CMPPD  X2, X2, $3 // Unordered with itself: NaN.
	ORPD   X2, X3
	JMP    position

done:
	MOVMSKPD X3, AX
	TESTL    AX, AX
	SETEQ    ok+32(FP)
	JNE      declined
	MOVUPD   X0, (DI)
	MOVUPD   X1, 16(DI)

declined:
	RET
