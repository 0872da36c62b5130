# The demo: a small SIMULATED gem-collector study. No real data are involved.
# For your own data, start from template.yaml. README.md here explains every key.
study: gem_collector
output_dir: ../results/demo

# The paper's size is 38 participants, 10 localizer runs, 2 mm voxels and a brain_scale of 1.
simulation:
  participants: 12
  localizer_runs: 3
  voxel_size: 4
  brain_scale: 0.6
  # Reactivation is strong, since the published readout must overcome its own bias to show it.
  effects:
    OTC: {reactivation: 1.5, coupling: 1.5, lag: 5}
    DLPFC: {reactivation: 1.5, delay: 3, lag: 6}
    MTL: {numbers: 0, lag: 5}
    OFC: {lag: 4}

# The paper draws 100 subsamples, and 25 in validation.
decoders:
  city: {resamples: 20, validation: {resamples: 2}}
  correct: {resamples: 20}
  feature: {resamples: 20}
  localizer: {resamples: 20}
