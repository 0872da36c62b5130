"""Find when and where decoded fMRI patterns come back."""
