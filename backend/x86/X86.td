// The x86-64 target. An --isa file is read after this one and sees all of it.
// The guard makes it harmless for such a file to include this one.

#ifndef X86_TD
#define X86_TD

include "Target.td"
include "Nodes.td"
include "Registers.td"
include "Features.td"
include "CallingConv.td"
include "Formats.td"
include "Moves.td"
include "Arithmetic.td"
include "Bits.td"
include "Compare.td"
include "Control.td"
include "Atomics.td"
include "Float.td"
include "Lanes.td"
include "Shuffles.td"
include "FloatLanes.td"
include "X87.td"
include "Bmi.td"
include "Sse4.td"
include "Roles.td"
include "Schedule.td"
include "Custom.td"
include "MaxQb.td"

#endif
