"""Declares the tables of an experiment that no model of the engine declares."""

from lanner._base.declarations import MOST_HOSTS, REQUIRED, Model, Parameter
from lanner._config.copies import COPIES
from lanner._network.cables import BANDWIDTH, LATENCY

SEED = Parameter(
    "seed",
    "integer",
    "1",
    f"0..{2**63 - 1}",
    "The seed from which every random stream of the run is derived.",
)

RUN = Model(
    "run",
    "run",
    "How long a run lasts and which part of it is measured.",
    (
        Parameter(
            "warmup",
            "time",
            "0ns",
            "0ps..10000s",
            "The time that is simulated before measuring starts.",
        ),
        Parameter(
            "duration",
            "time",
            "",
            "1ps..10000s",
            "The length of the measured window. Unset, the run ends with the last finite job.",
        ),
        Parameter(
            "bin",
            "time",
            "",
            "1ps..10000s",
            "The width of a bin in the results over time. Unset, one that gives 100 to 250 bins.",
        ),
        Parameter(
            "bins_by_creation",
            "flag",
            "false",
            "",
            "Also bin latencies by when their messages were created, in by_creation.csv.",
        ),
        Parameter(
            "monitor",
            "flag",
            "false",
            "",
            "Also record each link's traffic by job, the fullest output buffers over time, and "
            "where each job's messages wait.",
        ),
        Parameter(
            "notice_delay",
            "time",
            "1us",
            "3ns..1s",
            "The end-of-run delay: in a run without a duration, how long endless jobs go on after "
            "the last finite job has ended.",
        ),
        Parameter(
            "stall_timeout",
            "time",
            "",
            "1ns..10000s",
            "In a run without a duration, how long finite jobs may deliver nothing, behind queues "
            "that do not move, before the run counts as stalled. Unset, the longest of 1 ms, 100 "
            "hops of the largest packet and, unless the arbiter is round_robin, any job's period "
            "and ten of its longest bursts.",
        ),
        Parameter(
            "slow_timeout",
            "time",
            "",
            "1ns..1000000s",
            "In a run without a duration, how long finite jobs may deliver nothing, behind queues "
            "that do move, before the run ends with them unfinished. Unset, 100 times "
            "stall_timeout.",
        ),
    ),
)


LINKS = Model(
    "links",
    "links",
    "The cables. links.host, links.local and links.global take the same keys for one kind.",
    (
        BANDWIDTH,
        LATENCY,
        Parameter(
            "error_rate",
            "number",
            "0",
            "0..0.5",
            "The chance that a cable between two switches corrupts a data packet.",
        ),
    ),
)

EXTERNAL = Model(
    "external",
    "external",
    "Hosts that are kept for SST endpoints, such as Ember's. See ExperimentTopology.",
    (
        Parameter(
            "hosts",
            "hosts",
            "",
            "",
            "The hosts kept for SST endpoints. No job may use them; without SST they stay idle.",
        ),
    ),
)

SITE = Model(
    "site",
    "site",
    "Keys of [arbiter] that take vlarb's tables and the switches' lanes from a site's file.",
    (
        Parameter(
            "opensm",
            "path",
            "",
            "",
            "The opensm.conf to take QoS settings from. The classes are its service levels.",
        ),
        Parameter(
            "opafm",
            "path",
            "",
            "",
            "The opafm.xml to take QoS settings from. The classes name its vFabrics.",
        ),
        Parameter(
            "port_entries",
            "integer",
            "",
            "1..64",
            "Entries in each arbitration table of a port. Unset, 8 for opensm and 16 for opafm.",
        ),
        Parameter(
            "port_lanes",
            "integer",
            "8",
            "1..15",
            "Data virtual lanes that a port supports: 1, 2, 4, 8 or 15.",
        ),
        Parameter(
            "force_qos",
            "flag",
            "false",
            "",
            "Apply the tables of an opensm.conf that says qos FALSE, as opensm -Q does.",
        ),
    ),
)

VFABRIC = Model(
    "vfabric",
    "vfabric",
    "A set of hosts tied to a traffic class, as a table [vfabric.NAME].",
    (
        Parameter(
            "hosts",
            "hosts",
            "all",
            "",
            "The hosts of the vFabric. Its jobs run and send only within these.",
        ),
        Parameter(
            "traffic_class",
            "name",
            REQUIRED,
            "",
            "The class, or the group in [traffic_classes], that the vFabric's jobs may use.",
        ),
    ),
)

JOB = Model(
    "job",
    "job",
    "Keys that every job takes, whatever its kind.",
    (
        Parameter(
            "class",
            "class",
            "",
            "",
            "The job's traffic class. Unset, the first class of its vFabric or of the experiment.",
        ),
        Parameter(
            "vfabric", "name", "", "", "The vFabric to whose hosts and classes the job is confined."
        ),
        Parameter(
            "hosts", "hosts", "all", "", 'The hosts of the job, in rank order, such as "0-7,12".'
        ),
        Parameter(
            "size",
            "integer",
            "",
            f"1..{MOST_HOSTS}",
            "How many of its hosts the job uses, taken from those that no earlier job with a size "
            "took. Unset, all, or as many as an MPI job's ranks need.",
        ),
        Parameter(
            "placement",
            "choice",
            "contiguous",
            "contiguous|random|switch|group|stride",
            "How the job's hosts are taken: in order, shuffled, by whole switches or whole groups "
            "in random order, or one in every stride.",
        ),
        Parameter(
            "stride",
            "integer",
            "",
            f"1..{MOST_HOSTS}",
            'For placement "stride": the step from one host to the next. Unset, the hosts on a '
            "switch, which deals ranks out over the switches.",
        ),
        Parameter(
            "enabled",
            "flag",
            "true",
            "",
            "Whether the job runs. A disabled job keeps its hosts and its share of the buffers.",
        ),
        COPIES,
        Parameter(
            "trace",
            "integer",
            "",
            "1..10000",
            "How many of the job's messages to follow hop by hop, in hops.csv. Unset, none.",
        ),
        Parameter(
            "trace_from",
            "time",
            "",
            "0ps..10000s",
            "The traced messages are the first that are created from this time on. Unset, the end "
            "of the warm-up.",
        ),
    ),
)

CONGESTION = Model(
    "congestion",
    "congestion",
    "Keys of [congestion] that every congestion control scheme takes.",
    (
        Parameter(
            "classes",
            "classes",
            "",
            "",
            "The traffic classes that the congestion control scheme acts on. Unset, all classes.",
        ),
    ),
)
