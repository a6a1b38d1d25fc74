#include "textflag.h"

// func Prefetch(at *byte)
TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVQ       at+0(FP), AX
	PREFETCHT1 (AX)
	RET
