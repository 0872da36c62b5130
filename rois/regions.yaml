# The regions of Hall-McMaster et al. 2025, by FreeSurfer label name (see freesurfer_labels.tsv).
# A name without a side means both hemispheres. Parahippocampal cortex is in both OTC and MTL.
OTC:
  freesurfer:
    - cuneus
    - fusiform
    - inferiorparietal
    - inferiortemporal
    - lateraloccipital
    - lingual
    - middletemporal
    - parahippocampal
    - pericalcarine
    - superiorparietal
DLPFC:
  freesurfer: [rostralmiddlefrontal]
MTL:
  freesurfer: [hippocampus, entorhinal, parahippocampal]
OFC:
  freesurfer: [lateralorbitofrontal, medialorbitofrontal]
