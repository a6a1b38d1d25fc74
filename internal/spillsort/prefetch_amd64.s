#include "textflag.h"

// func prefetch(records []record, bytes int)
TEXT ·prefetch(SB), NOSPLIT, $0-32
	MOVQ records_base+0(FP), SI
	MOVQ records_len+8(FP), CX
	MOVQ bytes+24(FP), DX

record:
	DECQ CX
	JLT  done
	MOVQ (SI), AX
	ADDQ $8, SI
	LEAQ (AX)(DX*1), BX
	ANDQ $~63, AX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JCS        line
	JMP        record

done:
	RET
