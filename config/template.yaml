# Copy this file and edit it. Relative paths start at the copy. README.md explains every key.
bids_dir: /data/bids
derivatives_dir: /data/bids/derivatives/fmriprep
output_dir: results
space: T1w

# For a gem-collector study, write `study: gem_collector` and delete everything below.

rois:
  fusiform: {freesurfer: [fusiform]}
  hippocampus: {freesurfer: [hippocampus]}

decoders:
  category:
    task: viewing
    events: {trial_type: picture}  # the rows to train on
    label: category                # the column to learn
    lag: 5                         # seconds from the event to the training volume
    fwhm: 4                        # mm of smoothing

readouts:
  recall:
    decoder: category
    task: memory
    events: {trial_type: cue}
    roles: [target, lure]          # columns that name a class on each event
    window: [0, 15]                # seconds from the event
    average: [4, 10]               # what the group tests use
