"""Multitask Preplay (Carvalho et al. 2025) and its rivals, in mazes of our own. Needs JAX."""

import os

# A job has one core. Left alone, XLA starts a thread for every core of the node.
os.environ.setdefault(
    "XLA_FLAGS", "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
)
