# Each rule asks for the memory, time and threads that its data need, and doubles them on a retry.
# Add your cluster's names with: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
keep-going: true
