/* For assembly: marks the object as -fcf-protection asks, and names the landing instruction. */
#if defined __ASSEMBLER__ && !defined _CET_ENDBR
#if __CET__ & 1
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif
#ifdef __CET__
	.pushsection .note.gnu.property, "a"
	.p2align 3
	.long 4, 16, 5
	.asciz "GNU"
	.long 0xc0000002, 4, __CET__ & 3, 0
	.popsection
#endif
#endif
