#include "textflag.h"

// This takes the place of the vDSO's clock_gettime. To overlay package time instead would recompile every package.
TEXT gettime<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $228, AX // SYS_clock_gettime
	SYSCALL
	TESTL DI, DI // CLOCK_REALTIME is 0
	JNE done
	MOVQ ·shift(SB), CX
	MOVQ (CX), CX
	ADDQ CX, (SI)
done:
	RET

TEXT ·shiftClock(SB), NOSPLIT, $0-0
	LEAQ gettime<>(SB), AX
	MOVQ AX, runtime·vdsoClockgettimeSym(SB)
	RET
