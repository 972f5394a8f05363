"""Warnings of what an OTF2 trace leaves out. Each takes the number of cases."""

MAYBE_IN_PLACE = (
    "Score-P does not record MPI_IN_PLACE, and the sizes of {} of the trace's collective calls fit "
    "both ways; if they were in place, each moves one rank's share too few bytes in the replay"
)
BLOCKS_EVENED = (
    "OTF2 holds only the totals of {} of the trace's collective calls whose blocks may differ, "
    "such as MPI_Alltoallv; the replay sends equal blocks, even to ranks that the program sent "
    "nothing; DUMPI records each block"
)
SEND_WITHOUT_REQUEST = (
    "{} of the trace's non-blocking sends have no request in it, so no rank waits for them"
)
MODE_UNKNOWN = (
    "{} of the trace's calls set up a persistent send that is synchronous or buffered; OTF2 does "
    "not tie it to its messages, so they are replayed as standard sends"
)
NEVER_COMPLETED = (
    "{} of the trace's non-blocking collectives never complete in it, so their kind is unknown "
    "and they are skipped"
)
RECORDING_OFF = (
    "the program turned recording off {} times, counting each rank; any calls made meanwhile are "
    "missing, and a gap before a recorded call counts as computing"
)
BUFFER_FLUSHED = (
    "the tracer stopped a rank {} times to write out its buffer, and that time may count as "
    "computing; record again with a larger SCOREP_TOTAL_MEMORY"
)
