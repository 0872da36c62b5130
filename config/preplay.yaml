# The Craftax protocol of Carvalho et al. 2025: 105 jobs, each on a GPU. See docs/preplay.md.
#
#     snakemake preplay --profile workflow/profiles/slurm --configfile config/preplay.yaml

output_dir: ../results/craftax
study: gem_collector  # a config must name some analyses; `preplay` reads none of them

preplay:
  mazes:
    methods: []
  worlds:
    methods: [preplay, dyna, usfa]
    seeds: 5
    sizes: [8, 16, 32, 64, 128, 256, 512]
    unseen: 10000
    gpu: true

    updates: 31250  # 1,000,000 steps
    model_free: 10
    lanes: 32
    interval: 1
    buffer: 50000
    batch: 32
    length: 40
    origins: 1280
    rollout: 20
    refresh: 1000

    width: 512
    memory: 256
    hidden: 1024
    depth: 1
    learning_rate: 0.0003
    final_learning_rate: 0.0003
    weight_decay: 0
