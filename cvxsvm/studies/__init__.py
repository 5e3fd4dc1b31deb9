"""The lectures' two experiments: primal against dual, and classifying pictures."""
